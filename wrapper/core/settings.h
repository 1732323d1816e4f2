/* What the environment asks of the probe. */
#pragma once

#include "protocol/frame_records.h"
#include "protocol/socket.h"

#include <stdbool.h>

struct gputop_settings {
	bool enabled;
	bool remote;
	bool debug_context;
	uint8_t experiments;
	char socket[GPUTOP_SOCKET_PATH_BYTES];
	char counters[GPUTOP_MAX_NAME_BYTES]; /* these three are empty when unset */
	char frame[GPUTOP_MAX_NAME_BYTES + 8];
	char port[16];
};

/* The variables are read once, as the probe loads: some programs clear them later. */
const struct gputop_settings *gputop_settings(void);
