/*
 * PresentMon's CSV files: 1.x, --v1_metrics, --v2_metrics and the default since 2.3; and those of
 * OCAT, FrameView and CapFrameX, which are built on it.
 */
#include "capture/csv.h"
#include "capture/import/facts.h"
#include "capture/import/number.h"
#include "capture/import/sensors.h"
#include "util/memory.h"

#include <inttypes.h>
#include <stdlib.h>

#define MAX_NAMES 4
#define MAX_MULTIPLIER 64

enum field {
	PID,
	SWAP_CHAIN,
	SYNC_INTERVAL,
	RESOLUTION,
	FRAME_TYPE,
	MULTIPLIER,
	BETWEEN_PRESENTS, /* from the start of the last present to the start of this one */
	IN_PRESENT,
	BETWEEN_STARTS, /* from the end of the program's last present to the end of this one */
	CPU_WAIT,
	GPU_TIME,
	DROPPED,
	UNTIL_SHOWN, /* from the start of the present */
	SINCE_SHOWN, /* from the last picture on the screen to this one */
	/* --v2_metrics has these instead. */
	CPU_BUSY,
	START_TO_SHOWN,
	SHOWN_FOR,
	FIELD_COUNT,
};

/* Each layout has its own names. Of several, the first is nearest to gputop's definition. */
static const char *const field_names[FIELD_COUNT][MAX_NAMES] = {
	[PID] = { "ProcessID" },
	[SWAP_CHAIN] = { "SwapChainAddress" },
	[SYNC_INTERVAL] = { "SyncInterval" },
	[RESOLUTION] = { "Resolution" },
	[FRAME_TYPE] = { "FrameType" },
	[MULTIPLIER] = { "Frame Gen Multiplier" },
	[BETWEEN_PRESENTS] = { "MsBetweenPresents" },
	[IN_PRESENT] = { "MsInPresentAPI" },
	[BETWEEN_STARTS] = { "FrameTime", "MsBetweenAppStart" },
	[CPU_WAIT] = { "CPUWait", "MsCPUWait", "MsInPresentAPI" },
	[GPU_TIME] = { "MsGPUBusy", "GPUBusy", "msGPUActive", "GpuActive" },
	[DROPPED] = { "Dropped" },
	[UNTIL_SHOWN] = { "MsUntilDisplayed" },
	[SINCE_SHOWN] = { "MsBetweenDisplayChange" },
	[CPU_BUSY] = { "CPUBusy" },
	[START_TO_SHOWN] = { "DisplayLatency" },
	[SHOWN_FOR] = { "DisplayedTime" },
};

/* Durations that are also kept as counters. CPUBusy counts time asleep, so it is not cpu_ms. */
static const struct extra {
	const char *names[MAX_NAMES];
	const char *description;
} extras[] = {
	{ { "CPUBusy", "MsCPUBusy", "CpuActive" },
	  "From the start of the frame until it was presented" },
	{ { "GPUTime", "MsGPUTime" },
	  "From the frame's first GPU work to its last, gaps included" },
	{ { "UntilDisplayed", "MsUntilDisplayed" },
	  "From presenting the frame until it was shown" },
	{ { "BetweenDisplayChange", "MsBetweenDisplayChange" }, "Since the last frame was shown" },
	{ { "DisplayLatency" }, "From the start of the frame until it was shown" },
	{ { "DisplayedTime" }, "How long the frame was shown" },
	{ { "PCLatency", "MsPCLatency" }, "From input until the frame was sent to the display" },
};

struct chain_key {
	int64_t pid;
	uint64_t address;
};

struct chain {
	struct gputop_stream *stream;
	uint16_t size[2];
	int64_t in_present_ns; /* of its last row */
	int64_t shown_for_ns;  /* of its last row that was shown */
	/* Of the rows since its last frame. */
	int rows;
	int64_t between_ns, swap_ns;
};

/* What a row says. */
struct present {
	int64_t times_ns[FIELD_COUNT];
	double sync_interval, multiplier;
	int64_t dropped; /* 0 or 1, if known */
};

struct presentmon {
	int columns[FIELD_COUNT];
	int extra_columns[GPUTOP_COUNT(extras)];
	struct gputop_log_sensors sensors;
	double *values; /* of the extras that it has, and then the sensors */
	struct gputop_index chain_index;
	struct chain *chains;
	size_t chain_count;
	int64_t generated;
};

static bool
has_field(const struct gputop_row *row, enum field field)
{
	for (size_t i = 0; i < MAX_NAMES && field_names[field][i]; i++) {
		if (gputop_row_find(row, field_names[field][i]) >= 0)
			return true;
	}
	return false;
}

static const struct gputop_row *
find_header(const struct gputop_row *rows, size_t index)
{
	const struct gputop_row *row = &rows[index];
	/* MangoHud has a frametime too. */
	bool has_chain = has_field(row, SWAP_CHAIN) || has_field(row, PID);

	return has_field(row, BETWEEN_PRESENTS) || (has_chain && has_field(row, BETWEEN_STARTS))
		       ? row
		       : NULL;
}

static void
open_log(struct gputop_import *import)
{
	struct presentmon *log = import->state;

	for (size_t i = 0; i < FIELD_COUNT; i++)
		log->columns[i] = gputop_import_column(import, field_names[i], MAX_NAMES);
	for (size_t i = 0; i < GPUTOP_COUNT(extras); i++)
		log->extra_columns[i] = gputop_import_column(import, extras[i].names, MAX_NAMES);
	/* OCAT's clocks describe the card, and are only in the first row. */
	if (gputop_row_find(import->header, "Motherboard") < 0)
		gputop_sensors_find(&log->sensors, import, true);
	log->values = gputop_alloc(GPUTOP_COUNT(extras) + log->sensors.count, sizeof(*log->values));
}

static struct chain_key
read_key(struct gputop_import *import, const struct gputop_row *row)
{
	const struct presentmon *log = import->state;
	const char *address = gputop_row_cell(row, log->columns[SWAP_CHAIN]);
	double pid = log->columns[PID] < 0
			     ? 0
			     : gputop_import_needed(import, row, log->columns[PID], 0, INT32_MAX);
	char *end;
	struct chain_key key = { gputop_import_whole(pid, 1), strtoull(address, &end, 16) };

	if (*end || (!*address && log->columns[SWAP_CHAIN] >= 0))
		gputop_import_damage(import, "SwapChainAddress is '%.40s', which is no address",
				     address);
	return key;
}

/* Each swap chain is a context. Returns NULL past the limit. */
static struct chain *
find_chain(struct gputop_import *import, const struct gputop_row *row, struct chain_key key)
{
	const struct gputop_session *session = import->session;
	struct presentmon *log = import->state;
	uint32_t index = gputop_index_add(&log->chain_index, &key, sizeof(key)), number = 1;

	if (index < log->chain_count)
		return &log->chains[index];
	for (size_t i = 0; i < session->context_count; i++)
		number += session->contexts[i]->pid == key.pid;

	struct gputop_context *context =
		gputop_import_add_context(import, (int32_t)key.pid, number);
	if (!context)
		return NULL;
	gputop_facts_describe(import, row, context);
	for (size_t i = 0; i < GPUTOP_COUNT(extras); i++) {
		if (log->extra_columns[i] >= 0)
			gputop_import_add_counter(context, extras[i].names[0], "ms",
						  extras[i].description);
	}
	gputop_sensors_add_counters(&log->sensors, context);

	struct chain *chain = GPUTOP_APPEND(log->chains, log->chain_count);
	chain->stream = gputop_context_stream(context, key.address);
	chain->in_present_ns = chain->shown_for_ns = GPUTOP_UNKNOWN;
	gputop_facts_read_size(import, "", chain->size);
	return chain;
}

/* A frame that was never shown has NA for these times, or in 1.x has 0. */
static void
read_display(const struct gputop_import *import, const struct gputop_row *row,
	     struct present *present)
{
	const int *columns = ((const struct presentmon *)import->state)->columns;
	double dropped = gputop_import_peek(import, row, columns[DROPPED]);
	int64_t *times_ns = present->times_ns;

	for (int i = UNTIL_SHOWN; i <= SHOWN_FOR; i++) {
		double value = gputop_import_peek(import, row, columns[i]);

		times_ns[i] = gputop_import_whole(
			value > 0 && value <= GPUTOP_MAX_LOG_MS ? value : NAN, 1e6);
	}
	if (columns[DROPPED] >= 0)
		present->dropped = isnan(dropped) ? GPUTOP_UNKNOWN : dropped != 0;
	else if (columns[UNTIL_SHOWN] >= 0 || columns[START_TO_SHOWN] >= 0)
		present->dropped = times_ns[UNTIL_SHOWN] < 0 && times_ns[START_TO_SHOWN] < 0;
	else
		present->dropped = GPUTOP_UNKNOWN;
	if (columns[UNTIL_SHOWN] < 0 && times_ns[CPU_BUSY] > 0 &&
	    times_ns[START_TO_SHOWN] >= times_ns[CPU_BUSY])
		times_ns[UNTIL_SHOWN] = times_ns[START_TO_SHOWN] - times_ns[CPU_BUSY];
}

static struct present
read_present(struct gputop_import *import, const struct gputop_row *row)
{
	const int *columns = ((const struct presentmon *)import->state)->columns;
	int main_column =
		columns[columns[BETWEEN_PRESENTS] >= 0 ? BETWEEN_PRESENTS : BETWEEN_STARTS];
	struct present present = {
		.sync_interval =
			gputop_import_number(import, row, columns[SYNC_INTERVAL], -1, UINT32_MAX),
		.multiplier =
			gputop_import_number(import, row, columns[MULTIPLIER], 0, MAX_MULTIPLIER),
	};

	for (int i = BETWEEN_PRESENTS; i <= GPU_TIME; i++)
		present.times_ns[i] = gputop_import_whole(
			gputop_import_number(import, row, columns[i], 0, GPUTOP_MAX_LOG_MS), 1e6);
	/* PresentMon writes NA, or 0, where it saw no earlier present; it never writes nothing. */
	if (!*gputop_row_cell(row, main_column))
		gputop_import_needed(import, row, main_column, 0, 0);
	read_display(import, row, &present);
	return present;
}

/* Returns how many values there are. A frame that was never shown has NA, or in 1.x has 0. */
static size_t
read_counters(struct gputop_import *import, const struct gputop_row *row)
{
	struct presentmon *log = import->state;
	size_t count = 0;

	for (size_t i = 0; i < GPUTOP_COUNT(extras); i++) {
		if (log->extra_columns[i] < 0)
			continue;

		double value = gputop_import_number(import, row, log->extra_columns[i], -INFINITY,
						    INFINITY);
		log->values[count++] = value > 0 ? value : NAN;
	}
	gputop_sensors_read(&log->sensors, import, row, log->values + count);
	return count + log->sensors.count;
}

/*
 * Is it a picture that the driver made up or showed again? PresentMon names its maker, or calls a
 * repeat "Application" and gives it no time of the program's (see its CsvOutput.cpp and
 * OutputThread.cpp). FrameView says only how many rows there are to each rendered frame.
 */
static bool
is_generated(const struct chain *chain, const struct present *present, const char *type)
{
	static const char *const rendered[] = { "Application", "NotSet", "Unspecified", "Unknown" };
	bool is_named = !gputop_cell_is_absent(type);

	for (size_t i = 0; is_named && i < GPUTOP_COUNT(rendered); i++)
		is_named = !gputop_csv_same_name(type, rendered[i]);
	return is_named || chain->rows < present->multiplier ||
	       (present->times_ns[BETWEEN_STARTS] == 0 && chain->stream->frames.count);
}

/* The time between two presents holds the first one's own time, not the second's. */
static void
add_present(struct chain *chain, struct present *present)
{
	if (!chain->rows++)
		chain->between_ns = chain->swap_ns = GPUTOP_UNKNOWN;
	chain->between_ns =
		gputop_add_known(chain->between_ns, present->times_ns[BETWEEN_PRESENTS]);
	chain->swap_ns = gputop_add_known(chain->swap_ns, chain->in_present_ns);
	chain->in_present_ns = present->times_ns[IN_PRESENT];
	if (present->times_ns[SHOWN_FOR] > 0) {
		present->times_ns[SINCE_SHOWN] = chain->shown_for_ns;
		chain->shown_for_ns = present->times_ns[SHOWN_FOR];
	}
}

/*
 * Most layouts have a clock only in ticks of unknown length. So a swap chain's frame times add up
 * to its clock, which starts at the latest time that the others have reached.
 */
static struct gputop_frame *
add_frame(struct gputop_import *import, struct gputop_stream *stream, int64_t frame_ns)
{
	int64_t reached_ns = import->session->end_ns;

	if (!stream->frames.count)
		return gputop_import_add_frame(import, stream, 1,
					       frame_ns > reached_ns ? frame_ns : reached_ns);

	const struct gputop_frame *last = gputop_stream_frame(stream, stream->frames.count - 1);
	int64_t lost = import->session->context_count == 1 ? import->skipped : 0;
	return gputop_import_add_frame(import, stream, last->number + lost + 1,
				       gputop_add_known(last->end_ns, frame_ns));
}

static struct gputop_frame *
end_frame(struct gputop_import *import, struct chain *chain, const struct present *present)
{
	const struct presentmon *log = import->state;
	/* Generated rows can repeat their present's interval, so the program's own is safer. */
	bool by_starts = log->columns[BETWEEN_PRESENTS] < 0 ||
			 (chain->rows > 1 && present->times_ns[BETWEEN_STARTS] > 0);
	int64_t frame_ns = by_starts ? present->times_ns[BETWEEN_STARTS] : chain->between_ns;
	int64_t swap_ns = by_starts ? present->times_ns[CPU_WAIT] : chain->swap_ns;

	chain->rows = 0;
	if (frame_ns <= 0)
		frame_ns = GPUTOP_UNKNOWN;

	struct gputop_frame *frame = add_frame(import, chain->stream, frame_ns);
	if (!frame)
		return NULL;
	frame->frame_ns = frame_ns;
	/* It is longer if rows are missing, as with --exclude_dropped. */
	frame->swap_ns = swap_ns > frame_ns ? GPUTOP_UNKNOWN : swap_ns;
	frame->gpu_ns = present->times_ns[GPU_TIME];
	frame->display_ns = present->times_ns[SINCE_SHOWN];
	frame->display_latency_ns = present->times_ns[UNTIL_SHOWN];
	frame->dropped = present->dropped;
	if (present->sync_interval >= 0 && present->sync_interval <= INT8_MAX)
		frame->swap_interval = (int8_t)present->sync_interval;
	frame->width = chain->size[0];
	frame->height = chain->size[1];
	return frame;
}

static void
add_row(struct gputop_import *import, const struct gputop_row *row)
{
	struct presentmon *log = import->state;
	struct chain_key key = read_key(import, row);
	struct present present = read_present(import, row);
	size_t count = read_counters(import, row);
	struct chain *chain = import->damaged ? NULL : find_chain(import, row, key);
	const char *size = gputop_row_cell(row, log->columns[RESOLUTION]);

	if (!chain)
		return;
	if (import->skipped && log->chain_count == 1)
		chain->in_present_ns = chain->shown_for_ns = GPUTOP_UNKNOWN;
	if (*size)
		gputop_facts_read_size(import, size, chain->size);
	add_present(chain, &present);
	if (is_generated(chain, &present, gputop_row_cell(row, log->columns[FRAME_TYPE]))) {
		log->generated++;
		return;
	}

	struct gputop_frame *frame = end_frame(import, chain, &present);
	if (frame)
		gputop_import_set_counters(frame, log->values, count);
}

static void
finish(struct gputop_import *import)
{
	const struct presentmon *log = import->state;

	if (log->generated)
		gputop_session_notice(
			import->session, GPUTOP_TOPIC_RUN,
			"%" PRId64 " %s that the driver generated or "
			"repeated. The figures count only those that the program rendered.",
			log->generated, log->generated == 1 ? "row is a frame" : "rows are frames");
}

static void
release(void *state)
{
	struct presentmon *log = state;

	gputop_index_free(&log->chain_index);
	gputop_sensors_free(&log->sensors);
	free(log->chains);
	free(log->values);
}

const struct gputop_importer gputop_presentmon_importer = {
	.name = "PresentMon CSV",
	.state_size = sizeof(struct presentmon),
	.find_header = find_header,
	.open = open_log,
	.add_row = add_row,
	.finish = finish,
	.release = release,
};
