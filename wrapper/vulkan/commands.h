/*
 * What a command buffer holds: its draws, and the passes and pipelines that the layer times with
 * queries inside it. One thread at a time records into it, so none of this needs the lock.
 */
#pragma once

#include "query/vulkan/queries.h"
#include "wrapper/core/program.h"
#include "wrapper/vulkan/sampling.h"

#define GPUTOP_VK_NO_STAMP UINT64_MAX
#define GPUTOP_VK_RECORDED_EARLIER 0 /* as the CPU time of both ends of a pass */
#define GPUTOP_VK_MAX_EVENTS 8192U   /* in one command buffer */

enum gputop_vk_event_kind {
	GPUTOP_VK_BEGIN_LABEL, /* without a name, it only keeps the labels paired */
	GPUTOP_VK_END_LABEL,
	GPUTOP_VK_BEGIN_TARGET, /* a render pass, in a program without labels */
	GPUTOP_VK_END_TARGET,
	GPUTOP_VK_BEGIN_SHADER, /* a pipeline's work, which lasts until the next event */
	GPUTOP_VK_END_SHADER,
};

struct gputop_vk_event {
	uint8_t kind;
	uint8_t weight_log2; /* of a sampled one */
	uint16_t name;       /* or a shader's number */
	union {
		uint32_t work;      /* a shader's draws and dispatches */
		uint32_t recording; /* tells which passes began and ended in one command buffer */
	};
	int64_t cpu_ns;
	/* The address of its query's result; once that is read, the result. */
	uint64_t stamp;
};

/* Events in order, and the queries behind them. */
struct gputop_vk_trace {
	struct gputop_vk_event *events;
	struct gputop_vk_run *runs;
	uint32_t event_count, event_capacity;
	uint32_t run_count, run_capacity;
	bool is_cut_short;
	bool lacks_counters; /* some of its work is in no statistics query */
	bool is_sampled;
};

enum gputop_vk_work {
	GPUTOP_VK_DRAW,
	GPUTOP_VK_MESH_DRAW,
	GPUTOP_VK_DISPATCH,
	GPUTOP_VK_RAY_DISPATCH,
};

struct gputop_vk_commands {
	struct gputop_vk_device *device;
	uint32_t draws, dispatches;
	VkCommandBuffer ready_to_draw; /* its handle, if nothing has to be done first */

	/* Of this recording. */
	bool wants_passes, wants_pipelines, wants_counters;
	bool can_query;
	bool is_simultaneous;
	bool is_transient; /* it is expected to run once, so it can be sampled */
	bool reads_back;
	uint32_t recording;
	uint32_t submissions;
	uint64_t pipelines[3]; /* graphics, compute, ray tracing */
	/* By kind: the block that is being filled, and its next query. */
	struct gputop_vk_block *blocks[GPUTOP_VK_QUERY_KIND_COUNT];
	uint16_t next_queries[GPUTOP_VK_QUERY_KIND_COUNT];
	uint32_t last_runs[GPUTOP_VK_QUERY_KIND_COUNT];

	/* Where it is. */
	bool is_in_pass;
	bool is_sealed;  /* Vulkan allows no query here */
	bool may_resume; /* so far, it may be between a suspended pass and its resumption */
	bool will_suspend;
	bool has_target_event;
	bool is_in_shader;
	bool has_views; /* if not, `render_pass` is not looked up */
	uint8_t view_count;
	uint32_t subpass;
	const struct gputop_vk_object *render_pass;
	uint32_t shader_began_at;    /* draws and dispatches */
	VkQueryPool statistics_pool; /* of the active query */
	uint32_t statistics_query;

	/* A timestamp is shared until there is work. These are 0 if there is none. */
	uint64_t first_stamp;  /* before all of its work */
	uint64_t latest_stamp; /* after all so far, unless it has drawn since */
	uint32_t latest_draws;
	uint32_t stamp_count;
	bool sees_all_work;
	bool has_work;
	bool owes_first_stamp, owes_last_stamp;

	/* Sampling. */
	bool takes_slice;
	uint8_t weight_log2;
	uint8_t slice_items_left;
	uint32_t taken_labels, skipped_labels; /* open ones, inside this render pass */

	/* For as long as it is allocated. What is above, from `draws`, is zeroed to record. */
	struct gputop_vk_trace trace;
	VkCommandBuffer handle; /* NULL if it stands for an unknown one */
	bool is_secondary;
	bool pool_can_query;
	enum gputop_vk_query_kind statistics_kind; /* timestamps, if it can have none */
	uint32_t quick_recordings;                 /* in a row, each soon after the last */
	uint32_t recorded_in_frame;
	bool began_batch, ended_batch;           /* when it was last submitted */
	struct gputop_vk_commands *next, **link; /* in its pool */
};

/*
 * The one that this thread last used. It may since have been freed and used for another, so its
 * memory is never given back.
 */
extern GPUTOP_THREAD_LOCAL
	__attribute__((visibility("hidden"))) struct gputop_vk_commands *gputop_vk_recent_commands;

struct gputop_vk_commands *gputop_vk_commands_find(VkCommandBuffer handle);

static inline struct gputop_vk_commands *
gputop_vk_commands_of(VkCommandBuffer handle)
{
	struct gputop_vk_commands *commands = gputop_vk_recent_commands;

	return __builtin_expect(commands->handle == handle, 1) ? commands
							       : gputop_vk_commands_find(handle);
}

/* Adds `more`, with a reference to each of its blocks. It needs the device's lock. */
bool gputop_vk_trace_append(struct gputop_vk_trace *trace, const struct gputop_vk_trace *more);
/* Empties it, and keeps its memory unless that is large. It needs the lock too. */
void gputop_vk_trace_clear(struct gputop_vk_trace *trace, struct gputop_vk_queries *queries);

/* Adds its trace to that of a batch, or of a primary command buffer. It needs the lock too. */
void gputop_vk_commands_run(struct gputop_vk_commands *commands, struct gputop_vk_trace *into);

/* Adds an event, with a timestamp if one can go here. */
void gputop_vk_commands_mark(struct gputop_vk_commands *commands, enum gputop_vk_event_kind kind,
			     uint16_t name, uint8_t weight_log2);

/*
 * Counts an item of fine detail: a change of pipeline, a dispatch or a label. Returns whether it is
 * to be timed. What counts must not depend on that, or the timed slices would be the shorter ones.
 */
static inline bool
gputop_vk_commands_takes_item(struct gputop_vk_commands *commands,
			      struct gputop_vk_sampling *sampling)
{
	if (!commands->is_transient)
		return true;
	if (commands->slice_items_left > 0) {
		commands->slice_items_left--;
	} else if (commands->taken_labels + commands->skipped_labels == 0) {
		commands->takes_slice =
			gputop_vk_sampling_takes_slice(sampling, &commands->weight_log2);
		commands->slice_items_left = GPUTOP_VK_SLICE_ITEMS - 1;
		commands->trace.is_sampled |= commands->weight_log2 > 0;
	}
	return commands->takes_slice;
}

uint64_t gputop_vk_commands_write_stamp(struct gputop_vk_commands *commands);

/* Returns a timestamp that follows all of its work so far, or GPUTOP_VK_NO_STAMP. */
static inline uint64_t
gputop_vk_commands_stamp(struct gputop_vk_commands *commands)
{
	return commands->latest_stamp && commands->latest_draws == commands->draws
		       ? commands->latest_stamp
		       : gputop_vk_commands_write_stamp(commands);
}

/* Call just before each command that gives the GPU work, other than a draw. */
static inline void
gputop_vk_commands_add_work(struct gputop_vk_commands *commands)
{
	if (commands->owes_first_stamp)
		gputop_vk_commands_stamp(commands);
	commands->owes_first_stamp = false;
	commands->has_work = true;
	commands->latest_stamp = 0;
}

void gputop_vk_commands_end_gap(struct gputop_vk_commands *commands);

/* Call before work that cannot be in that gap. The labels that lead up to it begin there. */
static inline void
gputop_vk_commands_unseal(struct gputop_vk_commands *commands)
{
	if (commands->may_resume)
		gputop_vk_commands_end_gap(commands);
}

void gputop_vk_commands_prepare(struct gputop_vk_commands *commands, enum gputop_vk_work work);

/* Ends the queries that are active around its work. They cannot outlast a subpass. */
void gputop_vk_commands_pause(struct gputop_vk_commands *commands);
void gputop_vk_commands_close_pass(struct gputop_vk_commands *commands);

static inline void
gputop_vk_commands_leave_pass(struct gputop_vk_commands *commands)
{
	if (commands->is_in_shader || commands->statistics_pool || commands->skipped_labels > 0)
		gputop_vk_commands_close_pass(commands);
	commands->ready_to_draw = NULL;
	commands->taken_labels = 0;
}

/* Forgets a pool's command buffers. */
void gputop_vk_commands_free_all(struct gputop_vk_commands **first);
