/* One descriptor's /proc/PID/fdinfo, by the kernel's Documentation/gpu/drm-usage-stats.rst. */
#pragma once

#include "protocol/device_records.h"

#define GPUTOP_FDINFO_ENGINES 24U
#define GPUTOP_FDINFO_NAME_BYTES 32U
#define GPUTOP_FDINFO_ABSENT UINT64_MAX

/* Each number can be GPUTOP_FDINFO_ABSENT. */
struct gputop_fdinfo_engine {
	char name[GPUTOP_FDINFO_NAME_BYTES];
	uint64_t busy_ns;
	uint64_t cycles;
	uint64_t total_cycles;
	uint64_t capacity;
	uint64_t max_hz;
	uint64_t current_hz;
};

struct gputop_fdinfo {
	char driver[GPUTOP_FDINFO_NAME_BYTES];
	char pdev[GPUTOP_DEVICE_KEY_BYTES]; /* "" off the PCI bus */
	uint64_t client_id;
	/* In the device's own memory if it has any, and otherwise in all regions. Or NAN. */
	double resident_bytes;
	double shared_bytes;
	/* The same two of amdgpu's gtt region, where it is not among them. Or 0. */
	double gtt_bytes, gtt_shared_bytes;
	size_t engine_count;
	struct gputop_fdinfo_engine engines[GPUTOP_FDINFO_ENGINES];
};

/* Takes `text` apart in place. Returns false if it is not a DRM client's. */
bool gputop_fdinfo_parse(char *text, struct gputop_fdinfo *info);

/*
 * Returns the share of an engine class, from 0 to 100, that a client used in the `elapsed_ns`
 * between two readings, or NAN. A counter may dip: `now` then takes over the earlier value, so that
 * catching up is not counted as work.
 */
double gputop_fdinfo_busy_pct(const struct gputop_fdinfo_engine *before,
			      struct gputop_fdinfo_engine *now, int64_t elapsed_ns);
