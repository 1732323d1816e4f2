/* Loads a capture's tables into a session. */
#include "capture/section.h"
#include "capture/source.h"
#include "capture/store/merge.h"
#include "capture/store/states.h"
#include "util/memory.h"

#include <stdlib.h>

struct loader {
	struct gputop_source *source;
	struct gputop_reader reader;
	void **states;
	struct gputop_cursor *cursors; /* of the timed tables */
	size_t cursor_count;
};

static struct gputop_loading
loading_for(const struct loader *loader, size_t section)
{
	return (struct gputop_loading){ loader->source->session, loader->states[section] };
}

static int
load_untimed(struct loader *loader, struct gputop_error *error)
{
	int result = 0;

	for (size_t i = 0; gputop_sections[i]; i++) {
		const struct gputop_stored_table *const *table = gputop_sections[i]->tables;

		for (; result == 0 && table && *table; table++) {
			if (!(*table)->timed && (*table)->load)
				result = gputop_reader_load(&loader->reader, *table,
							    loading_for(loader, i), error);
		}
	}
	return result;
}

static int
open_timed(struct loader *loader, struct gputop_error *error)
{
	int result = 0;

	for (size_t i = 0; result == 0 && gputop_sections[i]; i++) {
		const struct gputop_stored_table *const *table = gputop_sections[i]->tables;

		for (; result == 0 && table && *table; table++) {
			if ((*table)->timed)
				result = gputop_cursor_open(
					GPUTOP_APPEND(loader->cursors, loader->cursor_count),
					&loader->reader, *table, loading_for(loader, i), error);
		}
	}
	return result;
}

static int
load_timed(struct loader *loader, struct gputop_error *error)
{
	struct gputop_session *session = loader->source->session;
	struct gputop_merge *merge = gputop_merge_new(loader->cursors, loader->cursor_count);
	int64_t end_ns = session->end_ns;
	int result;

	for (session->end_ns = session->start_ns;;) {
		struct gputop_merged *merged = gputop_merge_next(merge);

		if ((result = merged->failure)) {
			*error = merged->error;
			break;
		}
		if (merged->last_ns > session->end_ns && merged->last_ns <= GPUTOP_MAX_TIME_NS)
			session->end_ns = merged->last_ns;
		result = gputop_reader_load_rows(loader->cursors, &merged->rows, error);
		if (result < 0 || merged->is_last)
			break;
		gputop_source_commit(loader->source, (double)(session->end_ns - session->start_ns) /
							     (double)(end_ns - session->start_ns));
	}
	gputop_merge_free(merge);
	if (end_ns > session->end_ns)
		session->end_ns = end_ns;
	return result;
}

static void
explain_condition(struct gputop_session *session, enum gputop_condition condition)
{
	static const char *const notices[] = {
		[GPUTOP_CAPTURE_EDITED] = "Another program changed this capture after it was "
					  "recorded, so its checksum no longer vouches for it.",
		[GPUTOP_CAPTURE_OPEN] =
			"This capture was not closed: its recorder is still "
			"running, was killed, or found the disk full. It holds what "
			"was written until then.",
		[GPUTOP_CAPTURE_ORPHANED] =
			"This capture was not closed: its recorder found the disk full, or was "
			"killed and its -wal file is missing. It holds what was written until "
			"shortly before then.",
	};

	if (notices[condition])
		gputop_session_notice(session, GPUTOP_TOPIC_RUN, "%s", notices[condition]);
}

static void
finish(struct loader *loader)
{
	struct gputop_source *source = loader->source;

	for (size_t i = 0; gputop_sections[i]; i++) {
		struct gputop_loading loading = loading_for(loader, i);

		if (gputop_sections[i]->loaded)
			gputop_sections[i]->loaded(&loading);
	}
	gputop_source_commit(source, 1);
}

int
gputop_load_capture(struct gputop_source *source, struct gputop_error *error)
{
	struct loader loader = { .source = source, .states = gputop_states_new() };
	int result = gputop_reader_open(&loader.reader, source->path, source->fd, error);

	if (result == 0) {
		explain_condition(source->session, loader.reader.condition);
		result = load_untimed(&loader, error);
	}
	if (result == 0)
		result = gputop_source_set_range(source, error);
	if (result == 0)
		result = open_timed(&loader, error);
	if (result == 0)
		result = load_timed(&loader, error);
	if (result == 0)
		finish(&loader);

	for (size_t i = 0; i < loader.cursor_count; i++)
		gputop_cursor_close(&loader.cursors[i]);
	free(loader.cursors);
	gputop_states_free(loader.states);
	gputop_reader_close(&loader.reader);
	return result;
}
