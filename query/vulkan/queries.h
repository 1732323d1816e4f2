/*
 * A device's queries, lent out in blocks. The caller locks.
 *
 * Where it can, the host resets them and asks for their results. Otherwise command buffers of the
 * layer's reset them, and copy their results to mapped memory, which costs the GPU more.
 */
#pragma once

#include "query/vulkan/api.h"

#define GPUTOP_VK_BLOCK_QUERIES 64U
#define GPUTOP_VK_POOL_BLOCKS 16U
#define GPUTOP_VK_MAX_POOLS 256U
#define GPUTOP_VK_BATCH_POOLS 16U /* of those */
#define GPUTOP_VK_STATISTICS 11U  /* the first bits of VkQueryPipelineStatisticFlagBits */

enum gputop_vk_query_kind {
	GPUTOP_VK_TIMESTAMPS,
	GPUTOP_VK_ALL_STATISTICS,
	GPUTOP_VK_COMPUTE_STATISTICS, /* the last of those, for a queue that cannot draw */
	GPUTOP_VK_BATCH_TIMESTAMPS,   /* kept apart, so that command buffers cannot use them up */
	GPUTOP_VK_QUERY_KIND_COUNT,
};

struct gputop_vk_block {
	VkQueryPool pool;
	VkBuffer buffer;
	uint64_t *results; /* for each query, its values and then its availability */
	uint32_t first;    /* in the pool */
	uint32_t values;   /* of one query */
	uint32_t references;
	enum gputop_vk_query_kind kind;
	void *reader; /* the borrower's: who has yet to read the results */
	struct gputop_vk_block *next_free;
};

/* Queries in a row that a command buffer writes. It holds one reference to the block. */
struct gputop_vk_run {
	struct gputop_vk_block *block;
	uint16_t first; /* in the block */
	uint16_t count;
	/* After those. A query in a multiview pass uses one for each view, and the first counts. */
	uint16_t padding;
};

struct gputop_vk_queries {
	const struct gputop_vk_api *api;
	const VkPhysicalDeviceMemoryProperties *memory;
	bool uses_host;
	bool has_run_out[GPUTOP_VK_QUERY_KIND_COUNT];
	uint32_t pool_count;
	struct gputop_vk_query_pool *pools[GPUTOP_VK_MAX_POOLS];
	struct gputop_vk_block *free[GPUTOP_VK_QUERY_KIND_COUNT];
};

/* Returns a block with one reference, or NULL if there are no more. */
struct gputop_vk_block *gputop_vk_queries_take(struct gputop_vk_queries *queries,
					       enum gputop_vk_query_kind kind);

static inline void
gputop_vk_queries_release(struct gputop_vk_queries *queries, struct gputop_vk_block *block)
{
	if (--block->references > 0)
		return;
	block->next_free = queries->free[block->kind];
	queries->free[block->kind] = block;
}

/* The host's part of a reset. Call it before each submission that writes the run. */
void gputop_vk_queries_reset(const struct gputop_vk_queries *queries,
			     const struct gputop_vk_run *run);

/* The GPU's parts, before and after that work, unless the host does it all. */
void gputop_vk_queries_record_resets(const struct gputop_vk_queries *queries,
				     VkCommandBuffer commands, const struct gputop_vk_run *runs,
				     uint32_t count);
void gputop_vk_queries_record_copies(const struct gputop_vk_queries *queries,
				     VkCommandBuffer commands, const struct gputop_vk_run *runs,
				     uint32_t count);
/* After the last copy. */
void gputop_vk_queries_record_barrier(const struct gputop_vk_queries *queries,
				      VkCommandBuffer commands);

/* Never waits. After VK_SUCCESS the run's values are in its block's `results`. */
VkResult gputop_vk_queries_read(const struct gputop_vk_queries *queries,
				const struct gputop_vk_run *run);

static inline uint64_t *
gputop_vk_block_result(const struct gputop_vk_block *block, uint32_t query)
{
	return block->results + (size_t)query * (block->values + 1);
}

void gputop_vk_queries_free(struct gputop_vk_queries *queries);
