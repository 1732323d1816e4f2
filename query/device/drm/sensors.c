#include "query/device/drm/sensors.h"

#include "util/clock.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

struct gputop_sensor *
gputop_sensors_add(struct gputop_sensors *sensors, struct gputop_sensor sensor, const char *folder,
		   const char *file)
{
	if (sensors->count == GPUTOP_MAX_SENSORS ||
	    access(GPUTOP_PRINT(sensor.path, "%s/%s", folder, file), F_OK) != 0)
		return NULL;
	sensor.last_total = NAN;
	sensors->items[sensors->count] = sensor;
	return &sensors->items[sensors->count++];
}

static double
rate_of(struct gputop_sensor *sensor, double total, struct gputop_problem *problem)
{
	int64_t now_ns = gputop_now_ns();
	double growth = total - sensor->last_total;
	double rate = (growth < 0 ? growth + sensor->wraps_at : growth) * sensor->scale *
		      GPUTOP_NS_PER_S / (double)(now_ns - sensor->last_ns);

	sensor->last_total = total;
	sensor->last_ns = now_ns;
	if (rate < 0)
		return NAN;
	if (sensor->type == GPUTOP_SENSOR_RESIDENCY)
		return rate > 100 ? 100 : rate;
	if (rate != 0 || (sensor->type == GPUTOP_SENSOR_IDLE_ENERGY && total > 0))
		return rate;
	/* No running GPU draws nothing. The B580's card counter is one that stays at 0. */
	gputop_problem_set(problem, 0,
			   "The energy counter %s does not advance. Try a longer --interval, or "
			   "newer firmware.",
			   sensor->path);
	return NAN;
}

static double
read_file(const struct gputop_sensor *sensor)
{
	double number = gputop_read_number("%s", sensor->path);

	if (!sensor->added_file || isnan(number))
		return number;
	return number + gputop_read_number("%.*s/%s",
					   (int)(strrchr(sensor->path, '/') - sensor->path),
					   sensor->path, sensor->added_file);
}

static struct gputop_reading
read_sensor(struct gputop_sensor *sensor, struct gputop_problem *problem)
{
	double number = read_file(sensor);

	problem->text[0] = '\0';
	if (isnan(number))
		gputop_explain_file(problem, sensor->path, errno);

	struct gputop_reading reading = {
		.kind = sensor->kind,
		.label = sensor->label,
		.value = sensor->type == GPUTOP_SENSOR_LEVEL ? number * sensor->scale
							     : rate_of(sensor, number, problem),
		.problem = problem->text,
		.maximum = sensor->maximum,
		.unit = sensor->unit,
		.description = sensor->description,
	};
	/* This is checked here too, so that another sensor can become the main one. */
	if (!isnan(reading.value) && !gputop_reading_is_possible(&reading)) {
		gputop_explain_file(problem, sensor->path, ERANGE);
		reading.value = NAN;
	}
	return reading;
}

unsigned
gputop_sensors_report(struct gputop_sensors *sensors, struct gputop_report *report)
{
	struct {
		int rank;
		struct gputop_reading reading;
		struct gputop_problem problem;
	} best[GPUTOP_READING_KIND_COUNT] = { 0 };
	unsigned kinds = 0;

	for (size_t i = 0; i < sensors->count; i++) {
		struct gputop_sensor *sensor = &sensors->items[i];
		struct gputop_problem problem;
		struct gputop_reading reading = read_sensor(sensor, &problem);
		/* Any sensor with a value beats any without. */
		int rank = sensor->main_rank ? sensor->main_rank + (isnan(reading.value) ? 0 : 100)
					     : 0;

		if (*sensor->label)
			gputop_report_reading(report, &reading);
		if (rank > best[sensor->kind].rank) {
			best[sensor->kind].rank = rank;
			best[sensor->kind].reading = reading;
			best[sensor->kind].problem = problem;
		}
	}
	for (int kind = 0; kind < GPUTOP_READING_KIND_COUNT; kind++) {
		if (!best[kind].rank)
			continue;
		best[kind].reading.label = NULL;
		best[kind].reading.problem = best[kind].problem.text;
		gputop_report_reading(report, &best[kind].reading);
		kinds |= 1U << kind;
	}
	return kinds;
}
