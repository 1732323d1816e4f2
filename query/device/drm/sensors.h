/* The files in sysfs that hold a GPU's readings. */
#pragma once

#include "query/device/files.h"

#define GPUTOP_MAX_SENSORS 128U

enum gputop_sensor_type {
	GPUTOP_SENSOR_LEVEL,
	GPUTOP_SENSOR_ENERGY,    /* a running total that has to advance; the reading is its rate */
	GPUTOP_SENSOR_RESIDENCY, /* a running total that may stand still; likewise */
	GPUTOP_SENSOR_IDLE_ENERGY, /* an energy that stands still while its domain is off */
};

struct gputop_sensor {
	enum gputop_reading_kind kind;
	enum gputop_sensor_type type;
	double scale; /* from the file's unit, per second for a total, to the reading's */
	const char *unit;
	const char *description;
	/* The highest that has a value gives the main reading of its kind; 0 never does. */
	int main_rank;
	double maximum;
	char label[48]; /* "": it is only ever the main reading */
	char path[GPUTOP_PATH_BYTES];
	const char *added_file; /* optional: one beside it, whose number is added */
	double wraps_at;        /* of a total; 0: never */

	double last_total;
	int64_t last_ns;
};

struct gputop_sensors {
	struct gputop_sensor items[GPUTOP_MAX_SENSORS];
	size_t count;
};

/* Adds a sensor if the file exists. Returns it, or NULL. */
struct gputop_sensor *gputop_sensors_add(struct gputop_sensors *sensors,
					 struct gputop_sensor sensor, const char *folder,
					 const char *file);

/* Standard hwmon sensors, of any driver. */
void gputop_sensors_find_hwmon(struct gputop_sensors *sensors, const struct gputop_gpu *gpu);

/* Clocks, throttle reasons, load and memory, where each driver keeps them. */
void gputop_sensors_find_driver(struct gputop_sensors *sensors, const struct gputop_gpu *gpu,
				const char *sysroot);

/* The CPU's power, and that of an Intel GPU inside it. */
void gputop_sensors_find_rapl(struct gputop_sensors *sensors, const struct gputop_gpu *gpu,
			      const char *sysroot);

/* Reads and reports them all. Returns a bit for each kind whose main reading it reported. */
unsigned gputop_sensors_report(struct gputop_sensors *sensors, struct gputop_report *report);
