/* The size and swap interval of the windows and pbuffers that a context draws to. */
#pragma once

#include "wrapper/gl/targets.h"

struct gputop_drawable {
	uint64_t id; /* 0: free */
	struct gputop_size size;
	struct gputop_size viewport; /* as it was when the size was last confirmed */
	int interval;                /* or GPUTOP_SWAP_INTERVAL_UNKNOWN */
	int program_interval;        /* while `is_forced` */
	bool is_forced;
	bool is_stale;
	bool is_offscreen;
};

struct gputop_drawables {
	struct gputop_drawable *last;
	int allowance;      /* of measurements until the next check-in: each can be a round trip */
	bool asked_to_tear; /* with a negative interval */
	uint32_t next_free;
	struct gputop_drawable all[16];
};

/* What GLX and EGL each do. The context is current, and its last call there succeeded. */
struct gputop_window_system {
	const char *name;
	/* Optional, where a context can stop being current with no call that we see. */
	bool (*is_current)(const void *handle);
	/* Describes the GPU. */
	void (*identify)(struct gputop_probe *probe);
	/* For the drawable that is bound. */
	void (*measure)(struct gputop_probe *probe, struct gputop_drawable *drawable);
	int64_t (*refresh_millihertz)(struct gputop_probe *probe); /* optional; 0: unknown */
	bool (*set_interval)(struct gputop_probe *probe, int interval);
};

/* Call after a successful make-current. */
void gputop_drawables_bound(struct gputop_probe *probe);

/* Returns a drawable as last seen. */
struct gputop_drawable *gputop_drawables_find(struct gputop_drawables *drawables, uint64_t id);
/* The same after a successful swap, which is when it can be measured and its vsync switched. */
const struct gputop_drawable *gputop_drawables_swapped(struct gputop_probe *probe, uint64_t id);

/* The program has set a swap interval: the bound drawable's, or one that must be asked for. */
void gputop_drawables_set_interval(struct gputop_probe *probe, int interval);
void gputop_drawables_forget_interval(struct gputop_probe *probe, int interval);

void gputop_drawables_check_in(struct gputop_drawables *drawables);
