/* A DRM client is one open of a node. Several descriptors, and several processes, can hold it. */
#pragma once

#include "query/device/backend.h"
#include "query/device/drm/fdinfo.h"
#include "query/device/drm/scan.h"

/* One descriptor, as last read. */
struct gputop_client {
	char key[GPUTOP_DEVICE_KEY_BYTES]; /* of its device */
	int32_t pid;
	int fd;
	int unlisted_render; /* N of its renderDN if sysfs lacks that node, or -1 */
	bool counted;        /* of the descriptors of one client, just one is */
	bool shared;         /* the client is held by more than one process */
	int64_t read_ns;
	struct gputop_fdinfo info;
	double busy_pct[GPUTOP_FDINFO_ENGINES]; /* since the last reading, by info.engines */
};

struct gputop_clients {
	struct gputop_client *items; /* by device, then by client id */
	size_t count;
};

/* Reads the descriptors that the scan found, but for those that would wake a GPU. */
void gputop_clients_update(struct gputop_clients *clients, const struct gputop_scan *scan,
			   const struct gputop_machine *machine);
