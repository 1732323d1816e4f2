/* The beginning and the end of a context's probe. */
#pragma once

#include "wrapper/gl/probe.h"

/* Returns NULL if it cannot be made. It shares its objects with `share`, unless that is NULL. */
struct gputop_probe *gputop_probe_new(const struct gputop_window_system *system, void *display,
				      const void *handle, uint32_t number,
				      struct gputop_probe *share);
/* Call when the context is first current. Returns false if GL does not answer. */
bool gputop_probe_start(struct gputop_probe *probe);
/* These two make no GL call. The first publishes whatever is still held back. */
void gputop_probe_conclude(struct gputop_probe *probe);
void gputop_probe_free(struct gputop_probe *probe);
