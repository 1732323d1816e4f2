#include "capture/import/sensors.h"

#include "util/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_ALIASES 8
#define MAX_GPUS 4
#define MAX_SENSORS 400

/* Beyond these a reading is a driver's error code, or in the wrong unit. */
struct gputop_sensor_unit {
	const char *name;
	double min, max;
};

enum {
	PERCENT,
	CELSIUS,
	WATTS,
	MEGAHERTZ,
	GIBIBYTES,
	MEBIBYTES,
};

static const struct gputop_sensor_unit units[] = {
	[PERCENT] = { "%", 0, 100 },         [CELSIUS] = { "C", 0, 150 },
	[WATTS] = { "W", -500, 5000 }, /* a battery's is negative while it charges */
	[MEGAHERTZ] = { "MHz", 0, 50000 },   [GIBIBYTES] = { "GiB", 0, 1 << 16 },
	[MEBIBYTES] = { "MiB", 0, 1 << 26 },
};

/*
 * Headings are MangoHud's, FrameView's, the PresentMon application's and CapFrameX's. In
 * FrameView's, # stands for the number of the busiest GPU.
 */
static const struct usual_sensor {
	const char *names[MAX_ALIASES];
	int unit;
	const char *description;
	bool can_be_zero;
} usual_sensors[] = {
	{ { "cpu_load", "CPUUtil(%)", "CPUUtil%", "CPUUtilization", "CPU Total Load (%)",
	    "CpuUsage" },
	  PERCENT,
	  "Load of all CPUs",
	  true },
	{ { "cpu_power", "CPU Package Power(W)", "CPU Package Power(Watts)" },
	  WATTS,
	  "Power of the CPU" },
	{ { "cpu_temp", "CPU Package Temp(C)", "CPUTemp(C)", "CPUTemperature",
	    "CPU Package Temperature (C)" },
	  CELSIUS,
	  "Temperature of the CPU" },
	{ { "cpu_mhz", "CPUClk(MHz)", "CPUFrequency" }, MEGAHERTZ, "Clock of the CPU" },
	{ { "gpu_load", "GPU#Util(%)", "GPUUtilization", "GPU Core Load (%)", "GpuUsage" },
	  PERCENT,
	  "Load of the GPU",
	  true },
	{ { "gpu_power", "NV Pwr(W) (API)", "AMDPwr(W) (API)", "GPU Power (W)" },
	  WATTS,
	  "Power of the GPU" },
	{ { "gpu_temp", "GPU#Temp(C)", "GPUTemperature", "GPU Core Temperature (C)" },
	  CELSIUS,
	  "Temperature of the GPU" },
	{ { "gpu_core_clock", "GPU#Clk(MHz)", "GPUFrequency", "GPU Core Clock (MHz)", "GpuClock" },
	  MEGAHERTZ,
	  "Clock of the GPU" },
	{ { "gpu_mem_clock", "GPU#MemClk(MHz)", "GPU#MemClock(MHz)", "GPUMemoryFrequency",
	    "GPU Memory Clock (MHz)" },
	  MEGAHERTZ,
	  "Clock of the GPU's memory" },
	{ { "gpu_vram_used" }, GIBIBYTES, "Video memory in use" },
	{ { "ram_used" }, GIBIBYTES, "Memory in use" },
	{ { "swap_used" }, GIBIBYTES, "Swap in use", true },
	{ { "process_rss" }, GIBIBYTES, "Resident memory of the program" },
};

/* Of the readings in the sample. */
static double
sum_of(const struct gputop_import *import, int column)
{
	double sum = 0;

	for (size_t i = import->first_data; column >= 0 && i < import->row_count; i++)
		sum += fmax(gputop_import_peek(import, &import->rows[i], column), 0);
	return sum;
}

static int
find_column(struct gputop_import *import, const char *pattern, int gpu)
{
	char name[64], *mark;

	snprintf(name, sizeof(name), "%s", pattern);
	if ((mark = strchr(name, '#')))
		*mark = (char)('0' + gpu);
	return gputop_import_column(import, &(const char *){ name }, 1);
}

static int
find_busiest_gpu(struct gputop_import *import)
{
	double most = 0;
	int busiest = 0;

	for (int gpu = 0; gpu < MAX_GPUS; gpu++) {
		double load = sum_of(import, find_column(import, "GPU#Util(%)", gpu));

		if (load > most) {
			most = load;
			busiest = gpu;
		}
	}
	return busiest;
}

static void
add_usual(struct gputop_log_sensors *sensors, struct gputop_import *import,
	  const struct usual_sensor *usual, int gpu)
{
	int column = -1;

	/* FrameView has a column for each maker's power reading, and fills one. */
	for (size_t i = 0; i < MAX_ALIASES && usual->names[i] && sum_of(import, column) == 0; i++) {
		int found = find_column(import, usual->names[i], gpu);

		if (found >= 0)
			column = found;
	}
	if (column >= 0)
		*GPUTOP_APPEND(sensors->items, sensors->count) =
			(struct gputop_log_sensor){ column,
						    gputop_strdup(usual->names[0]),
						    usual->description,
						    &units[usual->unit],
						    usual->can_be_zero,
						    sum_of(import, column) > 0 };
}

static void
add_by_unit(struct gputop_log_sensors *sensors, const struct gputop_import *import, int column)
{
	const char *heading = import->header->cells[column], *open = strchr(heading, '(');

	for (size_t i = 0; i < sensors->count; i++) {
		if (sensors->items[i].column == column)
			return;
	}
	for (size_t i = 0; open && i < GPUTOP_COUNT(units); i++) {
		size_t size = strlen(units[i].name);
		int start = (int)(open - heading) - (open > heading && open[-1] == ' ');

		if (strncasecmp(open + 1, units[i].name, size) != 0 || open[size + 1] != ')')
			continue;
		*GPUTOP_APPEND(sensors->items, sensors->count) = (struct gputop_log_sensor){
			column,       gputop_format("%.*s%s", start, heading, open + size + 2),
			heading,      &units[i],
			i == PERCENT, sum_of(import, column) > 0
		};
	}
}

void
gputop_sensors_find(struct gputop_log_sensors *sensors, struct gputop_import *import, bool by_unit)
{
	int gpu = find_busiest_gpu(import);

	for (size_t i = 0; i < GPUTOP_COUNT(usual_sensors); i++)
		add_usual(sensors, import, &usual_sensors[i], gpu);
	for (int i = 0; by_unit && i < (int)import->header->count; i++) {
		if (sensors->count < MAX_SENSORS)
			add_by_unit(sensors, import, i);
		else
			gputop_session_notice(import->session, GPUTOP_TOPIC_RUN,
					      "Only the first %d sensors are read.", MAX_SENSORS);
	}
}

void
gputop_sensors_add_counters(const struct gputop_log_sensors *sensors,
			    struct gputop_context *context)
{
	for (size_t i = 0; i < sensors->count; i++)
		gputop_import_add_counter(context, sensors->items[i].name,
					  sensors->items[i].unit->name,
					  sensors->items[i].description);
}

void
gputop_sensors_read(struct gputop_log_sensors *sensors, struct gputop_import *import,
		    const struct gputop_row *row, double *values)
{
	for (size_t i = 0; i < sensors->count; i++) {
		struct gputop_log_sensor *sensor = &sensors->items[i];
		double value =
			gputop_import_number(import, row, sensor->column, -INFINITY, INFINITY);

		/* MangoHud writes -1, or 0, for a sensor that it could not read. */
		if (value > sensor->unit->max)
			gputop_session_notice(
				import->session, GPUTOP_TOPIC_COUNTERS,
				"Readings of %s above %g %s cannot be true, and are left out.",
				sensor->name, sensor->unit->max, sensor->unit->name);
		if (value > sensor->unit->max || value < sensor->unit->min || value == -1)
			value = NAN;
		sensor->is_present |= value > 0;
		values[i] = value != 0 || (sensor->can_be_zero && sensor->is_present) ? value : NAN;
	}
}

void
gputop_sensors_free(struct gputop_log_sensors *sensors)
{
	for (size_t i = 0; i < sensors->count; i++)
		free(sensors->items[i].name);
	free(sensors->items);
}
