/* Finds the descriptors that processes hold on DRM nodes, without reading them all each time. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Not -1, which is that of a node that a GPU lacks. */
#define GPUTOP_NO_MINOR (-2)

enum gputop_drm_node {
	GPUTOP_NODE_CARD,
	GPUTOP_NODE_RENDER,
	GPUTOP_NODE_ACCEL,
};

struct gputop_drm_descriptor {
	int fd;
	int minor; /* GPUTOP_NO_MINOR if there is no link to tell */
	enum gputop_drm_node node;
};

struct gputop_scanned_process {
	int32_t pid;
	bool denied; /* it is another user's */
	struct gputop_drm_descriptor *descriptors;
	size_t descriptor_count;

	uint64_t table_mark; /* changes with the descriptor table */
	int64_t cpu_ns;
	int64_t changed_ns; /* when the mark last changed, or 0 if it has been listed since */
	bool ran;           /* since it was listed */

	/* As of its last listing. */
	int64_t listed_ns;
	size_t fd_count;
	int free_fds[2]; /* the lowest */
};

/* A zeroed struct with a sysroot is ready. */
struct gputop_scan {
	const char *sysroot;
	struct gputop_scanned_process *processes; /* by pid */
	size_t count;
	size_t denied_count;
	bool sizes_count; /* the size of /proc/PID/fd is the number of descriptors */
	int64_t scanned_ns;
	double credit; /* how many descriptors may be looked at again */
};

/* Does nothing if the last scan was recent enough. */
void gputop_scan_update(struct gputop_scan *scan);

void gputop_scan_free(struct gputop_scan *scan);
