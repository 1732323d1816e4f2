/*
 * The probe's query objects. They share a name space with the program's, and a compatibility
 * program may use a name that it never generated. So users hold an index, and an object moves to a
 * new name when the program wants its old one.
 */
#pragma once

#include "query/gl/api.h"

#define GPUTOP_MAX_QUERIES 36864U
#define GPUTOP_NO_QUERY UINT16_MAX

struct gputop_pooled_query {
	GLuint name; /* 0: free */
	bool issued; /* set by its user; a move clears it, since the result is gone */
};

struct gputop_query_pool {
	struct gputop_gl *gl;
	uint32_t count;
	uint32_t first_free;
	uint64_t filter[1024]; /* by a name's low 16 bits: it may be one of ours */
	struct gputop_pooled_query all[GPUTOP_MAX_QUERIES];
};

/* Returns a new object's index, or GPUTOP_NO_QUERY. */
uint16_t gputop_query_pool_add(struct gputop_query_pool *pool);
void gputop_query_pool_remove(struct gputop_query_pool *pool, uint16_t index);

/* Returns the index of the object called `name`, or GPUTOP_NO_QUERY. */
uint16_t gputop_query_pool_find(struct gputop_query_pool *pool, GLuint name);
/* Frees an inactive object's name for the program. */
void gputop_query_pool_move(struct gputop_query_pool *pool, uint16_t index);

/* Is there nothing to wait for? It never waits. GL_QUERY_BUFFER must be unbound. */
static inline bool
gputop_query_pool_is_ready(const struct gputop_query_pool *pool, uint16_t index)
{
	GLuint ready = GL_TRUE;

	if (pool->all[index].issued)
		pool->gl->GetQueryObjectuiv(pool->all[index].name, GL_QUERY_RESULT_AVAILABLE,
					    &ready);
	return ready;
}
