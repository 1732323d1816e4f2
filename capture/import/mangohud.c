/* MangoHud's logs, in every layout since 2020. */
#include "capture/csv.h"
#include "capture/import/number.h"
#include "capture/import/sensors.h"
#include "model/format.h"
#include "util/memory.h"

#include <inttypes.h>
#include <stdlib.h>

/* Between the two units of frametime, as a value of fps times frametime. */
#define UNIT_BOUNDARY 31623.0
/* In a log of every frame, the frame times add up to the elapsed time within this factor. */
#define EVERY_FRAME_TOLERANCE 1.2
/* A first frame is bogus if it began this long before the log, and is this many times the rest. */
#define BOGUS_LEAD_MS 1000.0
#define BOGUS_FACTOR 50.0
#define MAX_ELAPSED 1e15

static const char *const properties[][2] = {
	{ "os", GPUTOP_RUN_OS },
	{ "cpu", GPUTOP_RUN_CPU },
	{ "ram", GPUTOP_RUN_MEMORY_BYTES }, /* in KiB */
	{ "kernel", GPUTOP_RUN_KERNEL },
};

struct mangohud {
	int fps, frametime, elapsed; /* columns, or -1 */
	struct gputop_log_sensors sensors;
	double *values;                  /* of those */
	double frametime_ms, elapsed_ms; /* their units */
	double typical_ms;
	bool sampled;
	bool has_sound_frame;
	struct gputop_stream *stream;
	int64_t number, end_ns; /* of the last frame */
	double last_elapsed_ms;
	int64_t restart_ns; /* when `elapsed` last began again, in a file of several logs */
};

/* The row of names for the machine's description, whose values are in the next. */
static bool
is_system_header(const struct gputop_row *row)
{
	return gputop_row_find(row, "os") >= 0 && gputop_row_find(row, "kernel") >= 0;
}

static const struct gputop_row *
find_header(const struct gputop_row *rows, size_t index)
{
	/* The first logs had no names for their columns. */
	static const char *const names[] = { "fps", "cpu_load", "gpu_load", "elapsed" };
	static const struct gputop_row unnamed = { names, GPUTOP_COUNT(names) };
	const struct gputop_row *row = &rows[index];
	bool has_elapsed = gputop_row_find(row, "elapsed") >= 0;
	double value;

	if (gputop_row_find(row, "fps") >= 0
		    ? has_elapsed || gputop_row_find(row, "frametime") >= 0
		    : has_elapsed && gputop_row_find(row, "frametime") >= 0)
		return row;
	if (index >= 2 && is_system_header(&rows[index - 2]) && !*gputop_row_cell(row, 4) &&
	    gputop_cell_number(gputop_row_cell(row, 3), '.', &value))
		return &unnamed;
	return NULL;
}

/* How many more cells than names there are before the one for `ram`, which is a number or empty. */
static size_t
find_shift(const struct gputop_row *values, int ram, size_t most)
{
	double value;

	for (size_t shift = 0; ram >= 0 && shift <= most; shift++) {
		const char *cell = gputop_row_cell(values, ram + (int)shift);

		if (!*cell || gputop_cell_number(cell, '.', &value) ||
		    gputop_cell_number(cell, ',', &value))
			return shift;
	}
	return 0;
}

/*
 * MangoHud quotes nothing, so a comma in a GPU's name or a driver's version makes more cells. They
 * go to those two.
 */
static void
read_system(struct gputop_import *import, struct gputop_context *context,
	    const struct gputop_row *names, const struct gputop_row *values)
{
	size_t name_count = gputop_row_used_cells(names);
	size_t value_count =
		names->count > name_count ? gputop_row_used_cells(values) : values->count;
	size_t spare = value_count > name_count ? value_count - name_count : 0;
	int ram = gputop_row_find(names, "ram");
	size_t before_ram = find_shift(values, ram, spare), first = 0;

	for (size_t i = 0; i < name_count; i++) {
		const char *name = names->cells[i];
		bool is_gpu = gputop_csv_same_name(name, "gpu");
		bool is_driver = gputop_csv_same_name(name, "driver");
		size_t end = first + 1 + (is_gpu ? before_ram : is_driver ? spare - before_ram : 0);
		double number = gputop_import_peek(import, values, (int)first);
		char *value = (int)i == ram && number > 0 && number < MAX_ELAPSED
				      ? gputop_format("%.0f", number * 1024)
				      : gputop_row_join(values, first, end);

		if (*value && (is_gpu || is_driver))
			gputop_context_set_info(context,
						is_gpu ? GPUTOP_INFO_RENDERER : GPUTOP_INFO_VERSION,
						value);
		for (size_t j = 0; *value && j < GPUTOP_COUNT(properties); j++) {
			if (gputop_csv_same_name(name, properties[j][0]) &&
			    ((int)i != ram || number > 0))
				gputop_session_set(import->session, properties[j][1], value);
		}
		free(value);
		first = end;
	}
}

/* 0.6.9 changed frametime from microseconds to milliseconds, under the same header. */
static void
find_units(struct gputop_import *import, struct mangohud *log)
{
	int64_t votes = 0, balance = 0;

	log->elapsed_ms = log->frametime < 0 ? 1e-3 : 1e-6;
	for (size_t i = import->first_data; i < import->row_count; i++) {
		double product = gputop_import_peek(import, &import->rows[i], log->fps) *
				 gputop_import_peek(import, &import->rows[i], log->frametime);

		votes += product > 0;
		balance += (product > UNIT_BOUNDARY) - (product > 0 && product <= UNIT_BOUNDARY);
	}
	log->frametime_ms = balance > 0 ? 1e-3 : 1;
	if (log->frametime >= 0 && import->first_data < import->row_count &&
	    (log->fps < 0 || (votes && !balance)))
		gputop_import_refuse(import, " is ambiguous: frametime could be in milliseconds or "
					     "microseconds, and no fps column tells which");
}

static double
frame_ms_of(const struct mangohud *log, double fps, double frametime)
{
	double frame_ms = log->frametime >= 0 ? frametime * log->frametime_ms : 1000 / fps;

	return frame_ms > 0 && frame_ms <= GPUTOP_MAX_LOG_MS ? frame_ms : NAN;
}

static void
label_sampled(struct gputop_import *import, double interval_ms)
{
	struct gputop_label interval = gputop_format_ms(interval_ms);

	gputop_session_set(import->session, GPUTOP_RUN_SAMPLED, interval.text);
	gputop_session_notice(import->session, GPUTOP_TOPIC_RUN,
			      "This log is sampled, with a row every %s: the statistics describe "
			      "those samples, and miss the frames and hitches between them. Set "
			      "MangoHud's log_interval=0 to log every frame.",
			      interval.text);
}

/* Compares the frame times with the steps of the clock, after the first row's. */
static void
find_pace(struct gputop_import *import, struct mangohud *log)
{
	struct gputop_distribution times = { .exact_limit = import->row_count };
	double frames_ms = 0, steps_ms = 0, steps = 0, last_ms = NAN;

	for (size_t i = import->first_data; i < import->row_count; i++) {
		const struct gputop_row *row = &import->rows[i];
		double frame_ms = frame_ms_of(log, gputop_import_peek(import, row, log->fps),
					      gputop_import_peek(import, row, log->frametime));
		double now_ms = gputop_import_peek(import, row, log->elapsed) * log->elapsed_ms;

		gputop_distribution_add(&times, frame_ms);
		if (now_ms >= last_ms && frame_ms < now_ms + BOGUS_LEAD_MS) {
			frames_ms += frame_ms;
			steps_ms += now_ms - last_ms;
			steps++;
		}
		last_ms = now_ms;
	}
	log->typical_ms = gputop_distribution_percentile(&times, 0.25);
	gputop_distribution_free(&times);
	log->sampled = steps_ms > 0 && (log->frametime < 0 || fabs(log2(frames_ms / steps_ms)) >
								      log2(EVERY_FRAME_TOLERANCE));
	if (log->sampled)
		label_sampled(import, steps_ms / steps);
}

static void
open_log(struct gputop_import *import)
{
	struct gputop_context *context = gputop_import_add_context(import, 0, 1);
	struct mangohud *log = import->state;

	if (!context)
		return;
	log->stream = gputop_context_stream(context, 0);
	log->fps = gputop_import_column(import, &(const char *){ "fps" }, 1);
	log->frametime = gputop_import_column(import, &(const char *){ "frametime" }, 1);
	log->elapsed = gputop_import_column(import, &(const char *){ "elapsed" }, 1);
	for (size_t i = 0; i + 1 < import->first_data; i++) {
		if (is_system_header(&import->rows[i]) && &import->rows[i + 1] != import->header)
			read_system(import, context, &import->rows[i], &import->rows[i + 1]);
	}
	gputop_sensors_find(&log->sensors, import, false);
	gputop_sensors_add_counters(&log->sensors, context);
	log->values = gputop_alloc(log->sensors.count, sizeof(*log->values));
	find_units(import, log);
	find_pace(import, log);
}

/* MangoHud times its first frame from the machine's start, or the program's. */
static bool
is_bogus(const struct mangohud *log, double frame_ms, double elapsed_ms)
{
	return !log->has_sound_frame && frame_ms > fmax(elapsed_ms, 0) + BOGUS_LEAD_MS &&
	       frame_ms > BOGUS_FACTOR * log->typical_ms;
}

static void
add_row(struct gputop_import *import, const struct gputop_row *row)
{
	struct mangohud *log = import->state;
	int column = log->frametime >= 0 ? log->frametime : log->fps;
	double value = gputop_import_needed(import, row, column, 0, MAX_ELAPSED);
	double frame_ms = log->frametime >= 0 ? value * log->frametime_ms : 1000 / value;
	double elapsed_ms = (log->sampled ? gputop_import_needed : gputop_import_number)(
				    import, row, log->elapsed, 0, MAX_ELAPSED) *
			    log->elapsed_ms;

	gputop_sensors_read(&log->sensors, import, row, log->values);
	if (import->follows_heading && elapsed_ms < log->last_elapsed_ms) {
		log->restart_ns = log->end_ns;
		log->has_sound_frame = false;
	}

	bool bogus = value > 0 && is_bogus(log, frame_ms, elapsed_ms);
	if (!bogus && value > 0 && frame_ms > GPUTOP_MAX_LOG_MS)
		gputop_import_damage(import, "its frame takes over a day");
	/* A row of 0 is from before there was a frame to time. */
	if (import->damaged || value == 0)
		return;

	/* A spreadsheet rounds `elapsed`, so where every frame is logged their sum is the clock. */
	int64_t frame_ns = bogus ? GPUTOP_UNKNOWN : gputop_import_whole(frame_ms, 1e6);
	struct gputop_frame *frame = gputop_import_add_frame(
		import, log->stream, log->number + import->skipped + 1,
		log->sampled
			? gputop_add_known(log->restart_ns, gputop_import_whole(elapsed_ms, 1e6))
			: gputop_add_known(log->end_ns, frame_ns));
	if (!frame)
		return;
	frame->frame_ns = frame_ns;
	gputop_import_set_counters(frame, log->values, log->sensors.count);
	log->last_elapsed_ms = elapsed_ms;
	log->number = frame->number;
	log->end_ns = frame->end_ns;
	log->has_sound_frame |= frame_ns != GPUTOP_UNKNOWN;
	if (bogus)
		gputop_session_notice(import->session, GPUTOP_TOPIC_RUN,
				      "The first frame, on line %" PRId64 ", claims %s, far longer "
				      "than the log had run. That time is bogus, and left out.",
				      row->line, gputop_format_ms(frame_ms).text);
}

static void
release(void *state)
{
	struct mangohud *log = state;

	gputop_sensors_free(&log->sensors);
	free(log->values);
}

const struct gputop_importer gputop_mangohud_importer = {
	.name = "MangoHud log",
	.state_size = sizeof(struct mangohud),
	.find_header = find_header,
	.open = open_log,
	.add_row = add_row,
	.release = release,
};
