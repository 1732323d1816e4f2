/* gputop's own CSV, which it both exports and imports. */
#pragma once

#include "capture/table.h"

enum gputop_csv_kind {
	/* Each of these is one column. */
	GPUTOP_CSV_PID,
	GPUTOP_CSV_CONTEXT,
	GPUTOP_CSV_DRAWABLE,
	GPUTOP_CSV_FRAME,
	GPUTOP_CSV_END,
	GPUTOP_CSV_GPU_BEGIN,
	/* `which` tells the columns of these apart. */
	GPUTOP_CSV_FIGURE, /* enum gputop_metric */
	GPUTOP_CSV_CALLS,  /* enum gputop_call_class */
	GPUTOP_CSV_INFO,   /* enum gputop_info */
	/* Any other member of a frame. For an integer, `which` is the value that means unknown. */
	GPUTOP_CSV_MEMBER,
};

struct gputop_csv_column {
	char name[40];
	enum gputop_csv_kind kind;
	int which;
	struct gputop_stored_column member;
};

/* In the file's order, where a release adds its own after the earlier ones. Counters follow. */
struct gputop_csv_columns {
	struct gputop_csv_column *items; /* to be freed */
	size_t count;
};

struct gputop_csv_columns gputop_csv_list_columns(void);

#define GPUTOP_CSV_FRAME_NAME "frame"
#define GPUTOP_CSV_END_NAME "time_s"
/* A counter whose name is that of another column gets this in front. */
#define GPUTOP_CSV_COUNTER_PREFIX "counters."

/* Would a spreadsheet run this text? It then gets an apostrophe in front, as does such text. */
bool gputop_csv_needs_guard(const char *text);

/* Do two headings name the same column? Case, spaces, underscores and hyphens do not count. */
bool gputop_csv_same_name(const char *a, const char *b);
