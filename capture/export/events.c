/* A trace is too large to build in memory, so only its texts go through jansson. */
#include "capture/export/events.h"

#include "capture/digits.h"
#include "capture/json.h"

static void
print_text(const char *text, FILE *out)
{
	json_t *json = gputop_json_text(text);

	json_dumpf(json, out, JSON_ENCODE_ANY);
	json_decref(json);
}

static void
print_fixed(const char *before, int64_t value, unsigned decimals, FILE *out)
{
	char digits[GPUTOP_DIGITS_SIZE];

	gputop_put_fixed(digits, value, decimals);
	fputs(before, out);
	fputs(digits, out);
}

void
gputop_events_begin(struct gputop_events *events, FILE *out, int64_t start_ns)
{
	*events = (struct gputop_events){ out, start_ns };
	fputs("{\"displayTimeUnit\":\"ms\",\"traceEvents\":[\n", out);
}

static void
close_event(const struct gputop_events *events, const char *after)
{
	if (!events->is_open)
		return;
	fputs(events->has_arguments ? "}}" : "}", events->out);
	fputs(after, events->out);
}

void
gputop_events_end(struct gputop_events *events)
{
	close_event(events, "\n");
	fputs("]}\n", events->out);
}

void
gputop_events_free(struct gputop_events *events)
{
	gputop_index_free(&events->seen);
}

static void
open_event(struct gputop_events *events, char phase, struct gputop_track track, int64_t time_ns,
	   const char *category, const char *name)
{
	close_event(events, ",\n");
	fprintf(events->out, "{\"ph\":\"%c\",\"cat\":\"%s\",\"name\":", phase, category);
	print_text(name, events->out);
	print_fixed(",\"pid\":", track.pid, 0, events->out);
	print_fixed(",\"tid\":", track.tid, 0, events->out);
	print_fixed(",\"ts\":", time_ns - events->start_ns, 3, events->out);
	events->is_open = true;
	events->has_arguments = false;
}

bool
gputop_events_is_new(struct gputop_events *events, struct gputop_track track)
{
	uint32_t count = events->seen.count;

	return gputop_index_add(&events->seen, &track, sizeof(track)) == count;
}

void
gputop_events_name(struct gputop_events *events, struct gputop_track track, const char *name)
{
	open_event(events, 'M', track, events->start_ns, "__metadata",
		   track.tid ? "thread_name" : "process_name");
	gputop_events_add_text(events, "name", name);
}

void
gputop_events_slice(struct gputop_events *events, struct gputop_track track, int64_t begin_ns,
		    int64_t duration_ns, const char *category, const char *name)
{
	open_event(events, 'X', track, begin_ns, category, name);
	print_fixed(",\"dur\":", duration_ns, 3, events->out);
}

void
gputop_events_instant(struct gputop_events *events, struct gputop_track track, int64_t time_ns,
		      const char *category, const char *name)
{
	open_event(events, 'I', track, time_ns, category, name);
	fputs(",\"s\":\"t\"", events->out);
}

void
gputop_events_counter(struct gputop_events *events, int64_t pid, int64_t time_ns, const char *name,
		      uint32_t id, double value)
{
	if (!isfinite(value))
		return;
	open_event(events, 'C', (struct gputop_track){ pid, pid }, time_ns, "counter", name);
	if (id)
		print_fixed(",\"id\":", id, 0, events->out);
	gputop_events_add_number(events, "value", value);
}

static void
open_argument(struct gputop_events *events, const char *key)
{
	fputs(events->has_arguments ? ",\"" : ",\"args\":{\"", events->out);
	fputs(key, events->out);
	fputs("\":", events->out);
	events->has_arguments = true;
}

void
gputop_events_add_number(struct gputop_events *events, const char *key, double value)
{
	char digits[GPUTOP_DIGITS_SIZE];

	if (!isfinite(value))
		return;
	gputop_put_double(digits, value);
	open_argument(events, key);
	fputs(digits, events->out);
}

void
gputop_events_add_integer(struct gputop_events *events, const char *key, int64_t value)
{
	gputop_events_add_number(events, key, value == GPUTOP_UNKNOWN ? NAN : (double)value);
}

void
gputop_events_add_text(struct gputop_events *events, const char *key, const char *text)
{
	if (!text)
		return;
	open_argument(events, key);
	print_text(text, events->out);
}
