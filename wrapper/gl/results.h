/* Frames that have ended, and wait for the GPU. */
#pragma once

#include "query/gl/counters.h"
#include "query/gl/timer.h"
#include "wrapper/core/shader_times.h"

#define GPUTOP_MAX_WAITING_FRAMES 4000U
/* A little more, since a sample that overran its frame still needs a place. */
#define GPUTOP_WAITING_FRAME_PLACES 4096U

struct gputop_probe;

struct gputop_waiting_frame {
	uint64_t number; /* 0: its results are to be dropped */
	int64_t end_ns;
	struct gputop_counter_sample sample;
	struct gputop_timer_frame stamps;
	struct gputop_shader_frame shaders;
	uint32_t pass_count;
	GLsync fence; /* to be passed before any result is asked for, or NULL */
};

struct gputop_results {
	uint32_t head, tail;
	bool is_threaded, is_poll_due;
	uint32_t slow_answers;
	int64_t polled_ns;
	struct gputop_waiting_frame waiting[GPUTOP_WAITING_FRAME_PLACES];
};

static inline uint32_t
gputop_results_count(const struct gputop_results *results)
{
	return results->head - results->tail;
}

/* Publishes what the GPU has finished, and never waits. Asking can flush: do so after a flush. */
void gputop_results_collect(struct gputop_probe *probe, int64_t now_ns);

/* Publishes the passes and shaders of the newest frame, which is not going to wait. */
void gputop_results_publish_now(struct gputop_probe *probe,
				const struct gputop_waiting_frame *frame);

/* Publishes what the waiting frames have without the GPU, and drops the rest. No GL call. */
void gputop_results_give_up(struct gputop_probe *probe);
void gputop_results_drop_all(struct gputop_results *results);
