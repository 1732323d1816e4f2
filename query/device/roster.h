/* Every GPU seen so far, and whether each may be read now. */
#pragma once

#include "query/device/report.h"

struct gputop_roster_entry {
	enum gputop_device_state state;
	bool described;
	int64_t rest_from_ns; /* when it will have been idle for long enough to be let sleep */
	int64_t rest_until_ns;
};

/* A zeroed struct with a sysroot is empty. Entries keep their place. */
struct gputop_roster {
	const char *sysroot;
	char only[GPUTOP_DEVICE_KEY_BYTES]; /* if set, the other GPUs are left alone */
	size_t count;
	struct gputop_gpu gpus[GPUTOP_MAX_DEVICES];
	struct gputop_roster_entry entries[GPUTOP_MAX_DEVICES];
};

/* Looks for GPUs, sets each one's `leave_alone`, and reports them as devices. */
void gputop_roster_update(struct gputop_roster *roster, bool keep_awake,
			  struct gputop_report *report);

/* Learns from a source's answer which GPUs are at work. */
void gputop_roster_observe(struct gputop_roster *roster, const struct gputop_report *answer);

/* Is one of this vendor's GPUs asleep? */
bool gputop_roster_has_sleeper(const struct gputop_roster *roster, uint16_t vendor_id);
