#include "capture/run.h"

#include "capture/json.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

#define MAX_PROPERTIES 1024

struct span_row {
	int32_t id; /* always 1, so that each write replaces the last */
	int64_t start_ns;
	int64_t end_ns;
};

struct notice_row {
	uint32_t id;
	struct gputop_notice notice;
};

static bool
load_span(struct gputop_loading *loading, const void *data)
{
	const struct span_row *row = data;

	loading->session->start_ns = row->start_ns;
	loading->session->end_ns = row->end_ns;
	return true;
}

static bool
load_property(struct gputop_loading *loading, const void *data)
{
	const struct gputop_property *property = data;

	gputop_session_set(loading->session, property->key, property->value);
	return true;
}

static bool
load_notice(struct gputop_loading *loading, const void *data)
{
	const struct notice_row *row = data;

	gputop_session_notice(loading->session, row->notice.topic, "%s", row->notice.text);
	return true;
}

static const struct gputop_stored_column span_columns[] = {
	GPUTOP_COLUMN("id", struct span_row, id),
	GPUTOP_COLUMN("start_ns", struct span_row, start_ns, GPUTOP_AS_TIME),
	GPUTOP_COLUMN("end_ns", struct span_row, end_ns, GPUTOP_AS_TIME),
};

static const struct gputop_stored_table span_table = {
	GPUTOP_TABLE("run", struct span_row, span_columns),
	.key_columns = 1,
	.max_rows = 1,
	.load = load_span,
};

static const struct gputop_stored_column property_columns[] = {
	GPUTOP_COLUMN("key", struct gputop_property, key),
	GPUTOP_COLUMN("value", struct gputop_property, value),
};

static const struct gputop_stored_table property_table = {
	GPUTOP_TABLE("properties", struct gputop_property, property_columns),
	.key_columns = 1,
	.max_rows = MAX_PROPERTIES,
	.load = load_property,
};

static const struct gputop_stored_column notice_columns[] = {
	GPUTOP_COLUMN("id", struct notice_row, id),
	GPUTOP_COLUMN("topic", struct notice_row, notice.topic,
		      GPUTOP_AS_BELOW(GPUTOP_TOPIC_COUNT)),
	GPUTOP_COLUMN("text", struct notice_row, notice.text),
};

static const struct gputop_stored_table notice_table = {
	GPUTOP_TABLE("notices", struct notice_row, notice_columns),
	.key_columns = 1,
	.max_rows = GPUTOP_MAX_NOTICES,
	.load = load_notice,
};

static void
write_run(struct gputop_writing *writing)
{
	const struct gputop_session *session = writing->session;
	bool is_late = writing->from_ns > session->start_ns;

	gputop_batch_add(writing->batch, &span_table,
			 &(struct span_row){ 1, is_late ? writing->from_ns : session->start_ns,
					     session->end_ns });
	if (!session->changed && !writing->everything)
		return;
	for (size_t i = 0; i < session->run.count; i++) {
		/* It counts from the run's own start. */
		if (!is_late || strcmp(session->run.items[i].key, GPUTOP_RUN_WARMUP_NS) != 0)
			gputop_batch_add(writing->batch, &property_table, &session->run.items[i]);
	}
	for (uint32_t i = 0; i < session->notice_count; i++)
		gputop_batch_add(writing->batch, &notice_table,
				 &(struct notice_row){ i, session->notices[i] });
}

void
gputop_write_cut_short(struct gputop_batch *batch, const char *reason)
{
	char *text = gputop_format("This capture ends before its run did: %s.", reason);
	/* The last id, which replaces a notice only where the table is full. */
	struct notice_row row = { GPUTOP_MAX_NOTICES - 1,
				  { .topic = GPUTOP_TOPIC_RUN, .text = text } };

	gputop_batch_add(batch, &notice_table, &row);
	free(text);
}

static void
add_json(json_t *report, const struct gputop_summary *summary)
{
	const struct gputop_session *session = summary->session;
	struct gputop_range range = summary->range;
	int64_t from_ns = range.begin_ns > session->start_ns ? range.begin_ns : session->start_ns;
	int64_t to_ns = range.end_ns < session->end_ns ? range.end_ns : session->end_ns;

	json_object_set_new(report, "run", gputop_json_properties(&session->run));
	json_object_set_new(report, "from_s", gputop_json_time(session, from_ns));
	json_object_set_new(report, "to_s", gputop_json_time(session, to_ns));
	json_object_set_new(report, "notices", gputop_json_notices(session));
}

const struct gputop_section gputop_run_section = {
	.tables = (const struct gputop_stored_table *const[]){ &span_table, &property_table,
							       &notice_table, NULL },
	.write = write_run,
	.add_json = add_json,
};
