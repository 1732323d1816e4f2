/* What /proc says of a process that uses a GPU. */
#pragma once

#include "protocol/device_records.h"

/* Unknown texts are empty, and unknown numbers NAN. */
struct gputop_host_process {
	char command[GPUTOP_DEVICE_TEXT_BYTES];
	char user[33];
	double cpu_pct; /* of one core, since the last look at it */
	double resident_bytes;
};

void gputop_host_look_up(const char *sysroot, int32_t pid, struct gputop_host_process *process);
