/*
 * The figures that every frame has. One row gives the member of struct gputop_frame, the capture's
 * column, the CSV column, the JSON key, the row in compare and the row in both viewers.
 */
#pragma once

#include "protocol/frame_records.h"

#include <stddef.h>

enum gputop_figure_kind {
	GPUTOP_FIGURE_TIME,     /* in nanoseconds; shown in milliseconds */
	GPUTOP_FIGURE_GPU_TIME, /* the same, but see gputop_context_trusts_gpu_time() */
	GPUTOP_FIGURE_PART,     /* a time that is already inside another figure */
	GPUTOP_FIGURE_COUNT,
};

/* For a figure that the probe does not simply count. */
#define GPUTOP_NOT_COUNTED GPUTOP_COUNTED_COUNT

/* ID, member and column, key, label, kind, the probe's count, first capture version. */
#define GPUTOP_FIGURES(ROW)                                                                        \
	ROW(FRAME, frame_ns, "frame_ms", "Frame", TIME, GPUTOP_NOT_COUNTED, 1)                     \
	ROW(CPU, cpu_ns, "cpu_ms", "CPU", TIME, GPUTOP_NOT_COUNTED, 1)                             \
	ROW(WAIT, wait_ns, "wait_ms", "Wait", TIME, GPUTOP_NOT_COUNTED, 1)                         \
	ROW(SWAP, swap_ns, "swap_ms", "Swap", TIME, GPUTOP_NOT_COUNTED, 1)                         \
	ROW(GPU, gpu_ns, "gpu_ms", "GPU", GPU_TIME, GPUTOP_NOT_COUNTED, 1)                         \
	ROW(DRAWS, draws, "draws", "Draws", COUNT, GPUTOP_COUNTED_DRAWS, 1)                        \
	ROW(DISPATCHES, dispatches, "dispatches", "Dispatches", COUNT, GPUTOP_COUNTED_DISPATCHES,  \
	    1)                                                                                     \
	ROW(SPIN, spin_ns, "spin_ms", "Spinning", PART, GPUTOP_NOT_COUNTED, 2)                     \
	ROW(PROBE, probe_ns, "probe_ms", "Probe", PART, GPUTOP_NOT_COUNTED, 2)                     \
	ROW(PROGRAM_BINDS, program_binds, "program_binds", "Program binds", COUNT,                 \
	    GPUTOP_COUNTED_PROGRAM_BINDS, 2)                                                       \
	ROW(TEXTURE_BINDS, texture_binds, "texture_binds", "Texture binds", COUNT,                 \
	    GPUTOP_COUNTED_TEXTURE_BINDS, 2)                                                       \
	ROW(FRAMEBUFFER_BINDS, framebuffer_binds, "framebuffer_binds", "Framebuffer binds", COUNT, \
	    GPUTOP_COUNTED_FRAMEBUFFER_BINDS, 2)                                                   \
	ROW(SHARED_DRAWS, shared_draws, "other_context_draws", "Draws in other contexts", COUNT,   \
	    GPUTOP_NOT_COUNTED, 2)                                                                 \
	ROW(DISPLAY, display_ns, "display_ms", "On screen", TIME, GPUTOP_NOT_COUNTED, 2)           \
	ROW(DISPLAY_LATENCY, display_latency_ns, "display_latency_ms", "Swap to screen", TIME,     \
	    GPUTOP_NOT_COUNTED, 2)                                                                 \
	ROW(DROPPED, dropped, "dropped", "Dropped", COUNT, GPUTOP_NOT_COUNTED, 2)

#define GPUTOP_FIGURE_ID(id, ...) GPUTOP_METRIC_##id,
enum gputop_metric {
	GPUTOP_FIGURES(GPUTOP_FIGURE_ID) GPUTOP_METRIC_COUNT,
};

struct gputop_metric_info {
	const char *key;    /* in JSON and CSV: "frame_ms" */
	const char *label;  /* "Frame" */
	const char *unit;   /* "ms" or "" */
	const char *column; /* in a capture: "frame_ns" */
	size_t offset;      /* of its int64_t in a frame */
	double per_unit;    /* what that is divided by */
	enum gputop_figure_kind kind;
	enum gputop_counted counted;
	int since;
};

extern const struct gputop_metric_info gputop_metrics[GPUTOP_METRIC_COUNT];
