/* The rows of the device tables. `device` is a device's number. */
#pragma once

#include "capture/table.h"
#include "model/device/devices.h"

struct gputop_device_row {
	uint32_t device;
	const char *key;
	uint32_t state;
	const char *set;
	const char *set_problem;
};

/* A device's fact; or, without the device, a source's name and problem. */
struct gputop_device_fact_row {
	uint32_t device;
	uint32_t position;
	struct gputop_property fact;
};

struct gputop_device_reading_row {
	uint32_t device;
	uint32_t position;
	struct gputop_device_reading reading;
};

struct gputop_device_process_row {
	uint32_t device;
	struct gputop_device_process process;
};

/* A process takes this many numbers: pid, busy_pct, memory_bytes and shared_bytes. */
#define GPUTOP_USE_NUMBERS 4U
/* And in `hosts`, in the same order: cpu_pct and host_bytes. */
#define GPUTOP_HOST_NUMBERS 2U

struct gputop_device_sample_row {
	struct gputop_device_sample sample;
	uint32_t device;
	struct gputop_numbers values; /* by the position of the reading */
	struct gputop_numbers uses, hosts;
};

extern const struct gputop_stored_table gputop_device_table, gputop_device_fact_table,
	gputop_device_source_table, gputop_device_reading_table, gputop_device_process_table,
	gputop_device_sample_table;
