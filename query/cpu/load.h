/* How busy the machine's CPUs are, and how fast they run. */
#pragma once

#include <stdint.h>

#define GPUTOP_LOAD_MAX_CPUS 1024U

/* The last readings of /proc/stat. Start with a zeroed struct. */
struct gputop_load_meter {
	struct {
		uint64_t busy, all;
	} ticks[GPUTOP_LOAD_MAX_CPUS];
};

/* Each is NAN if it is not known. */
struct gputop_load {
	double busy_pct;
	double frequency_mhz; /* each CPU counts by how busy it was */
};

/* Measures since the last call. `root` is the folder that holds proc and sys: "" for the real one.
 */
struct gputop_load gputop_load_measure(struct gputop_load_meter *meter, const char *root);
