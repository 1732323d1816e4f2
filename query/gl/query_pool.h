/*
 * The probe's query objects. They share a name space with the program's, and a compatibility
 * program may use a name that it never generated. So users hold an index, and an object moves to a
 * new name when the program wants its old one.
 */
#pragma once

#include "query/gl/api.h"

#define GPUTOP_MAX_OBJECTS 20480U
#define GPUTOP_NO_OBJECT UINT16_MAX

struct gputop_object {
	GLuint name; /* 0: free */
	bool issued; /* set by its user; a move clears it, since the result is gone */
};

struct gputop_objects {
	struct gputop_gl *gl;
	uint32_t count;
	uint32_t first_free;
	uint64_t filter[1024]; /* by a name's low 16 bits: it may be one of ours */
	struct gputop_object all[GPUTOP_MAX_OBJECTS];
};

/* Returns a new object's index, or GPUTOP_NO_OBJECT. */
uint16_t gputop_objects_add(struct gputop_objects *objects);
void gputop_objects_remove(struct gputop_objects *objects, uint16_t index);

/* Returns the index of the object called `name`, or GPUTOP_NO_OBJECT. */
uint16_t gputop_objects_find(struct gputop_objects *objects, GLuint name);
/* Frees an inactive object's name for the program. */
void gputop_objects_move(struct gputop_objects *objects, uint16_t index);

/* Is there nothing to wait for? It never waits. GL_QUERY_BUFFER must be unbound. */
static inline bool
gputop_objects_is_ready(const struct gputop_objects *objects, uint16_t index)
{
	GLuint ready = GL_TRUE;

	if (objects->all[index].issued)
		objects->gl->GetQueryObjectuiv(objects->all[index].name, GL_QUERY_RESULT_AVAILABLE,
					       &ready);
	return ready;
}
