/*
 * Draws and GPU time by shader program. A run is a row of draws with one program, in one pass and
 * with no other work among them. Every run is counted, and those that the budget's slice takes get
 * a timestamp at each end.
 */
#pragma once

#include "wrapper/core/shader_times.h"
#include "wrapper/gl/khronos.h"

#define GPUTOP_SHADER_SLOTS 1024U

struct gputop_probe;

/* What a program's name, or a pipeline's, last stood for. */
struct gputop_shader_slot {
	GLuint program, pipeline;
	GLuint quick_program; /* `program` if it needs no further look; else one of another slot */
	uint32_t draws;       /* in this frame, with those that the thread is allowed */
	uint32_t generation;
	uint16_t shader; /* or GPUTOP_NO_NAME, past the limit */
	bool is_known, is_listed;
};

struct gputop_shaders {
	struct gputop_shader_slot *current; /* of the run in progress, or NULL */
	struct gputop_shader_run *timed;    /* likewise */
	bool is_quick;                      /* that run needs no more than a count */
	bool has_weight;                    /* in this frame */
	bool times_draws;                   /* in this frame, each draw is a run */
	GLuint program, pipeline;           /* as bound */
	uint32_t weight; /* how many runs this one's time stands for; 0 if it is not to be timed */
	uint32_t timed_turns; /* runs that the slice took and that did draw, ever */
	int32_t quick_draws;  /* how many to allow after other work in this run */
	uint32_t generation;  /* for which the slots are quick */
	uint32_t listed_count, count;
	uint16_t listed[GPUTOP_SHADER_SLOTS]; /* the slots that this frame or the last has used */
	struct gputop_shader_slot slots[GPUTOP_SHADER_SLOTS];
	/* How many of a shader's draws are still among its first, in which a driver may compile. */
	uint8_t first_draws[GPUTOP_MAX_SHADERS];
	uint16_t index[2 * GPUTOP_MAX_SHADERS]; /* by key: a shader, plus 1 */
	uint64_t keys[GPUTOP_MAX_SHADERS];
	struct gputop_shader_times times;
	uint32_t held_draws[GPUTOP_MAX_SHADERS];
};

/* `shaders` starts zeroed. */
void gputop_shaders_start(struct gputop_shaders *shaders);

/* Call before a draw or a dispatch, if no run is in progress. */
void gputop_shaders_begin_run(struct gputop_probe *probe, bool is_dispatch);
/* The long ways of gputop_probe_end_run() and gputop_probe_next_run(). */
void gputop_shaders_end_run(struct gputop_probe *probe);
void gputop_shaders_next_run(struct gputop_probe *probe);

/* Returns whether the draw that follows is one of the first few with its shader. */
bool gputop_shaders_is_new(struct gputop_shaders *shaders);

void gputop_shaders_use(struct gputop_probe *probe, GLuint program, GLuint pipeline);

/* Call if `listed_count` is not 0. */
struct gputop_shader_frame gputop_shaders_end_frame(struct gputop_probe *probe);

/* Remembers the draws of the frame just closed, whose own rows may never be published. */
void gputop_shaders_hold(struct gputop_probe *probe);
/* Publishes those draws, with no times, as the work of `frames` frames up to `number`. */
void gputop_shaders_publish_held(struct gputop_probe *probe, uint64_t number, uint32_t frames);
void gputop_shaders_forget_held(struct gputop_shaders *shaders);
