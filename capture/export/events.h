/* Writes events of the Trace Event Format, which Perfetto, Chrome's DevTools and speedscope read.
 */
#pragma once

#include "util/index.h"

#include <stdbool.h>
#include <stdio.h>

/* Above any id that Linux gives out: for tracks that are no thread, and for devices. */
#define GPUTOP_FIRST_MADE_UP_ID INT64_C(10000000)

/* A row of the timeline. A tid of 0 stands for the whole process. */
struct gputop_track {
	int64_t pid, tid;
};

struct gputop_events {
	FILE *out;
	int64_t start_ns;
	struct gputop_index seen; /* tracks */
	bool is_open;             /* an event takes arguments until the next begins */
	bool has_arguments;
};

void gputop_events_begin(struct gputop_events *events, FILE *out, int64_t start_ns);
void gputop_events_end(struct gputop_events *events);
void gputop_events_free(struct gputop_events *events);

/* True once for each track: the time to name it. */
bool gputop_events_is_new(struct gputop_events *events, struct gputop_track track);
void gputop_events_name(struct gputop_events *events, struct gputop_track track, const char *name);

/* The slices of a track have to nest. */
void gputop_events_slice(struct gputop_events *events, struct gputop_track track, int64_t begin_ns,
			 int64_t duration_ns, const char *category, const char *name);
void gputop_events_instant(struct gputop_events *events, struct gputop_track track, int64_t time_ns,
			   const char *category, const char *name);

/* `id`, unless 0, tells apart a process's counters of one name. An unknown value is left out. */
void gputop_events_counter(struct gputop_events *events, int64_t pid, int64_t time_ns,
			   const char *name, uint32_t id, double value);

/* Each adds an argument to the last event, unless it is unknown. `key` needs no escaping. */
void gputop_events_add_number(struct gputop_events *events, const char *key, double value);
void gputop_events_add_integer(struct gputop_events *events, const char *key, int64_t value);
void gputop_events_add_text(struct gputop_events *events, const char *key, const char *text);
