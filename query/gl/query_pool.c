#include "query/gl/query_pool.h"

static uint64_t *
filter_word(struct gputop_objects *objects, GLuint name)
{
	return &objects->filter[(uint16_t)name / 64];
}

static uint64_t
filter_bit(GLuint name)
{
	return UINT64_C(1) << name % 64;
}

static GLuint
generate(struct gputop_objects *objects)
{
	GLuint name = 0;

	objects->gl->GenQueries(1, &name);
	*filter_word(objects, name) |= filter_bit(name);
	return name;
}

uint16_t
gputop_objects_add(struct gputop_objects *objects)
{
	uint32_t index = objects->first_free;

	while (index < objects->count && objects->all[index].name)
		index++;
	if (index == GPUTOP_MAX_OBJECTS)
		return GPUTOP_NO_OBJECT;

	objects->all[index] = (struct gputop_object){ .name = generate(objects) };
	if (!objects->all[index].name)
		return GPUTOP_NO_OBJECT;
	objects->first_free = index + 1;
	objects->count += index == objects->count;
	return (uint16_t)index;
}

void
gputop_objects_remove(struct gputop_objects *objects, uint16_t index)
{
	objects->gl->DeleteQueries(1, &objects->all[index].name);
	objects->all[index] = (struct gputop_object){ 0 };
	if (index < objects->first_free)
		objects->first_free = index;
}

uint16_t
gputop_objects_find(struct gputop_objects *objects, GLuint name)
{
	bool bit_is_needed = false;

	if (!name || !(*filter_word(objects, name) & filter_bit(name)))
		return GPUTOP_NO_OBJECT;
	for (uint32_t index = 0; index < objects->count; index++) {
		if (objects->all[index].name == name)
			return (uint16_t)index;
		bit_is_needed |= (uint16_t)objects->all[index].name == (uint16_t)name;
	}
	if (!bit_is_needed)
		*filter_word(objects, name) &= ~filter_bit(name);
	return GPUTOP_NO_OBJECT;
}

void
gputop_objects_move(struct gputop_objects *objects, uint16_t index)
{
	GLuint old_name = objects->all[index].name;

	/* In this order, or the driver could hand back the same name. */
	objects->all[index] = (struct gputop_object){ .name = generate(objects) };
	objects->gl->DeleteQueries(1, &old_name);
}
