/* Builds a made-up run with known answers. Each suite describes its run as a plan, in scene.c. */
#pragma once

#include "model/session.h"

/* Times are in microseconds, and `at` counts from the start of a frame. A list ends at a zero. */
#define SCENE_LIST_SIZE 4

struct scene_pass {
	const char *name;
	uint32_t depth;
	int64_t cpu_at, cpu_us;
	int64_t gpu_at, gpu_us; /* from the GPU's start on the frame */
	bool holds_shadows;     /* so it is longer by the scene's `shadows_ns` */
	bool follows_shadows;   /* so it is later by as much */
};

struct scene_hitch {
	int64_t frame, every; /* every 0: only once */
	int64_t us;
	bool links;           /* the time is in glLinkProgram */
	bool sleeps;          /* it is not on the CPU */
	const char *function; /* where CPU samples find it; NULL: they miss it */
};

struct scene_counter {
	const char *name, *unit, *description;
	double maximum;
	double values[2]; /* in even frames and in odd ones */
};

struct scene_samples {
	const char *functions[2]; /* before the scene's `turn`, and after it */
	int64_t at, each_us, count;
	bool in_task;
};

struct scene_plan {
	int64_t start_ns;
	int32_t pid;
	uint64_t drawable;
	const char *run[SCENE_LIST_SIZE][2]; /* properties */
	const char *info[GPUTOP_INFO_COUNT];

	int64_t cpu_us, wait_us, swap_us, gpu_us;
	int64_t gpu_lag_us; /* 0: when the GPU works is unknown */
	int64_t draws, dispatches;
	uint16_t width, height;
	int8_t swap_interval;
	bool first_is_untimed;
	float cores; /* in every 25th frame; 0: unknown */

	/* With `details`. */
	struct scene_pass passes[SCENE_LIST_SIZE];
	struct scene_hitch hitches[SCENE_LIST_SIZE];
	int64_t upload_us, longest_upload_us, upload_bytes; /* two glBufferData in each frame */
	const char *sets[SCENE_LIST_SIZE][2];               /* name and source */
	uint32_t running_set;
	struct scene_counter counters[SCENE_LIST_SIZE];
	const char *message, *notice;
	int64_t message_frames[2], message_us[2], message_count;
	enum gputop_topic notice_topic;
	struct {
		int64_t every; /* frames between samples; 0: there is no GPU */
		const char *process;
		double process_bytes;
		double busy_pct[2]; /* before the scene's `turn`, and after it */
		bool has_engines;   /* and a clock, memory and a counter, but no power sensor */
	} device;

	/* With `cpu`. */
	const char *module, *thread, *task;
	const char *callers[SCENE_LIST_SIZE];
	struct scene_samples samples[SCENE_LIST_SIZE];
	int64_t task_us, preempted_us;
	bool has_cpu_counters;
};

struct scene {
	const struct scene_plan *plan;
	bool details;
	bool cpu;
	const char *suffix;   /* added to every name; or NULL */
	int64_t turn;         /* the frame after which the run changes its ways; 0: never */
	int64_t shadows_ns;   /* more GPU time in that pass, which the frame waits for */
	uint64_t noise;       /* if not 0, seeds up to 1 ms more in each of a frame's times */
	int64_t extra_cpu_ns; /* in the frames added next */
	uint8_t experiments;  /* likewise: these take half as long, and a tenth on the GPU */

	struct gputop_session *session;
	struct gputop_stream *stream; /* the first */
	int64_t frames;               /* in it */
	int64_t now_ns;               /* the end of the latest frame */
	/* For tests that look at the run. */
	struct gputop_viewer *viewer;
	char *text;
};

/* Sets up a new session, with no context yet. */
void scene_start(struct scene *scene, struct gputop_session *session);

/* `program` is NULL for the plan's. */
struct gputop_stream *scene_add_stream(struct scene *scene, const char *program);

/* Neither commits. */
struct gputop_frame *scene_add_frame_to(struct scene *scene, struct gputop_stream *stream);
struct gputop_frame *scene_add_frame(struct scene *scene);
