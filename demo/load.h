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

struct load {
	const char *name; /* the cause that gputop should give it */
	enum moment moment;
	/* Optional: called before the first frame, so that setting up is no hitch of its own. */
	void (*prepare)(const struct window *window);
	void (*run)(double ms);
};

/* Ends with a NULL name. */
extern const struct load loads[];

/* Returns NULL for an unknown name. */
const struct load *load_find(const char *name, size_t length);

double now_ms(void);
void sleep_until_ms(double time_ms);
