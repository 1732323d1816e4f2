/* Energy counters as the kernel's Documentation/power/powercap/powercap.rst names them. */
#include "query/device/drm/sensors.h"

#include <math.h>
#include <string.h>

/* Where Intel's processors have their graphics. */
#define INTEGRATED_ADDRESS "0000:00:02.0"

struct rapl_walk {
	struct gputop_sensors *sensors;
	bool is_integrated;
};

/* AMD's processors use the same driver, and so the same names. */
static void
visit_zone(const char *path, const char *name, void *data)
{
	const struct rapl_walk *walk = data;
	struct gputop_sensor sensor = {
		.kind = GPUTOP_READING_POWER,
		.type = GPUTOP_SENSOR_ENERGY,
		.scale = 1e-6,
		.wraps_at = fmax(gputop_read_number("%s/max_energy_range_uj", path), 0),
	};
	char domain[32];

	gputop_read_text(domain, sizeof(domain), "%s/name", path);
	if (strncmp(domain, "package-", strlen("package-")) == 0) {
		GPUTOP_PRINT(sensor.label, "cpu%s",
			     strcmp(domain, "package-0") == 0 ? "" : domain + strlen("package-"));
		sensor.description = "Power of the whole CPU package, with any GPU inside it";
		sensor.maximum = gputop_read_number("%s/constraint_0_power_limit_uw", path) * 1e-6;
	} else if (walk->is_integrated && strcmp(domain, "uncore") == 0 && strstr(name, ":0:")) {
		sensor.type = GPUTOP_SENSOR_IDLE_ENERGY;
		sensor.description = "Power of the CPU's graphics domain";
		sensor.main_rank = 1;
	} else {
		return;
	}
	gputop_sensors_add(walk->sensors, sensor, path, "energy_uj");
}

void
gputop_sensors_find_rapl(struct gputop_sensors *sensors, const struct gputop_gpu *gpu,
			 const char *sysroot)
{
	struct rapl_walk walk = { sensors, gpu->vendor_id == GPUTOP_VENDOR_INTEL &&
						   strcmp(gpu->key, INTEGRATED_ADDRESS) == 0 };
	char folder[GPUTOP_PATH_BYTES];

	if (gpu->accel < 0)
		gputop_visit_files(GPUTOP_PRINT(folder, "%s/sys/class/powercap", sysroot),
				   "intel-rapl:*", visit_zone, &walk);
}
