#include "web/api/query.h"

#include "model/cpu/tree.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MAX_SECONDS 1000000000
#define DEFAULT_WIDTH 1000

const char *const gputop_tracks_names[GPUTOP_TRACKS_COUNT] = {
	"frames",   "metrics", "passes",          "calls",  "threads",
	"counters", "devices", "device_counters", "memory",
};

enum kind {
	INTEGER,
	SECONDS,
	CHOICE,
	CHOICES
};

struct parameter {
	const char *name;
	size_t offset;
	enum kind kind;
	int64_t min, max;
	const char *const *choices; /* `max` of them */
};

#define AT(field) offsetof(struct gputop_query, field)

static const struct parameter parameters[] = {
	{ "run", AT(run), INTEGER, 0, 1 },
	{ "from", AT(from_ns), SECONDS, -MAX_SECONDS, MAX_SECONDS },
	{ "to", AT(to_ns), SECONDS, -MAX_SECONDS, MAX_SECONDS },
	{ "last", AT(last_ns), SECONDS, 0, MAX_SECONDS },
	{ "stream", AT(stream), INTEGER, 1, UINT32_MAX },
	{ "frame", AT(frame), INTEGER, 0, INT64_MAX - 1 },
	{ "device", AT(device), INTEGER, 1, UINT32_MAX },
	{ "width", AT(width), INTEGER, 1, GPUTOP_MAX_TIMELINE_WIDTH },
	{ "tracks", AT(tracks), CHOICES, 0, GPUTOP_TRACKS_COUNT, gputop_tracks_names },
	{ "by", AT(grouping), CHOICE, 0, GPUTOP_CPU_GROUPING_COUNT, gputop_cpu_grouping_names },
	{ "top_down", AT(top_down), INTEGER, 0, 1 },
	{ "slow", AT(slow), INTEGER, 0, 1 },
};

struct gputop_query
gputop_query_defaults(void)
{
	struct gputop_query query = {
		.from_ns = GPUTOP_UNKNOWN,
		.to_ns = GPUTOP_UNKNOWN,
		.last_ns = GPUTOP_UNKNOWN,
		.stream = GPUTOP_UNKNOWN,
		.frame = GPUTOP_UNKNOWN,
		.device = GPUTOP_UNKNOWN,
		.width = DEFAULT_WIDTH,
		.tracks = (1 << GPUTOP_TRACKS_COUNT) - 1,
	};

	for (size_t i = 0; i < GPUTOP_EXPERIMENT_COUNT; i++)
		query.experiments[i] = GPUTOP_UNKNOWN;
	return query;
}

static int64_t
find_choice(const struct parameter *parameter, const char *text, size_t length)
{
	for (int64_t i = 0; i < parameter->max; i++) {
		if (strlen(parameter->choices[i]) == length &&
		    memcmp(parameter->choices[i], text, length) == 0)
			return i;
	}
	return GPUTOP_UNKNOWN;
}

static int64_t
parse_choices(const struct parameter *parameter, const char *text)
{
	int64_t bits = 0;

	while (*text) {
		size_t length = strcspn(text, ",");
		int64_t choice = find_choice(parameter, text, length);

		if (choice == GPUTOP_UNKNOWN)
			return GPUTOP_UNKNOWN;
		bits |= INT64_C(1) << choice;
		text += length + (text[length] == ',');
	}
	return bits;
}

static int64_t
parse_integer(const struct parameter *parameter, const char *text)
{
	char *end;
	int64_t value = strtoll(text, &end, 10);

	return end == text || *end || value < parameter->min || value > parameter->max
		       ? GPUTOP_UNKNOWN
		       : value;
}

static int64_t
parse_seconds(const struct parameter *parameter, const char *text)
{
	char *end;
	double value = strtod(text, &end);
	bool within = value >= (double)parameter->min && value <= (double)parameter->max;

	return end == text || *end || !within ? GPUTOP_UNKNOWN : llround(value * 1e9);
}

static int
parse(const struct parameter *parameter, const char *text, int64_t *value,
      struct gputop_error *error)
{
	switch (parameter->kind) {
	case INTEGER:
		*value = parse_integer(parameter, text);
		break;
	case SECONDS:
		*value = parse_seconds(parameter, text);
		break;
	case CHOICE:
		*value = find_choice(parameter, text, strlen(text));
		break;
	case CHOICES:
		*value = parse_choices(parameter, text);
		break;
	}
	if (*value != GPUTOP_UNKNOWN)
		return 0;
	if (parameter->choices)
		return gputop_fail(error, -EINVAL, "%s takes names such as %s and %s",
				   parameter->name, parameter->choices[0], parameter->choices[1]);
	return gputop_fail(error, -EINVAL, "%s takes a %snumber from %" PRId64 " to %" PRId64,
			   parameter->name, parameter->kind == INTEGER ? "whole " : "",
			   parameter->min, parameter->max);
}

static int
set_text(char *text, const char *name, const char *value, struct gputop_error *error)
{
	if (strlen(value) >= GPUTOP_QUERY_NAME_BYTES)
		return gputop_fail(error, -EINVAL, "that %s is too long", name);
	memcpy(text, value, strlen(value) + 1);
	return 0;
}

static int
apply(struct gputop_query *query, const char *name, const char *value, struct gputop_error *error)
{
	if (strcmp(name, "set") == 0) {
		query->has_set = true;
		return set_text(query->set, name, value, error);
	}
	if (strcmp(name, "counter") == 0)
		return set_text(query->counter, name, value, error);
	if (strcmp(name, "name") == 0)
		return set_text(query->name, name, value, error);
	for (size_t i = 0; i < GPUTOP_COUNT(parameters); i++) {
		if (strcmp(name, parameters[i].name) == 0)
			return parse(&parameters[i], value,
				     (int64_t *)((char *)query + parameters[i].offset), error);
	}
	for (size_t i = 0; i < GPUTOP_EXPERIMENT_COUNT; i++) {
		if (strcmp(name, gputop_experiments[i].key) == 0)
			return parse(&(struct parameter){ name, 0, INTEGER, 0, 1 }, value,
				     &query->experiments[i], error);
	}
	return gputop_fail(error, -EINVAL, "there is no parameter '%.40s'", name);
}

int
gputop_query_set(struct gputop_query *query, const char *name, const char *value,
		 struct gputop_error *error)
{
	int result = apply(query, name, value ? value : "", error);
	bool has_from = query->from_ns != GPUTOP_UNKNOWN, has_to = query->to_ns != GPUTOP_UNKNOWN;

	if (result < 0)
		return result;
	if (query->last_ns != GPUTOP_UNKNOWN && (has_from || has_to))
		return gputop_fail(error, -EINVAL, "last cannot go with from or to");
	if (has_from && has_to && query->from_ns >= query->to_ns)
		return gputop_fail(error, -EINVAL, "from must be less than to");
	return 0;
}

bool
gputop_query_is_whole(const struct gputop_query *query)
{
	return query->from_ns == GPUTOP_UNKNOWN && query->to_ns == GPUTOP_UNKNOWN &&
	       query->last_ns == GPUTOP_UNKNOWN;
}

struct gputop_range
gputop_query_range(const struct gputop_query *query, const struct gputop_session *session)
{
	struct gputop_range range = session->range;

	if (range.begin_ns < session->start_ns)
		range.begin_ns = session->start_ns;
	if (range.end_ns > session->end_ns)
		range.end_ns = gputop_add_known(session->end_ns, 1);

	if (query->from_ns != GPUTOP_UNKNOWN)
		range.begin_ns = gputop_add_known(session->start_ns, query->from_ns);
	if (query->to_ns != GPUTOP_UNKNOWN)
		range.end_ns = gputop_add_known(session->start_ns, query->to_ns);
	if (query->last_ns != GPUTOP_UNKNOWN && range.end_ns - range.begin_ns > query->last_ns)
		range.begin_ns = range.end_ns - query->last_ns;
	if (range.end_ns <= range.begin_ns && query->from_ns != GPUTOP_UNKNOWN)
		range.end_ns = gputop_add_known(range.begin_ns, 1);
	if (range.end_ns <= range.begin_ns)
		range.begin_ns = range.end_ns - 1;
	return range;
}

struct gputop_summary *
gputop_query_summarize(const struct gputop_query *query, const struct gputop_session *session)
{
	return gputop_query_is_whole(query)
		       ? gputop_summarize_run(session)
		       : gputop_summarize_range(session, gputop_query_range(query, session));
}

int
gputop_query_stream(const struct gputop_query *query, const struct gputop_session *session,
		    struct gputop_stream **stream, struct gputop_error *error)
{
	if (query->stream == GPUTOP_UNKNOWN)
		return gputop_fail(error, -EINVAL, "this needs stream; /api/session lists them");
	*stream = gputop_session_find_stream(session, (uint32_t)query->stream);
	if (!*stream)
		return gputop_fail(error, -ENOENT, "there is no stream %" PRId64, query->stream);
	return 0;
}
