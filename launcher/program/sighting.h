/* What a running process shows of why gputop does or does not see it draw. */
#pragma once

#include "launcher/program/process.h"

/* In rising order of how much they explain. */
enum gputop_sighting_kind {
	GPUTOP_SIGHTING_NONE,
	GPUTOP_SIGHTING_NO_GRAPHICS,
	GPUTOP_SIGHTING_CLOSED, /* it cannot be looked into: it is setuid, or another user's */
	/* From here on it has loaded OpenGL or Vulkan. */
	GPUTOP_SIGHTING_PROBED,
	GPUTOP_SIGHTING_UNPROBED, /* for none of the reasons below */
	GPUTOP_SIGHTING_OTHER_WORD_SIZE,
	GPUTOP_SIGHTING_NO_VARIABLES,
	GPUTOP_SIGHTING_SANDBOXED,
};

struct gputop_sighting {
	enum gputop_sighting_kind kind;
	struct gputop_process_status process;
	bool has_vulkan;
};

bool gputop_process_has_graphics(pid_t pid);

/* Looks at a process of a run that listens at `socket`, and keeps the more telling sighting. */
void gputop_sighting_update(struct gputop_sighting *best,
			    const struct gputop_process_status *process, const char *socket);
