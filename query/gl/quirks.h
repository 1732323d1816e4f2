/* Where a driver's timer queries do not behave as the specification leads one to expect. */
#pragma once

#include <stdint.h>

enum gputop_quirk {
	GPUTOP_QUIRK_POLL_WAITS = 1 << 0,    /* results are asked for behind a signalled fence */
	GPUTOP_QUIRK_STAMP_SUBMITS = 1 << 1, /* stamps go only where drawing is submitted anyway */
	GPUTOP_QUIRK_LAST_TILE = 1 << 2,     /* GPU times are marked as doubtful */
	GPUTOP_QUIRK_COMPUTE_UNTIMED = 1 << 3, /* a dispatch's time is unknown */
	GPUTOP_QUIRK_36_BITS = 1 << 4,         /* whatever width it reports */
	GPUTOP_QUIRK_FREE_POLLS = 1 << 5, /* polls need not be put off for the driver's thread */
};

/* Returns the quirks of a driver, by its GL_VENDOR and GL_RENDERER, which may be NULL. */
uint32_t gputop_quirks_of(const char *vendor, const char *renderer);

/* What a quirk means for the user's figures, or NULL if gputop makes up for it whole. */
const char *gputop_quirk_consequence(enum gputop_quirk quirk);
