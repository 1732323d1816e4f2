#include "query/vulkan/queries.h"

#include "query/vulkan/mapped.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define POOL_QUERIES (GPUTOP_VK_POOL_BLOCKS * GPUTOP_VK_BLOCK_QUERIES)
#define RESULT_FLAGS (VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT)
#define UNWRITTEN UINT64_MAX

struct gputop_vk_query_pool {
	VkQueryPool handle;
	struct gputop_vk_mapped copies;
	void *results;
	struct gputop_vk_block blocks[GPUTOP_VK_POOL_BLOCKS];
};

static const struct {
	VkQueryType type;
	VkQueryPipelineStatisticFlags statistics;
	uint32_t values;
} kinds[] = {
	[GPUTOP_VK_TIMESTAMPS] = { VK_QUERY_TYPE_TIMESTAMP, 0, 1 },
	[GPUTOP_VK_BATCH_TIMESTAMPS] = { VK_QUERY_TYPE_TIMESTAMP, 0, 1 },
	[GPUTOP_VK_ALL_STATISTICS] = { VK_QUERY_TYPE_PIPELINE_STATISTICS,
				       (1U << GPUTOP_VK_STATISTICS) - 1, GPUTOP_VK_STATISTICS },
	[GPUTOP_VK_COMPUTE_STATISTICS] = { VK_QUERY_TYPE_PIPELINE_STATISTICS,
					   VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT,
					   1 },
};

static size_t
stride_of(const struct gputop_vk_block *block)
{
	return (block->values + 1) * sizeof(uint64_t);
}

static void
free_pool(const struct gputop_vk_queries *queries, struct gputop_vk_query_pool *pool)
{
	const struct gputop_vk_api *api = queries->api;

	api->DestroyQueryPool(api->device, pool->handle, NULL);
	if (queries->uses_host)
		free(pool->results);
	else
		gputop_vk_mapped_free(&pool->copies, api);
	free(pool);
}

static bool
add_pool(struct gputop_vk_queries *queries, enum gputop_vk_query_kind kind)
{
	const struct gputop_vk_api *api = queries->api;
	const VkQueryPoolCreateInfo info = {
		GPUTOP_VK_TYPE(QUERY_POOL_CREATE_INFO),
		.queryType = kinds[kind].type,
		.queryCount = POOL_QUERIES,
		.pipelineStatistics = kinds[kind].statistics,
	};
	size_t block_words = (size_t)GPUTOP_VK_BLOCK_QUERIES * (kinds[kind].values + 1);
	size_t size = GPUTOP_VK_POOL_BLOCKS * block_words * sizeof(uint64_t);
	struct gputop_vk_query_pool *pool = calloc(1, sizeof(*pool));

	if (!pool || api->CreateQueryPool(api->device, &info, NULL, &pool->handle) != VK_SUCCESS) {
		free(pool);
		return false;
	}
	if (queries->uses_host)
		pool->results = malloc(size);
	else if (gputop_vk_mapped_make(&pool->copies, api, queries->memory, size))
		pool->results = pool->copies.bytes;
	if (!pool->results) {
		free_pool(queries, pool);
		return false;
	}

	for (uint32_t i = GPUTOP_VK_POOL_BLOCKS; i-- > 0;) {
		pool->blocks[i] = (struct gputop_vk_block){
			.pool = pool->handle,
			.buffer = pool->copies.buffer,
			.results = (uint64_t *)pool->results + i * block_words,
			.first = i * GPUTOP_VK_BLOCK_QUERIES,
			.values = kinds[kind].values,
			.kind = kind,
			.next_free = queries->free[kind],
		};
		queries->free[kind] = &pool->blocks[i];
	}
	queries->pools[queries->pool_count++] = pool;
	return true;
}

struct gputop_vk_block *
gputop_vk_queries_take(struct gputop_vk_queries *queries, enum gputop_vk_query_kind kind)
{
	uint32_t limit = GPUTOP_VK_MAX_POOLS -
			 (kind == GPUTOP_VK_BATCH_TIMESTAMPS ? 0 : GPUTOP_VK_BATCH_POOLS);

	if (!queries->free[kind] && !queries->has_run_out[kind])
		queries->has_run_out[kind] =
			queries->pool_count >= limit || !add_pool(queries, kind);

	struct gputop_vk_block *block = queries->free[kind];
	if (block) {
		queries->free[kind] = block->next_free;
		block->references = 1;
	}
	return block;
}

void
gputop_vk_queries_reset(const struct gputop_vk_queries *queries, const struct gputop_vk_run *run)
{
	const struct gputop_vk_block *block = run->block;

	if (queries->uses_host)
		queries->api->ResetQueryPool(queries->api->device, block->pool,
					     block->first + run->first, run->count + run->padding);
	else
		memset(gputop_vk_block_result(block, run->first), 0xff,
		       run->count * stride_of(block));
}

void
gputop_vk_queries_record_resets(const struct gputop_vk_queries *queries, VkCommandBuffer commands,
				const struct gputop_vk_run *runs, uint32_t count)
{
	if (queries->uses_host)
		return;
	for (const struct gputop_vk_run *run = runs; run < runs + count; run++)
		queries->api->CmdResetQueryPool(commands, run->block->pool,
						run->block->first + run->first,
						run->count + run->padding);
}

/* Only queries that were written are copied: waiting for any other would hang the GPU. */
void
gputop_vk_queries_record_copies(const struct gputop_vk_queries *queries, VkCommandBuffer commands,
				const struct gputop_vk_run *runs, uint32_t count)
{
	if (queries->uses_host)
		return;
	for (const struct gputop_vk_run *run = runs; run < runs + count; run++) {
		const struct gputop_vk_block *block = run->block;
		uint32_t first = block->first + run->first;

		queries->api->CmdCopyQueryPoolResults(commands, block->pool, first, run->count,
						      block->buffer, first * stride_of(block),
						      stride_of(block),
						      RESULT_FLAGS | VK_QUERY_RESULT_WAIT_BIT);
	}
}

void
gputop_vk_queries_record_barrier(const struct gputop_vk_queries *queries, VkCommandBuffer commands)
{
	static const VkMemoryBarrier copied = {
		GPUTOP_VK_TYPE(MEMORY_BARRIER),
		.srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
		.dstAccessMask = VK_ACCESS_HOST_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT,
	};

	if (queries->uses_host)
		return;
	queries->api->CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT,
					 VK_PIPELINE_STAGE_HOST_BIT |
						 VK_PIPELINE_STAGE_TRANSFER_BIT,
					 0, 1, &copied, 0, NULL, 0, NULL);
}

VkResult
gputop_vk_queries_read(const struct gputop_vk_queries *queries, const struct gputop_vk_run *run)
{
	const struct gputop_vk_block *block = run->block;
	uint64_t *results = gputop_vk_block_result(block, run->first);
	size_t words = (size_t)run->count * (block->values + 1);

	if (queries->uses_host)
		return queries->api->GetQueryPoolResults(queries->api->device, block->pool,
							 block->first + run->first, run->count,
							 words * sizeof(*results), results,
							 stride_of(block), VK_QUERY_RESULT_64_BIT);

	/*
	 * Drivers copy a value and its availability in either order, and Intel's GPUs half a word
	 * at a time, the high half last. No real value has all of its high half set.
	 */
	for (size_t i = words; i-- > 0;) {
		if (((volatile uint64_t *)results)[i] >> 32 == UNWRITTEN >> 32)
			return VK_NOT_READY;
	}
	atomic_thread_fence(memory_order_acquire);
	for (size_t i = block->values; i < words; i += block->values + 1) {
		if (!results[i])
			return VK_NOT_READY;
	}
	return VK_SUCCESS;
}

void
gputop_vk_queries_free(struct gputop_vk_queries *queries)
{
	while (queries->pool_count > 0)
		free_pool(queries, queries->pools[--queries->pool_count]);
}
