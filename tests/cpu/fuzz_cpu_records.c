/* A CPU channel's records, all the way to the summary, the trees and the lanes. */
#include "model/cpu/assembler.h"
#include "model/cpu/lanes.h"
#include "model/cpu/summary.h"
#include "model/cpu/tree.h"
#include "query/cpu/channel.h"
#include "query/cpu/resolver.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static uint32_t
add_kind(void *cpu, const char *domain, const char *name, bool is_frame)
{
	return gputop_cpu_add_task_kind(cpu, domain, name, is_frame);
}

/* Each record is a type byte, a byte for its size in words, and the rest of it. */
static void
read_records(struct gputop_cpu_reader *reader, const uint8_t *data, size_t size)
{
	while (size >= 2) {
		size_t bytes = (data[1] + 1U) * 8, given = bytes < size ? bytes : size;
		struct gputop_record *record = memcpy(gputop_alloc(bytes, 1), data, given);

		record->type = data[0];
		record->size = (uint16_t)bytes;
		gputop_cpu_reader_record(record, reader);
		free(record);
		data += given;
		size -= given;
	}
	gputop_cpu_reader_end_batch(reader, 4096);
	gputop_cpu_reader_close(reader);
}

/* Made-up paths are parsed, but never opened. */
static void
hide_paths(struct gputop_cpu_events *events)
{
	for (size_t i = 0; i < events->count; i++) {
		struct gputop_cpu_mapping *mapping = events->items[i].payload;

		if (events->items[i].type == GPUTOP_CPU_EVENT_MAP && *mapping->path == '/')
			*mapping->path = '_';
	}
}

static void
look_at(const struct gputop_session *session)
{
	struct gputop_cpu_summary *summary = gputop_cpu_summarize(session->cpu, NULL);
	struct gputop_cpu_lanes lanes =
		gputop_cpu_lanes_build(session->cpu, (struct gputop_range){ 0, 1 << 30 }, 16, 4);

	for (enum gputop_cpu_grouping i = 0; summary && i < GPUTOP_CPU_GROUPING_COUNT; i++) {
		struct gputop_cpu_tree tree =
			gputop_cpu_tree_build(session->cpu, &summary->profile,
					      (struct gputop_cpu_tree_options){ i, i % 2 });

		gputop_cpu_tree_free(&tree);
	}
	gputop_cpu_lanes_free(&lanes);
	gputop_cpu_summary_free(summary);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct gputop_cpu_reader reader;
	struct gputop_session *session = gputop_session_new(&gputop_retain_all);
	struct gputop_cpu_assembler *assembler = gputop_cpu_assembler_new(session->cpu);
	struct gputop_resolver *resolver = gputop_resolver_new(false);
	struct gputop_cpu_events events = { 0 };

	/* No process has this id. */
	reader = (struct gputop_cpu_reader){ INT32_MAX, INT32_MAX, false,
					     &events,   add_kind,  session->cpu };
	read_records(&reader, data, size);
	hide_paths(&events);
	gputop_resolver_submit(resolver, &events);
	gputop_resolver_advance(resolver, session->end_ns = gputop_now_ns());
	gputop_resolver_wait(resolver);
	gputop_cpu_assemble(assembler, &events, gputop_resolver_collect(resolver, &events));
	gputop_cpu_assembler_finish(assembler);
	gputop_session_commit(session);
	look_at(session);

	gputop_cpu_events_free(&events);
	gputop_resolver_free(resolver);
	gputop_cpu_assembler_free(assembler);
	gputop_session_free(session);
	return 0;
}
