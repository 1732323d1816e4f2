/* PresentMon's CSV files: 1.x, --v1_metrics, --v2_metrics and the default since 2.3. */
#include "capture/import/importer.h"
#include "util/memory.h"

#include <stdlib.h>

#define MAX_NAMES 3

enum field {
	APPLICATION,
	PID,
	SWAP_CHAIN,
	RUNTIME,
	SYNC_INTERVAL,
	FRAME_TIME,
	SWAP_TIME,
	GPU_TIME,
	FIELD_COUNT,
};

/* Each layout has its own names. Of several, the first is nearest to gputop's definition. */
static const char *const field_names[FIELD_COUNT][MAX_NAMES] = {
	[APPLICATION] = { "Application" },
	[PID] = { "ProcessID" },
	[SWAP_CHAIN] = { "SwapChainAddress" },
	[RUNTIME] = { "Runtime", "PresentRuntime" },
	[SYNC_INTERVAL] = { "SyncInterval" },
	[FRAME_TIME] = { "MsBetweenPresents", "FrameTime", "MsBetweenAppStart" },
	[SWAP_TIME] = { "MsInPresentAPI", "CPUWait", "MsCPUWait" },
	[GPU_TIME] = { "MsGPUBusy", "GPUBusy", "msGPUActive" },
};

/* Durations that gputop has no metric for. CPUBusy counts time asleep, so it is not cpu_ms. */
static const struct extra {
	const char *names[MAX_NAMES];
	const char *description;
} extras[] = {
	{ { "CPUBusy", "MsCPUBusy" }, "From the start of the frame until it was presented" },
	{ { "GPUTime", "MsGPUTime" },
	  "From the frame's first GPU work to its last, gaps included" },
	{ { "UntilDisplayed", "MsUntilDisplayed" },
	  "From presenting the frame until it was shown" },
	{ { "BetweenDisplayChange", "MsBetweenDisplayChange" }, "Since the last frame was shown" },
	{ { "DisplayLatency" }, "From the start of the frame until it was shown" },
	{ { "DisplayedTime" }, "How long the frame was shown" },
};

struct chain_key {
	int64_t pid;
	uint64_t address;
};

struct presentmon {
	int columns[FIELD_COUNT];
	int extra_columns[GPUTOP_COUNT(extras)];
	struct gputop_index chains; /* numbered as the session's contexts are */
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
	bool is_presentmon = has_field(row, SWAP_CHAIN) || has_field(row, PID) ||
			     gputop_row_find(row, field_names[FRAME_TIME][0]) >= 0;

	return is_presentmon && has_field(row, FRAME_TIME) ? row : NULL;
}

static void
open_log(struct gputop_import *import)
{
	struct presentmon *log = import->state;

	for (size_t i = 0; i < FIELD_COUNT; i++)
		log->columns[i] = gputop_import_column(import, field_names[i], MAX_NAMES);
	for (size_t i = 0; i < GPUTOP_COUNT(extras); i++)
		log->extra_columns[i] = gputop_import_column(import, extras[i].names, MAX_NAMES);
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
static struct gputop_stream *
find_stream(struct gputop_import *import, const struct gputop_row *row, struct chain_key key)
{
	const struct gputop_session *session = import->session;
	struct presentmon *log = import->state;
	uint32_t index = gputop_index_add(&log->chains, &key, sizeof(key)), number = 1;

	if (index < session->context_count)
		return session->contexts[index]->streams[0];
	for (size_t i = 0; i < session->context_count; i++)
		number += session->contexts[i]->pid == key.pid;

	const char *runtime = gputop_row_cell(row, log->columns[RUNTIME]);
	struct gputop_context *context = gputop_import_add_context(
		import, (int32_t)key.pid, number, gputop_row_cell(row, log->columns[APPLICATION]));
	if (!context)
		return NULL;
	if (*runtime)
		gputop_context_set_info(context, GPUTOP_INFO_API, runtime);
	for (size_t i = 0; i < GPUTOP_COUNT(extras); i++) {
		if (log->extra_columns[i] >= 0)
			gputop_import_add_counter(context, extras[i].names[0], "ms",
						  extras[i].description);
	}
	return gputop_context_stream(context, key.address);
}

static int64_t
read_ns(struct gputop_import *import, const struct gputop_row *row, enum field field)
{
	const struct presentmon *log = import->state;

	return gputop_import_whole(
		gputop_import_number(import, row, log->columns[field], 0, GPUTOP_MAX_LOG_MS), 1e6);
}

/* Returns how many values there are. A frame that was never shown has NA, or in 1.x has 0. */
static size_t
read_extras(struct gputop_import *import, const struct gputop_row *row, double *values)
{
	const struct presentmon *log = import->state;
	size_t count = 0;

	for (size_t i = 0; i < GPUTOP_COUNT(extras); i++) {
		if (log->extra_columns[i] < 0)
			continue;

		double value = gputop_import_number(import, row, log->extra_columns[i], -INFINITY,
						    INFINITY);
		values[count++] = value > 0 ? value : NAN;
	}
	return count;
}

/*
 * Most layouts have a clock only in ticks of unknown length. So a swap chain's frame times add up
 * to its clock, and it starts at the time that the rows before it have reached.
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

static void
add_row(struct gputop_import *import, const struct gputop_row *row)
{
	const struct presentmon *log = import->state;
	struct chain_key key = read_key(import, row);
	int64_t frame_ns = read_ns(import, row, FRAME_TIME);
	int64_t swap_ns = read_ns(import, row, SWAP_TIME), gpu_ns = read_ns(import, row, GPU_TIME);
	double interval =
		gputop_import_number(import, row, log->columns[SYNC_INTERVAL], -1, UINT32_MAX);
	double values[GPUTOP_COUNT(extras)];
	size_t count = read_extras(import, row, values);

	/* PresentMon writes NA, or 0, where it saw no earlier present; it never writes nothing. */
	if (!*gputop_row_cell(row, log->columns[FRAME_TIME]))
		gputop_import_needed(import, row, log->columns[FRAME_TIME], 0, 0);
	if (frame_ns == 0)
		frame_ns = GPUTOP_UNKNOWN;

	struct gputop_stream *stream = import->damaged ? NULL : find_stream(import, row, key);
	struct gputop_frame *frame = stream ? add_frame(import, stream, frame_ns) : NULL;
	if (!frame)
		return;
	frame->frame_ns = frame_ns;
	frame->swap_ns = swap_ns;
	frame->gpu_ns = gpu_ns;
	if (interval >= 0 && interval <= INT8_MAX)
		frame->swap_interval = (int8_t)interval;
	gputop_import_set_counters(frame, values, count);
}

static void
release(void *state)
{
	gputop_index_free(&((struct presentmon *)state)->chains);
}

const struct gputop_importer gputop_presentmon_importer = {
	.name = "PresentMon CSV",
	.state_size = sizeof(struct presentmon),
	.find_header = find_header,
	.open = open_log,
	.add_row = add_row,
	.release = release,
};
