#include "capture/csv.h"

#include "capture/store/schema.h"
#include "util/memory.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#define MEMBER(member, unknown, ...)                                                               \
	{                                                                                          \
#member, GPUTOP_CSV_MEMBER, unknown,                                               \
			GPUTOP_COLUMN(#member, struct gputop_frame, member, __VA_ARGS__)           \
	}
#define ALWAYS_KNOWN (-1)

static const struct gputop_csv_column places[] = {
	{ "pid", GPUTOP_CSV_PID },
	{ "context", GPUTOP_CSV_CONTEXT },
	{ "drawable", GPUTOP_CSV_DRAWABLE },
	{ GPUTOP_CSV_FRAME_NAME, GPUTOP_CSV_FRAME },
	{ GPUTOP_CSV_END_NAME, GPUTOP_CSV_END },
};

static const struct gputop_csv_column others[] = {
	{ "gpu_begin_s", GPUTOP_CSV_GPU_BEGIN },
	MEMBER(width, 0, .max = UINT16_MAX),
	MEMBER(height, 0, .max = UINT16_MAX),
	MEMBER(swap_interval, GPUTOP_SWAP_INTERVAL_UNKNOWN, .min = -INT8_MAX, .max = INT8_MAX),
	MEMBER(experiments, ALWAYS_KNOWN, GPUTOP_AS_BELOW(GPUTOP_EXPERIMENT_COMBINATIONS)),
	MEMBER(tid, 0, .max = UINT32_MAX),
	MEMBER(process_cores, 0),
	MEMBER(busiest_thread_cores, 0),
	{ "command", GPUTOP_CSV_INFO, GPUTOP_INFO_COMMAND },
	{ "api", GPUTOP_CSV_INFO, GPUTOP_INFO_API },
	{ "renderer", GPUTOP_CSV_INFO, GPUTOP_INFO_RENDERER },
	MEMBER(ready_share, 0, .since = 2),
	MEMBER(other_thread_cores, 0, .since = 2),
};

static void
add_column(struct gputop_csv_columns *columns, enum gputop_csv_kind kind, int which,
	   const char *name, const char *suffix)
{
	struct gputop_csv_column *column = GPUTOP_APPEND(columns->items, columns->count);

	*column = (struct gputop_csv_column){ .kind = kind, .which = which };
	snprintf(column->name, sizeof(column->name), "%s%s", name, suffix);
}

struct gputop_csv_columns
gputop_csv_list_columns(void)
{
	struct gputop_csv_columns columns = { 0 };

	for (size_t i = 0; i < GPUTOP_COUNT(places); i++)
		*GPUTOP_APPEND(columns.items, columns.count) = places[i];
	for (int version = 1; version <= GPUTOP_FORMAT_VERSION; version++) {
		for (int i = 0; i < GPUTOP_METRIC_COUNT; i++) {
			if (gputop_metrics[i].since == version)
				add_column(&columns, GPUTOP_CSV_FIGURE, i, gputop_metrics[i].key,
					   "");
		}
		for (int i = 0; i < GPUTOP_CALL_CLASS_COUNT; i++) {
			if ((i <= GPUTOP_CALL_SYNC ? 1 : 2) == version)
				add_column(&columns, GPUTOP_CSV_CALLS, i,
					   gputop_call_class_names[i], "_ms");
		}
		for (size_t i = 0; i < GPUTOP_COUNT(others); i++) {
			if ((others[i].member.since ? others[i].member.since : 1) == version)
				*GPUTOP_APPEND(columns.items, columns.count) = others[i];
		}
	}
	return columns;
}

bool
gputop_csv_needs_guard(const char *text)
{
	text += strspn(text, "' ");
	return *text && strchr("=+-@", *text);
}

bool
gputop_csv_same_name(const char *a, const char *b)
{
	static const char ignored[] = " \t_-";

	for (;; a++, b++) {
		a += strspn(a, ignored);
		b += strspn(b, ignored);
		/* Not tolower(), which a Turkish locale changes. */
		if (*a != *b && !(isascii(*a) && isalpha(*a) && (*a ^ *b) == ('a' ^ 'A')))
			return false;
		if (!*a)
			return true;
	}
}
