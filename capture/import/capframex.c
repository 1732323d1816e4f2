/* The layout is that of Session and its parts, in CapFrameX's source/CapFrameX.Data.Session. */
#include "capture/import/capframex.h"

#include "capture/digits.h"
#include "capture/import/number.h"
#include "util/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* It is parsed whole, into about six times its size. This is a few hours of frames. */
#define MAX_BYTES (128 << 20)
#define FRAME_TIMES "MsBetweenPresents"

struct column {
	const char *key;
	bool is_sensor;       /* which has a value for each MeasureTime, not for each frame */
	const json_t *values; /* in the run that is being read */
	char text[GPUTOP_DIGITS_SIZE];
};

struct table {
	struct column *columns;
	size_t count;
	char **headings;
	const char **cells;
	struct gputop_row row;
	gputop_row_handler *handler;
	void *data;
	struct gputop_error *error;
};

static json_t *
frames_of(const json_t *run)
{
	return json_object_get(run, "CaptureData");
}

/* In older captures, each sensor is a plain array in SensorData. */
static json_t *
sensors_of(const json_t *run)
{
	json_t *sensors = json_object_get(run, "SensorData2");

	return json_is_object(sensors) ? sensors : json_object_get(run, "SensorData");
}

/* Returns 0 for anything else, such as the text "NaN" that stands for no reading. */
static double
number_of(const json_t *value)
{
	double number = json_number_value(value);

	if (json_is_string(value) && !gputop_cell_number(json_string_value(value), '.', &number))
		return 0;
	return number;
}

static const json_t *
values_of(const json_t *entry)
{
	return json_is_object(entry) ? json_object_get(entry, "Values") : entry;
}

int
gputop_capframex_open(const struct gputop_source *source, json_t **capture,
		      struct gputop_error *error)
{
	char start[64] = "";
	json_error_t fault;

	*capture = NULL;
	if (pread(source->fd, start, sizeof(start) - 1, 0) < 0)
		return 0;

	size_t offset = strncmp(start, GPUTOP_UTF8_MARK, 3) == 0 ? 3 : 0;
	const char *first = start + offset + strspn(start + offset, " \t\r\n");
	if (*first != '{')
		return 0;
	if (source->size_bytes > MAX_BYTES)
		return gputop_fail(error, -EFBIG, "%s is over the limit of %d MiB for JSON",
				   source->path, MAX_BYTES >> 20);

	char *text = gputop_alloc((size_t)source->size_bytes, 1);
	ssize_t size = pread(source->fd, text, (size_t)source->size_bytes, (off_t)offset);
	json_t *json =
		json_loadb(text, size < 0 ? 0 : (size_t)size, JSON_DECODE_INT_AS_REAL, &fault);
	free(text);
	if (!json)
		return gputop_fail(error, -EINVAL, "%s, line %d, column %d is not valid JSON: %s",
				   source->path, fault.line, fault.column, fault.text);
	if (!json_is_array(json_object_get(
		    frames_of(json_array_get(json_object_get(json, "Runs"), 0)), FRAME_TIMES))) {
		json_decref(json);
		return gputop_fail(error, -EINVAL,
				   "%s is JSON, but not a capture of CapFrameX's: it has no "
				   "Runs[0].CaptureData." FRAME_TIMES,
				   source->path);
	}
	*capture = json;
	return 0;
}

/* CapFrameX leaves a column that PresentMon did not give at 0. */
static bool
is_filled(const json_t *values)
{
	for (size_t i = 0; i < json_array_size(values); i++) {
		if (number_of(json_array_get(values, i)) != 0 ||
		    json_is_boolean(json_array_get(values, i)))
			return true;
	}
	return false;
}

/* Returns "GPU Core Load (%)", to be freed. */
static char *
sensor_heading(const char *key, const json_t *entry)
{
	static const char *const units[][2] = {
		{ "Load", "%" },    { "Temperature", "C" }, { "Power", "W" },
		{ "Clock", "MHz" }, { "Data", "GiB" },      { "SmallData", "MiB" },
	};
	const char *name = json_string_value(json_object_get(entry, "Name"));
	const char *type = json_string_value(json_object_get(entry, "Type"));

	for (size_t i = 0; name && type && i < GPUTOP_COUNT(units); i++) {
		bool says_type = strstr(name, type) || strstr(type, "Data");

		if (strcmp(type, units[i][0]) == 0)
			return gputop_format("%s%s%s (%s)", name, says_type ? "" : " ",
					     says_type ? "" : type, units[i][1]);
	}
	return gputop_strdup(key);
}

/* Takes over `heading`. Of two GPUs' sensors with one name, the second also gets its key. */
static void
add_column(struct table *table, const char *key, bool is_sensor, char *heading)
{
	size_t count = table->count;

	for (size_t i = 0; i < count; i++) {
		if (strcmp(table->headings[i], heading) == 0) {
			char *taken = heading;

			heading = gputop_format("%s %s", taken, key);
			free(taken);
		}
	}
	*GPUTOP_APPEND(table->headings, count) = heading;
	*GPUTOP_APPEND(table->columns, table->count) = (struct column){ key, is_sensor };
}

static void
find_columns(struct table *table, const json_t *run)
{
	const char *key;
	json_t *entry;

	json_object_foreach(frames_of(run), key, entry) {
		if (table->count < GPUTOP_MAX_CELLS &&
		    (is_filled(entry) || !strcmp(key, FRAME_TIMES) || !strcmp(key, "SyncInterval")))
			add_column(table, key, false, gputop_strdup(key));
	}
	json_object_foreach(sensors_of(run), key, entry) {
		if (table->count < GPUTOP_MAX_CELLS && is_filled(values_of(entry)))
			add_column(table, key, true, sensor_heading(key, entry));
	}
	table->cells = gputop_alloc(table->count, sizeof(*table->cells));
}

static int
hand_over(struct table *table, const char *const *cells, size_t count)
{
	table->row.cells = cells;
	table->row.count = count;
	return table->handler(&table->row, table->data, table->error);
}

/* As the lines above the header of CapFrameX's own CSV. */
static int
hand_over_facts(struct table *table, json_t *facts)
{
	const char *key;
	json_t *value;
	int result = 0;

	json_object_foreach(facts, key, value) {
		if (result != 0 || !json_is_string(value))
			continue;

		char *line = gputop_format("//%s=%s", key, json_string_value(value));
		result = hand_over(table, &(const char *){ line }, 1);
		free(line);
	}
	return result;
}

static const char *
cell_of(struct column *column, size_t index)
{
	const json_t *value = json_array_get(column->values, index);

	if (json_is_number(value)) {
		gputop_put_double(column->text, json_number_value(value));
		return column->text;
	}
	if (json_is_boolean(value))
		return json_is_true(value) ? "1" : "0";
	return json_is_string(value) ? json_string_value(value) : "";
}

/* A frame gets the latest reading of each sensor. */
static int
hand_over_run(struct table *table, const json_t *run)
{
	const json_t *frame_times = json_object_get(frames_of(run), FRAME_TIMES);
	const json_t *readings = values_of(json_object_get(sensors_of(run), "MeasureTime"));
	double now_s = number_of(json_array_get(readings, 0));
	size_t reading = 0;
	int result = 0;

	for (size_t i = 0; i < table->count; i++) {
		struct column *column = &table->columns[i];

		column->values = values_of(json_object_get(
			column->is_sensor ? sensors_of(run) : frames_of(run), column->key));
	}
	for (size_t frame = 0; result == 0 && frame < json_array_size(frame_times); frame++) {
		while (reading + 1 < json_array_size(readings) &&
		       number_of(json_array_get(readings, reading + 1)) <= now_s)
			reading++;
		for (size_t i = 0; i < table->count; i++)
			table->cells[i] = cell_of(&table->columns[i],
						  table->columns[i].is_sensor ? reading : frame);
		now_s += number_of(json_array_get(frame_times, frame)) / 1000;
		table->row.line++;
		table->row.done = (double)frame / (double)json_array_size(frame_times);
		result = hand_over(table, table->cells, table->count);
	}
	return result;
}

int
gputop_capframex_read(json_t *capture, gputop_row_handler *handler, void *data,
		      struct gputop_error *error)
{
	struct table table = { .handler = handler, .data = data, .error = error };
	const json_t *runs = json_object_get(capture, "Runs");
	int result = hand_over_facts(&table, json_object_get(capture, "Info"));

	find_columns(&table, json_array_get(runs, 0));
	if (result == 0)
		result = hand_over_facts(&table, json_array_get(runs, 0));
	if (result == 0)
		result = hand_over(&table, (const char *const *)table.headings, table.count);
	for (size_t i = 0; result == 0 && i < json_array_size(runs); i++)
		result = hand_over_run(&table, json_array_get(runs, i));
	for (size_t i = 0; i < table.count; i++)
		free(table.headings[i]);
	free(table.headings);
	free(table.columns);
	free(table.cells);
	return result < 0 ? result : 0;
}
