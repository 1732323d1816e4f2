/* Real work of each kind that slows a frame, sized to take a given time on any machine. */
#pragma once

#include "demo/window.h"

#include <stddef.h>

/* When in a frame a load runs. */
enum moment {
	IN_SCENE,
	IN_POST,
	BEFORE_SWAP,
};

enum load_kind {
	LOAD_SHADER,
	LOAD_UPLOAD,
	LOAD_READBACK,
	LOAD_SYNC,
	LOAD_CPU,
	LOAD_WAIT,
	LOAD_GPU,
	LOAD_PRESENT,
	LOAD_COUNT,
};

struct work {
	/* Optional: called before the first frame, so that setting up is no hitch of its own. */
	void (*prepare)(const struct window *window);
	void (*run)(double ms);
};

struct load {
	const char *name; /* the cause that gputop should give it */
	enum moment moment;
	struct work work; /* empty if it depends on the API */
};

/* Ends with a NULL name. */
extern const struct load loads[LOAD_COUNT + 1];

/* Returns NULL for an unknown name. */
const struct load *load_find(const char *name, size_t length);

/* Some drivers cut long shader loops short. */
#define LOAD_MAX_SHADER_STEPS 2048

/* Finds how long the GPU takes for one step of a shader's loop over the whole window. */
double load_time_step(void (*draw_and_wait)(double steps));

double now_ms(void);
void sleep_until_ms(double time_ms);
