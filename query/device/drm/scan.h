/* Finds the descriptors that processes hold on DRM nodes, without reading them all each time. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct gputop_drm_descriptor {
	int fd;
	int minor;
	bool render; /* renderDN, not cardN */
};

struct gputop_scanned_process {
	int32_t pid;
	bool denied; /* it is another user's */
	struct gputop_drm_descriptor *descriptors;
	size_t descriptor_count;

	/* As of its last listing. */
	uint64_t table_mark; /* changes with the descriptor table, where the kernel shows that */
	int64_t cpu_ns;
	size_t fd_count;
	int64_t listed_ns;
};

/* A zeroed struct with a sysroot is ready. */
struct gputop_scan {
	const char *sysroot;
	struct gputop_scanned_process *processes; /* by pid */
	size_t count;
	size_t denied_count;
	int64_t scanned_ns;
	double credit; /* how many descriptors may be looked at again */
};

/* Does nothing if the last scan was recent enough. */
void gputop_scan_update(struct gputop_scan *scan);

void gputop_scan_free(struct gputop_scan *scan);
