#include "query/cpu/load.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

/* The columns of a CPU's line. Guest time follows, but is in the first two already. */
enum {
	USER,
	NICE,
	SYSTEM,
	IDLE,
	IO_WAIT,
	INTERRUPT,
	SOFT_INTERRUPT,
	STOLEN,
	COLUMN_COUNT
};

static double
frequency_mhz(const char *root, unsigned cpu)
{
	char path[PATH_MAX];
	uint64_t kilohertz = 0;

	snprintf(path, sizeof(path), "%s/sys/devices/system/cpu/cpu%u/cpufreq/scaling_cur_freq",
		 root, cpu);

	FILE *file = fopen(path, "re");
	if (!file)
		return NAN;

	bool known = fscanf(file, "%" SCNu64, &kilohertz) == 1 && kilohertz;
	fclose(file);
	return known ? (double)kilohertz / 1000 : NAN;
}

static bool
parse_cpu(const char *line, unsigned *cpu, uint64_t *busy, uint64_t *all)
{
	uint64_t ticks[COLUMN_COUNT];
	int used;

	if (line[3] == ' ' || sscanf(line, "cpu%u%n", cpu, &used) != 1)
		return false;
	*all = 0;
	for (size_t i = 0; i < COLUMN_COUNT; i++) {
		line += used;
		if (sscanf(line, "%" SCNu64 "%n", &ticks[i], &used) != 1)
			return false;
		*all += ticks[i];
	}
	*busy = *all - ticks[IDLE] - ticks[IO_WAIT];
	return *cpu < GPUTOP_LOAD_MAX_CPUS;
}

struct gputop_load
gputop_load_measure(struct gputop_load_meter *meter, const char *root)
{
	double busy_sum = 0, all_sum = 0, clocked_sum = 0, megahertz_sum = 0;
	char path[PATH_MAX], line[256];
	uint64_t busy, all;
	unsigned cpu;

	snprintf(path, sizeof(path), "%s/proc/stat", root);
	FILE *file = fopen(path, "re");
	while (file && fgets(line, sizeof(line), file) && !strncmp(line, "cpu", 3)) {
		if (!parse_cpu(line, &cpu, &busy, &all))
			continue;
		if (meter->ticks[cpu].all && all > meter->ticks[cpu].all &&
		    busy >= meter->ticks[cpu].busy) {
			double busy_ticks = (double)(busy - meter->ticks[cpu].busy);
			double megahertz = busy_ticks > 0 ? frequency_mhz(root, cpu) : NAN;

			busy_sum += busy_ticks;
			all_sum += (double)(all - meter->ticks[cpu].all);
			if (!isnan(megahertz)) {
				clocked_sum += busy_ticks;
				megahertz_sum += busy_ticks * megahertz;
			}
		}
		meter->ticks[cpu].busy = busy;
		meter->ticks[cpu].all = all;
	}
	if (file)
		fclose(file);
	return (struct gputop_load){ all_sum > 0 ? fmin(100, 100 * busy_sum / all_sum) : NAN,
				     clocked_sum > 0 ? megahertz_sum / clocked_sum : NAN };
}
