/* The checks behind `gputop doctor`. Each prints a section. */
#pragma once

#include "util/log.h"

enum gputop_doctor_result {
	GPUTOP_CHECK_OK,
	GPUTOP_CHECK_FAILED,
	GPUTOP_CHECK_NOTE,
};

void gputop_doctor_heading(const char *title);
void gputop_doctor_line(enum gputop_doctor_result result, const char *format, ...)
	GPUTOP_PRINTF(2, 3);

void gputop_doctor_gl(void);
void gputop_doctor_devices(void);
void gputop_doctor_permissions(void);
