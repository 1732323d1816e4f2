/* What the device options say. */
#pragma once

#include "launcher/options.h"

struct gputop_device_settings {
	const char *device;
	const char *sysroot;
	const char *set;      /* -m */
	const char *counters; /* -c, as typed */
	int64_t interval_ms;
	bool list;
	bool info;
	bool one_shot;
};

extern struct gputop_device_settings gputop_device_settings;

/* Is this the text of "-m list" or "-c list"? It may be NULL. */
bool gputop_device_asks_for_list(const char *text);
