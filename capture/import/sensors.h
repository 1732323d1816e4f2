/* The columns of a log that hold sensors' readings, which become counters. */
#pragma once

#include "capture/import/importer.h"

struct gputop_log_sensor {
	int column;
	char *name;
	const char *description;
	const struct gputop_sensor_unit *unit;
	bool can_be_zero;
	bool is_present; /* an absent one is logged as 0 throughout */
};

struct gputop_log_sensors {
	struct gputop_log_sensor *items;
	size_t count;
};

/*
 * Finds the usual sensors, which get MangoHud's names whatever the log, and with `by_unit` any
 * other column whose heading has a unit, as in "CPU TDP (W)".
 */
void gputop_sensors_find(struct gputop_log_sensors *sensors, struct gputop_import *import,
			 bool by_unit);

void gputop_sensors_add_counters(const struct gputop_log_sensors *sensors,
				 struct gputop_context *context);

/* Gives a value for each sensor: NAN for none, or for one that cannot be true. */
void gputop_sensors_read(struct gputop_log_sensors *sensors, struct gputop_import *import,
			 const struct gputop_row *row, double *values);

void gputop_sensors_free(struct gputop_log_sensors *sensors);
