/* gputop's own CSV, which it both exports and imports. */
#pragma once

#include "model/frames/frame.h"

#include <stdbool.h>

enum gputop_csv_column {
	GPUTOP_CSV_PID,
	GPUTOP_CSV_CONTEXT,
	GPUTOP_CSV_DRAWABLE,
	GPUTOP_CSV_FRAME,
	GPUTOP_CSV_TIME,
	GPUTOP_CSV_METRICS, /* one for each enum gputop_metric */
	GPUTOP_CSV_CALLS = GPUTOP_CSV_METRICS + GPUTOP_METRIC_COUNT, /* and each class of call */
	GPUTOP_CSV_GPU_BEGIN = GPUTOP_CSV_CALLS + GPUTOP_CALL_CLASS_COUNT,
	GPUTOP_CSV_WIDTH,
	GPUTOP_CSV_HEIGHT,
	GPUTOP_CSV_SWAP_INTERVAL,
	GPUTOP_CSV_EXPERIMENTS,
	GPUTOP_CSV_TID,
	GPUTOP_CSV_PROCESS_CORES,
	GPUTOP_CSV_THREAD_CORES,
	GPUTOP_CSV_COMMAND,
	GPUTOP_CSV_API,
	GPUTOP_CSV_RENDERER,
	GPUTOP_CSV_COLUMN_COUNT, /* counters follow */
};

extern const char *const gputop_csv_names[GPUTOP_CSV_COLUMN_COUNT];

/* A counter whose name is that of another column gets this in front. */
#define GPUTOP_CSV_COUNTER_PREFIX "counters."

/* Would a spreadsheet run this text? It then gets an apostrophe in front, as does such text. */
bool gputop_csv_needs_guard(const char *text);

/* Do two headings name the same column? Case, spaces, underscores and hyphens do not count. */
bool gputop_csv_same_name(const char *a, const char *b);
