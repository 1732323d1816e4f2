#include "capture/export.h"

#include "model/compare/measure.h"
#include "model/cpu/request.h"
#include "util/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const struct gputop_exporter *const exporters[] = {
	&gputop_csv_exporter,   &gputop_trace_exporter,    &gputop_folded_exporter,
	&gputop_pprof_exporter, &gputop_mangohud_exporter, &gputop_shaders_exporter,
};

struct fresh_frame {
	int64_t end_ns;
	const struct gputop_stream *stream;
	size_t index;
};

struct pass {
	const struct gputop_exporter *exporter;
	struct gputop_export *export;
	struct gputop_series fresh;
	bool begun;
};

const struct gputop_exporter *
gputop_exporter_find(const char *name)
{
	for (size_t i = 0; i < GPUTOP_COUNT(exporters); i++) {
		if (strcmp(exporters[i]->name, name) == 0)
			return exporters[i];
	}
	return NULL;
}

static int
compare_frames(const void *left, const void *right)
{
	const struct fresh_frame *a = left, *b = right;

	if (a->end_ns != b->end_ns)
		return a->end_ns < b->end_ns ? -1 : 1;
	if (a->stream != b->stream)
		return a->stream->id < b->stream->id ? -1 : 1;
	return (a->index > b->index) - (a->index < b->index);
}

static bool
wants_stream(const struct gputop_export *export, const struct gputop_stream *stream)
{
	return export->stream_id ? stream->id == export->stream_id
				 : gputop_process_matches(stream->context, export->process);
}

static void
export_frames(struct pass *pass, const struct gputop_session *session)
{
	const struct fresh_frame *fresh;
	size_t stream_count = 0;

	pass->fresh.count = 0;
	for (const struct gputop_stream *stream = NULL;
	     (stream = gputop_session_next_stream(session, stream));) {
		if (stream->frames.fresh == stream->frames.count ||
		    !wants_stream(pass->export, stream))
			continue;
		stream_count++;
		for (size_t i = stream->frames.fresh; i < stream->frames.count; i++) {
			int64_t end_ns = gputop_stream_frame(stream, i)->end_ns;

			if (gputop_range_holds(session->range, end_ns))
				*(struct fresh_frame *)gputop_series_append(&pass->fresh) =
					(struct fresh_frame){ end_ns, stream, i };
		}
	}
	if (stream_count > 1 && pass->fresh.count)
		qsort(pass->fresh.items, pass->fresh.count, sizeof(*fresh), compare_frames);
	GPUTOP_SERIES_EACH(fresh, &pass->fresh) {
		pass->exporter->frame(pass->export, fresh->stream, fresh->index);
		pass->export->frames++;
	}
}

static void
consume(const struct gputop_session *session, void *data)
{
	struct pass *pass = data;

	if (!pass->begun && pass->exporter->begin)
		pass->exporter->begin(pass->export);
	pass->begun = true;
	if (pass->exporter->frame)
		export_frames(pass, session);
	if (pass->exporter->commit)
		pass->exporter->commit(pass->export);
}

/* Loading a file numbers its streams the same way each time. */
static int
choose_stream(struct gputop_export *export, struct gputop_session *session,
	      const struct gputop_load_options *options, struct gputop_error *error)
{
	struct gputop_session *first = gputop_session_new(&gputop_retain_totals);
	const struct gputop_stream_summary *best = NULL;
	struct gputop_summary *summary = NULL;
	size_t candidates = 0;
	int result = gputop_load_summary(first, export->path, options, &summary, error);

	if (result == 0)
		best = gputop_busiest_stream(summary, export->process);
	for (size_t i = 0; best && i < summary->stream_count; i++)
		candidates += gputop_stream_is_measured(&summary->streams[i], export->process);
	if (best)
		export->stream_id = best->stream->id;
	else if (result == 0)
		result = gputop_fail(error, -ENODATA, "%s has no frames to export", export->path);
	if (best && candidates > 1)
		gputop_session_notice(
			session, GPUTOP_TOPIC_RUN,
			"This format holds one context, so of %zu it has the busiest, which is "
			"%s's. --process picks another program.",
			candidates,
			gputop_context_info(best->stream->context, GPUTOP_INFO_COMMAND, "?"));
	gputop_summary_free(summary);
	gputop_session_free(first);
	return result;
}

int
gputop_export(const struct gputop_exporter *exporter, struct gputop_export *export,
	      struct gputop_session *session, const struct gputop_load_options *options,
	      struct gputop_error *error)
{
	struct pass pass = { exporter, export, GPUTOP_SERIES_OF(struct fresh_frame) };
	int result = exporter->one_stream ? choose_stream(export, session, options, error) : 0;

	export->session = session;
	export->state = gputop_alloc(1, exporter->state_size);
	gputop_session_add_consumer(session, (struct gputop_consumer){ consume, &pass });
	if (result == 0)
		result = gputop_load(session, export->path, options, error);
	if (result == 0 && exporter->end)
		result = exporter->end(export, error);
	gputop_session_remove_consumer(session, &pass);
	if (exporter->release)
		exporter->release(export->state);
	free(export->state);
	gputop_series_free(&pass.fresh, NULL);
	return result;
}

bool
gputop_thread_in_process(const struct gputop_session *session, uint32_t thread, const char *process)
{
	const struct gputop_cpu *cpu = session->cpu;
	int32_t pid = cpu->threads[thread].pid;
	char *end;

	if (!process || (strtol(process, &end, 10) == pid && !*end))
		return true;
	/* A process goes by the name of its first thread. */
	for (uint32_t i = 0; i < cpu->thread_count; i++) {
		if (cpu->threads[i].tid == pid && strcmp(cpu->threads[i].name, process) == 0)
			return true;
	}
	return false;
}

int
gputop_export_cpu_summary(const struct gputop_export *export, struct gputop_cpu_summary **summary,
			  struct gputop_error *error)
{
	*summary = gputop_cpu_summarize(export->session->cpu, NULL);
	if (!*summary)
		return gputop_fail(error, -ENODATA, "%s has no CPU samples: record with --cpu",
				   export->path);

	const struct gputop_cpu_profile *samples =
		gputop_cpu_chosen_profile(*summary, export->slow_frames);
	for (size_t i = 0; i < samples->count; i++) {
		if (gputop_thread_in_process(export->session, samples->weights[i].thread,
					     export->process))
			return 0;
	}
	gputop_cpu_summary_free(*summary);
	return gputop_fail(error, -ENODATA, "%s has no CPU samples%s in that range or process",
			   export->path, export->slow_frames ? " of slow frames" : "");
}
