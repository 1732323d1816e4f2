/* Each frame's draws and GPU time by shader, kept until the GPU has the times. */
#pragma once

#include "wrapper/core/passes.h"

#define GPUTOP_MAX_WAITING_RUNS 32768U

/* Draws with one shader: a stretch of the GPU's time or, after those, a frame's count. */
struct gputop_shader_run {
	uint16_t shader;
	uint16_t pass;     /* its place among the waiting passes, or GPUTOP_NO_PLACE */
	uint16_t from, to; /* the clock's places; `from` can be GPUTOP_NO_PLACE */
	uint16_t weight;   /* how many runs its time stands for; 0 for a count */
	uint16_t call;     /* for a single draw, a name; else GPUTOP_NO_NAME */
	uint16_t target;
	uint32_t draws;
	int64_t vertices; /* of a single draw */
};

struct gputop_shader_frame {
	uint16_t run_count;
	bool is_sampled;
	bool is_untimed; /* some runs that were due could not be timed */
};

/* Frames leave in the order in which they came: the owner moves `tail` on. */
struct gputop_shader_times {
	uint32_t head, tail;
	struct gputop_shader_frame frame; /* the one in progress */
	struct gputop_shader_run waiting[GPUTOP_MAX_WAITING_RUNS];
	struct gputop_shader_estimate {
		double draw_ns;       /* what a draw took, in the frames before */
		double gpu_ns, draws; /* of its timed runs, the older ones fading */
		double owed_ns; /* what those took beyond `draw_ns`, and is yet to be published */
		bool is_known;
	} estimates[GPUTOP_MAX_SHADERS];
};

/* Adds a run to the frame in progress. Returns NULL if fewer than `spare` places would be left. */
struct gputop_shader_run *gputop_shader_times_add(struct gputop_shader_times *times,
						  uint32_t spare);

/*
 * Publishes the runs from `first` on as frame `number`'s, whose `passes` must still be in their
 * places. With `has_gpu`, their clock has just read that frame.
 */
void gputop_shader_times_publish(struct gputop_shader_times *times, uint32_t first,
				 struct gputop_shader_frame frame, uint64_t number,
				 const struct gputop_passes *passes, bool has_gpu);

/* Publishes `draws`, by shader and with no times, as the work of `frames` frames up to `number`. */
void gputop_shader_times_publish_counts(struct gputop_output *output, const uint32_t *draws,
					uint32_t shader_count, uint64_t number, uint32_t frames);
