/* The checks behind `gputop doctor`. Each prints a section. */
#pragma once

#include "util/log.h"

enum gputop_check {
	GPUTOP_CHECK_OK,
	GPUTOP_CHECK_FAILED,
	GPUTOP_CHECK_NOTE,
};

void gputop_checkup_heading(const char *title);
void gputop_checkup_line(enum gputop_check result, const char *format, ...) GPUTOP_PRINTF(2, 3);

void gputop_checkup_gl(void);
void gputop_checkup_devices(void);
void gputop_checkup_permissions(void);
