#include "web/snapshot.h"

#include "model/cpu/tree.h"
#include "model/viewing.h"
#include "util/memory.h"
#include "web/api/api.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#define MAX_BYTES (4U << 20)
#define PACKING_LEVEL 3 /* the best of zlib's fast ones */
#define MAX_LEVELS 7
#define SHORTEST_RANGE_NS (100 * GPUTOP_NS_PER_MS)
#define TIMELINE_WIDTH 3072
/* Of each stream's worst hitches, so many get their breakdown, and so many a close-up. */
#define SAVED_HITCHES 100U
#define CLOSE_UPS 12U

struct snapshot {
	const struct gputop_web_run *run;
	int64_t deadline_ns;
	json_t *entries;
	size_t bytes;
};

static char *
to_base64(const unsigned char *bytes, size_t size)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	char *text = gputop_alloc(size / 3 + 2, 4), *out = text;
	unsigned bits = 0, count = 0;

	for (size_t i = 0; i < size; i++) {
		bits = (bits & 0xff) << 8 | bytes[i];
		for (count += 8; count >= 6; count -= 6)
			*out++ = digits[bits >> (count - 6) & 63];
	}
	if (count)
		*out = digits[bits << (6 - count) & 63];
	return text;
}

/* Returns unpadded base64 of zlib's format. */
static char *
pack(const char *text)
{
	uLongf size = compressBound(strlen(text));
	unsigned char *bytes = gputop_alloc(size, 1);
	char *packed;

	if (compress2(bytes, &size, (const unsigned char *)text, strlen(text), PACKING_LEVEL) !=
	    Z_OK)
		size = 0;
	packed = to_base64(bytes, size);
	free(bytes);
	return packed;
}

/* `match` holds the parameters that a request must have to get this answer, and is taken over. */
static void
save(struct snapshot *snapshot, const char *route, const struct gputop_query *query, json_t *match)
{
	struct gputop_error error;
	char *text, *packed;
	json_t *entry;

	if (gputop_api_answer(gputop_api_find(route), snapshot->run, 1, query, &text, &error) < 0) {
		json_decref(match);
		return;
	}
	packed = pack(text);
	snapshot->bytes += strlen(packed);
	entry = json_pack("{ss so ss}", "route", route, "match", match, "data", packed);
	if (!gputop_query_is_whole(query))
		json_object_set_new(entry, "range",
				    json_pack("[ff]", (double)query->from_ns / 1e9,
					      (double)query->to_ns / 1e9));
	json_array_append_new(snapshot->entries, entry);
	free(packed);
	free(text);
}

static void
save_trees(struct snapshot *snapshot, struct gputop_query query, int groupings, bool slow)
{
	query.slow = slow;
	for (query.grouping = 0; query.grouping < groupings; query.grouping++) {
		for (query.top_down = 0; query.top_down <= 1; query.top_down++)
			save(snapshot, "tree", &query,
			     json_pack("{ss si si}", "by",
				       gputop_cpu_grouping_names[query.grouping], "top_down",
				       (int)query.top_down, "slow", slow));
	}
}

static void
save_views(struct snapshot *snapshot, struct gputop_query query)
{
	bool whole = gputop_query_is_whole(&query);

	query.width = TIMELINE_WIDTH;
	save(snapshot, "summary", &query, json_object());
	save(snapshot, "timeline", &query, json_object());
	if (!whole && !gputop_cpu_has_data(snapshot->run->session->cpu))
		return;
	save_trees(snapshot, query, whole ? GPUTOP_CPU_GROUPING_COUNT : 1, false);
	if (whole)
		save_trees(snapshot, query, GPUTOP_CPU_GROUPING_COUNT, true);
}

static bool
has_room(const struct snapshot *snapshot, size_t more_bytes)
{
	return snapshot->bytes + more_bytes < MAX_BYTES && gputop_now_ns() < snapshot->deadline_ns;
}

static void
save_range(struct snapshot *snapshot, int64_t begin_ns, int64_t end_ns)
{
	struct gputop_query query = gputop_query_defaults();

	query.from_ns = begin_ns - snapshot->run->session->start_ns;
	query.to_ns = end_ns - snapshot->run->session->start_ns;
	save_views(snapshot, query);
}

static void
save_frame(struct snapshot *snapshot, const struct gputop_stream *stream, int64_t number)
{
	struct gputop_query query = gputop_query_defaults();

	query.stream = stream->id;
	query.frame = number;
	save(snapshot, "frame", &query,
	     json_pack("{sI sI}", "stream", (json_int_t)query.stream, "frame", (json_int_t)number));
}

/* Besides hitches: a frame with timed draws, each pattern's example, and the shaders' source. */
static void
save_details(struct snapshot *snapshot, const struct gputop_stream_summary *summary)
{
	const struct gputop_frame *timed = gputop_stream_timed_frame(summary->stream);
	struct gputop_query query = gputop_query_defaults();

	if (timed)
		save_frame(snapshot, summary->stream, timed->number);
	for (size_t i = 0; i < summary->pattern_count; i++)
		save_frame(snapshot, summary->stream,
			   summary->hitches[summary->patterns[i].example].frame);
	for (size_t i = 0; i < summary->shader_count && has_room(snapshot, MAX_BYTES / 4); i++) {
		snprintf(query.name, sizeof(query.name), "%016" PRIx64,
			 summary->stream->context->shaders[summary->shaders[i].shader].hash);
		save(snapshot, "shader", &query, json_pack("{ss}", "name", query.name));
	}
}

static void
save_hitches(struct snapshot *snapshot, const struct gputop_stream_summary *summary)
{
	for (size_t i = 0; i < summary->hitch_count && i < SAVED_HITCHES; i++) {
		const struct gputop_hitch *hitch = &summary->hitches[i];

		if (!has_room(snapshot, 0))
			return;
		save_frame(snapshot, summary->stream, hitch->frame);
		/* The page zooms to a hitch with as much again on each side. */
		if (i < CLOSE_UPS && has_room(snapshot, MAX_BYTES / 2))
			save_range(snapshot, hitch->begin_ns - hitch->duration_ns,
				   hitch->begin_ns + 2 * hitch->duration_ns);
	}
}

static void
save_levels(struct snapshot *snapshot, struct gputop_range whole)
{
	size_t level_bytes = 0;

	for (int level = 1; level <= MAX_LEVELS && has_room(snapshot, level_bytes * 2); level++) {
		int64_t steps = INT64_C(2) << level;
		int64_t step_ns = (whole.end_ns - whole.begin_ns) / steps + 1;
		size_t before = snapshot->bytes;

		if (2 * step_ns < SHORTEST_RANGE_NS)
			return;
		for (int64_t i = 0; i + 1 < steps && has_room(snapshot, 0); i++)
			save_range(snapshot, whole.begin_ns + i * step_ns,
				   whole.begin_ns + (i + 2) * step_ns);
		level_bytes = snapshot->bytes - before;
	}
}

char *
gputop_web_snapshot(const struct gputop_web_run *run, int64_t deadline_ns)
{
	struct snapshot snapshot = { run, deadline_ns, json_array() };
	struct gputop_query query = gputop_query_defaults();
	struct gputop_summary *summary = gputop_summarize_run(run->session);

	save(&snapshot, "session", &query, json_object());
	save(&snapshot, "log", &query, json_object());
	save_views(&snapshot, query);
	for (size_t i = 0; i < summary->stream_count; i++) {
		save_hitches(&snapshot, &summary->streams[i]);
		save_details(&snapshot, &summary->streams[i]);
	}
	gputop_summary_free(summary);
	save_levels(&snapshot, gputop_query_range(&query, run->session));
	return gputop_api_dump(snapshot.entries);
}
