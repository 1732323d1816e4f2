#include "query/gl/query_pool.h"

static uint64_t *
filter_word(struct gputop_query_pool *pool, GLuint name)
{
	return &pool->filter[(uint16_t)name / 64];
}

static uint64_t
filter_bit(GLuint name)
{
	return UINT64_C(1) << name % 64;
}

static GLuint
generate(struct gputop_query_pool *pool)
{
	GLuint name = 0;

	pool->gl->GenQueries(1, &name);
	*filter_word(pool, name) |= filter_bit(name);
	return name;
}

uint16_t
gputop_query_pool_add(struct gputop_query_pool *pool)
{
	uint32_t index = pool->first_free;

	while (index < pool->count && pool->all[index].name)
		index++;
	if (index == GPUTOP_MAX_QUERIES)
		return GPUTOP_NO_QUERY;

	pool->all[index] = (struct gputop_pooled_query){ .name = generate(pool) };
	if (!pool->all[index].name)
		return GPUTOP_NO_QUERY;
	pool->first_free = index + 1;
	pool->count += index == pool->count;
	return (uint16_t)index;
}

void
gputop_query_pool_remove(struct gputop_query_pool *pool, uint16_t index)
{
	pool->gl->DeleteQueries(1, &pool->all[index].name);
	pool->all[index] = (struct gputop_pooled_query){ 0 };
	if (index < pool->first_free)
		pool->first_free = index;
}

uint16_t
gputop_query_pool_find(struct gputop_query_pool *pool, GLuint name)
{
	bool bit_is_needed = false;

	if (!name || !(*filter_word(pool, name) & filter_bit(name)))
		return GPUTOP_NO_QUERY;
	for (uint32_t index = 0; index < pool->count; index++) {
		if (pool->all[index].name == name)
			return (uint16_t)index;
		bit_is_needed |= (uint16_t)pool->all[index].name == (uint16_t)name;
	}
	if (!bit_is_needed)
		*filter_word(pool, name) &= ~filter_bit(name);
	return GPUTOP_NO_QUERY;
}

void
gputop_query_pool_move(struct gputop_query_pool *pool, uint16_t index)
{
	GLuint old_name = pool->all[index].name;

	/* In this order, or the driver could hand back the same name. */
	pool->all[index] = (struct gputop_pooled_query){ .name = generate(pool) };
	pool->gl->DeleteQueries(1, &old_name);
}
