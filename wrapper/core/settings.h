/* What the environment asks of the probe. */
#pragma once

#include "protocol/frame_records.h"
#include "protocol/socket.h"

#include <stdbool.h>

enum gputop_detail {
	GPUTOP_DETAIL_AUTO,
	GPUTOP_DETAIL_LIGHT,
	GPUTOP_DETAIL_FULL,
};

/* As --detail spells them. */
extern const char *const gputop_detail_names[3];

struct gputop_settings {
	bool enabled;
	bool remote;
	bool debug_context;
	bool shader_source;
	enum gputop_detail detail;
	uint8_t experiments;
	char socket[GPUTOP_SOCKET_PATH_BYTES];
	char counters[GPUTOP_MAX_NAME_BYTES]; /* these three are empty when unset */
	char frame[GPUTOP_MAX_NAME_BYTES + 8];
	char port[16];
};

/* The variables are read once, as the probe loads: some programs clear them later. */
const struct gputop_settings *gputop_settings(void);
