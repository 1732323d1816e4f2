/* Sensors as the kernel's Documentation/hwmon/sysfs-interface.rst names them. */
#include "query/device/drm/sensors.h"
#include "query/device/quirks.h"
#include "util/clock.h"

#include <string.h>

struct channel_type {
	const char *pattern;
	const char *limits[3]; /* the first of these attributes that is set is the maximum */
	double limit_scale;
	struct gputop_sensor sensor;
};

/* clang-format off */
static const struct channel_type types[] = {
	{ "temp+([0-9])_input", { "temp%_crit" }, 1e-3,
	  { .kind = GPUTOP_READING_TEMPERATURE, .scale = 1e-3, .main_rank = 1 } },
	{ "power+([0-9])_@(average|input)", { "power%_cap", "power%_max", "power%_rated_max" }, 1e-6,
	  { .kind = GPUTOP_READING_POWER, .scale = 1e-6, .main_rank = 1 } },
	{ "energy+([0-9])_input", { "power%_cap", "power%_max", "power%_rated_max" }, 1e-6,
	  { .kind = GPUTOP_READING_POWER, .type = GPUTOP_SENSOR_ENERGY, .scale = 1e-6,
	    .main_rank = 1 } },
	{ "freq+([0-9])_input", { NULL }, 0,
	  { .kind = GPUTOP_READING_FREQUENCY, .scale = 1e-6 } },
	{ "fan+([0-9])_input", { "fan%_max" }, 1,
	  { .kind = GPUTOP_READING_FAN, .scale = 1 } },
	{ "pwm+([0-9])", { NULL }, 0,
	  { .kind = GPUTOP_READING_FAN, .scale = 100 / 255.0, .unit = "%", .description = "Fan duty" } },
	{ "in+([0-9])_input", { NULL }, 0,
	  { .kind = GPUTOP_READING_OTHER, .scale = 1e-3, .unit = "V", .description = "Voltage" } },
	{ "curr+([0-9])_input", { NULL }, 0,
	  { .kind = GPUTOP_READING_OTHER, .scale = 1e-3, .unit = "A", .description = "Current" } },
};
/* clang-format on */

static const char *const sustained_limit_first[] = { "power%_max", "power%_cap",
						     "power%_rated_max" };

/* Power domains are levels of one device, so the widest one is taken, and never their sum. */
static const struct {
	enum gputop_reading_kind kind;
	const char *label;
	int main_rank;
} main_labels[] = {
	{ GPUTOP_READING_TEMPERATURE, "edge", 3 }, { GPUTOP_READING_TEMPERATURE, "pkg", 3 },
	{ GPUTOP_READING_TEMPERATURE, "vram", 0 }, { GPUTOP_READING_TEMPERATURE, "mem", 0 },
	{ GPUTOP_READING_POWER, "card", 4 },       { GPUTOP_READING_POWER, "pkg", 3 },
	{ GPUTOP_READING_POWER, "PPT", 3 },        { GPUTOP_READING_FREQUENCY, "sclk", 3 },
	{ GPUTOP_READING_FREQUENCY, "freq1", 1 }, /* radeon does not label its one clock */
};

struct hwmon_walk {
	struct gputop_sensors *sensors;
	const struct gputop_gpu *gpu;
	const char *folder;
	const char *part; /* "gt0" in a hwmon called "i915_gt0"; else NULL */
	const struct channel_type *type;
};

static double
read_limit(const struct hwmon_walk *search, const char *number, int digits)
{
	const char *const *limits = search->type->limits;

	if (search->type->sensor.kind == GPUTOP_READING_POWER &&
	    search->gpu->quirks & GPUTOP_DRIVER_CAP_IS_BURST)
		limits = sustained_limit_first;
	for (size_t i = 0; i < GPUTOP_COUNT(search->type->limits) && limits[i]; i++) {
		const char *name = limits[i], *mark = strchr(name, '%');
		double limit =
			gputop_read_number("%s/%.*s%.*s%s", search->folder, (int)(mark - name),
					   name, digits, number, mark + 1);

		if (limit > 0)
			return limit * search->type->limit_scale;
	}
	return 0;
}

static void
visit_channel(__attribute__((unused)) const char *path, const char *name, void *data)
{
	const struct hwmon_walk *search = data;
	struct gputop_sensor sensor = search->type->sensor;
	const char *number = name + strcspn(name, "0123456789");
	int stem = (int)strcspn(name, "_");

	if (gputop_read_text(sensor.label, sizeof(sensor.label), "%s/%.*s_label", search->folder,
			     stem, name) <= 0) {
		if (search->part)
			GPUTOP_PRINT(sensor.label, "%s", search->part);
		else if (!sensor.main_rank || strncmp(number, "1_", 2) != 0)
			GPUTOP_PRINT(sensor.label, "%.*s", stem, name);
		if (!*sensor.label)
			sensor.main_rank = 2;
	}
	for (size_t i = 0; i < GPUTOP_COUNT(main_labels); i++)
		if (main_labels[i].kind == sensor.kind &&
		    strcmp(main_labels[i].label, sensor.label) == 0)
			sensor.main_rank = main_labels[i].main_rank;
	if (sensor.kind == GPUTOP_READING_POWER && search->gpu->is_apu)
		sensor.description = "Power of the whole APU, CPU included";
	sensor.maximum = read_limit(search, number, (int)strcspn(number, "_"));
	gputop_sensors_add(search->sensors, sensor, search->folder, name);
}

static void
visit_hwmon(const char *path, __attribute__((unused)) const char *name, void *data)
{
	struct hwmon_walk search = *(struct hwmon_walk *)data;
	char chip[48];

	search.folder = path;
	gputop_read_text(chip, sizeof(chip), "%s/name", path);
	if (strstr(chip, "_gt"))
		search.part = strstr(chip, "_gt") + 1;
	for (size_t i = 0; i < GPUTOP_COUNT(types); i++) {
		search.type = &types[i];
		gputop_visit_files(path, types[i].pattern, visit_channel, &search);
	}
}

void
gputop_sensors_find_hwmon(struct gputop_sensors *sensors, const struct gputop_gpu *gpu)
{
	char folder[GPUTOP_PATH_BYTES];

	gputop_visit_files(GPUTOP_PRINT(folder, "%s/hwmon", gpu->sysfs), "hwmon*", visit_hwmon,
			   &(struct hwmon_walk){ sensors, gpu });
}
