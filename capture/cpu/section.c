#include "capture/cpu/section.h"

#include "capture/cpu/json.h"
#include "capture/cpu/symbols.h"
#include "capture/cpu/waits.h"

#include <string.h>

struct sampling_row {
	uint32_t id; /* always 0, so that a later row replaces it */
	const char *method;
	int64_t interval_ns;
	int64_t lost_records;
};

struct thread_row {
	uint32_t id;
	struct gputop_cpu_thread thread;
};

/* These two store a length, which takes fewer bytes than a second time. */
struct span_row {
	struct gputop_cpu_span span;
	uint32_t length_ns;
};

struct task_row {
	struct gputop_cpu_task task;
	int64_t length_ns;
};

static const struct gputop_stored_column sampling_columns[] = {
	GPUTOP_COLUMN("id", struct sampling_row, id),
	GPUTOP_COLUMN("method", struct sampling_row, method, .optional = true),
	GPUTOP_COLUMN("interval_ns", struct sampling_row, interval_ns, GPUTOP_AS_AMOUNT),
	GPUTOP_COLUMN("lost_records", struct sampling_row, lost_records, GPUTOP_AS_AMOUNT),
};

static const struct gputop_stored_column thread_columns[] = {
	GPUTOP_COLUMN("id", struct thread_row, id, GPUTOP_AS_BELOW(GPUTOP_CPU_MAX_THREADS)),
	GPUTOP_COLUMN("pid", struct thread_row, thread.pid),
	GPUTOP_COLUMN("tid", struct thread_row, thread.tid),
	GPUTOP_COLUMN("name", struct thread_row, thread.name),
	GPUTOP_COLUMN("begin_ns", struct thread_row, thread.begin_ns, GPUTOP_AS_TIME),
	GPUTOP_COLUMN("end_ns", struct thread_row, thread.end_ns, GPUTOP_AS_TIME, .optional = true),
};

static const struct gputop_stored_column sample_columns[] = {
	GPUTOP_COLUMN("time_ns", struct gputop_cpu_sample, time_ns, GPUTOP_AS_TIME),
	GPUTOP_COLUMN("weight_ns", struct gputop_cpu_sample, weight_ns),
	GPUTOP_COLUMN("thread", struct gputop_cpu_sample, thread),
	GPUTOP_COLUMN("stack", struct gputop_cpu_sample, stack),
	GPUTOP_COLUMN("task_kind", struct gputop_cpu_sample, task_kind, .optional = true),
};

static const struct gputop_stored_column span_columns[] = {
	GPUTOP_COLUMN("end_ns", struct span_row, span.end_ns, GPUTOP_AS_TIME),
	GPUTOP_COLUMN("length_ns", struct span_row, length_ns),
	GPUTOP_COLUMN("thread", struct span_row, span.thread),
	GPUTOP_COLUMN("running_ns", struct span_row, span.running_ns),
	GPUTOP_COLUMN("preempted_ns", struct span_row, span.preempted_ns),
	GPUTOP_COLUMN("waits", struct span_row, span.waits),
	GPUTOP_COLUMN("preemptions", struct span_row, span.preemptions),
};

static const struct gputop_stored_column task_columns[] = {
	GPUTOP_COLUMN("end_ns", struct task_row, task.end_ns, GPUTOP_AS_TIME),
	GPUTOP_COLUMN("length_ns", struct task_row, length_ns, GPUTOP_AS_AMOUNT),
	GPUTOP_COLUMN("thread", struct task_row, task.thread),
	GPUTOP_COLUMN("kind", struct task_row, task.kind),
	GPUTOP_COLUMN("depth", struct task_row, task.depth),
};

static const struct gputop_stored_column reading_columns[] = {
	GPUTOP_COLUMN("end_ns", struct gputop_cpu_reading, end_ns, GPUTOP_AS_TIME),
	GPUTOP_COLUMN("begin_ns", struct gputop_cpu_reading, begin_ns, GPUTOP_AS_TIME),
	GPUTOP_COLUMN("instructions", struct gputop_cpu_reading, instructions, GPUTOP_AS_AMOUNT,
		      .optional = true),
	GPUTOP_COLUMN("cycles", struct gputop_cpu_reading, cycles, GPUTOP_AS_AMOUNT,
		      .optional = true),
	GPUTOP_COLUMN("system_busy_pct", struct gputop_cpu_reading, system_busy_pct),
	GPUTOP_COLUMN("frequency_mhz", struct gputop_cpu_reading, frequency_mhz),
};

static bool
load_sampling(struct gputop_loading *loading, const void *data)
{
	const struct sampling_row *row = data;
	struct gputop_cpu *cpu = loading->session->cpu;

	cpu->sampling = (struct gputop_cpu_sampling){ GPUTOP_CPU_METHOD_NONE, row->interval_ns,
						      row->lost_records };
	cpu->changed = true;
	for (enum gputop_cpu_method i = 1; row->method && i < GPUTOP_CPU_METHOD_COUNT; i++) {
		if (!strcmp(row->method, gputop_cpu_method_names[i]))
			cpu->sampling.method = i;
	}
	return !row->method || cpu->sampling.method;
}

static bool
load_thread(struct gputop_loading *loading, const void *data)
{
	const struct thread_row *row = data;
	const struct gputop_cpu_thread *thread = &row->thread;
	struct gputop_cpu *cpu = loading->session->cpu;

	if (gputop_cpu_add_thread(cpu, thread->pid, thread->tid, thread->begin_ns) != row->id)
		return false;
	gputop_cpu_name_thread(cpu, row->id, thread->name);
	cpu->threads[row->id].end_ns = thread->end_ns;
	return thread->end_ns == GPUTOP_UNKNOWN || thread->end_ns >= thread->begin_ns;
}

static bool
load_sample(struct gputop_loading *loading, const void *row)
{
	return gputop_cpu_add_sample(loading->session->cpu, row);
}

static bool
load_span(struct gputop_loading *loading, const void *data)
{
	struct span_row row = *(const struct span_row *)data;

	row.span.begin_ns = row.span.end_ns - row.length_ns;
	return gputop_cpu_add_span(loading->session->cpu, &row.span);
}

static bool
load_task(struct gputop_loading *loading, const void *data)
{
	struct task_row row = *(const struct task_row *)data;

	row.task.begin_ns = row.task.end_ns - row.length_ns;
	return gputop_cpu_add_task(loading->session->cpu, &row.task);
}

static bool
load_reading(struct gputop_loading *loading, const void *row)
{
	return gputop_cpu_add_reading(loading->session->cpu, row);
}

static const struct gputop_stored_table sampling_table = {
	GPUTOP_TABLE("cpu_sampling", struct sampling_row, sampling_columns),
	.key_columns = 1,
	.max_rows = 1,
	.load = load_sampling,
};

static const struct gputop_stored_table threads_table = {
	GPUTOP_TABLE("cpu_threads", struct thread_row, thread_columns),
	.key_columns = 1,
	.max_rows = GPUTOP_CPU_MAX_THREADS,
	.load = load_thread,
};

static const struct gputop_stored_table samples_table = {
	GPUTOP_TABLE("cpu_samples", struct gputop_cpu_sample, sample_columns),
	.timed = true,
	.load = load_sample,
};

static const struct gputop_stored_table spans_table = {
	GPUTOP_TABLE("cpu_spans", struct span_row, span_columns),
	.timed = true,
	.load = load_span,
};

static const struct gputop_stored_table tasks_table = {
	GPUTOP_TABLE("cpu_tasks", struct task_row, task_columns),
	.timed = true,
	.load = load_task,
};

static const struct gputop_stored_table readings_table = {
	GPUTOP_TABLE("cpu_readings", struct gputop_cpu_reading, reading_columns),
	.timed = true,
	.load = load_reading,
};

static void
write_threads(struct gputop_writing *writing, const struct gputop_cpu *cpu)
{
	const struct gputop_cpu_sampling *sampling = &cpu->sampling;

	if (writing->everything || cpu->changed)
		gputop_batch_add(
			writing->batch, &sampling_table,
			&(struct sampling_row){ 0, gputop_cpu_method_names[sampling->method],
						sampling->interval_ns, sampling->lost_records });
	for (uint32_t i = 0; i < cpu->thread_count; i++) {
		if (writing->everything || cpu->threads[i].changed)
			gputop_batch_add(writing->batch, &threads_table,
					 &(struct thread_row){ i, cpu->threads[i] });
	}
}

static void
write_timeline(struct gputop_writing *writing, const struct gputop_cpu *cpu)
{
	struct gputop_batch *batch = writing->batch;

	for (size_t i = gputop_writing_first(writing, &cpu->samples); i < cpu->samples.count; i++)
		gputop_batch_add(batch, &samples_table, gputop_series_at(&cpu->samples, i));
	for (size_t i = gputop_writing_first(writing, &cpu->spans); i < cpu->spans.count; i++) {
		const struct gputop_cpu_span *span = gputop_series_at(&cpu->spans, i);

		gputop_batch_add(
			batch, &spans_table,
			&(struct span_row){ *span, (uint32_t)(span->end_ns - span->begin_ns) });
	}
	for (size_t i = gputop_writing_first(writing, &cpu->tasks); i < cpu->tasks.count; i++) {
		const struct gputop_cpu_task *task = gputop_series_at(&cpu->tasks, i);

		gputop_batch_add(batch, &tasks_table,
				 &(struct task_row){ *task, task->end_ns - task->begin_ns });
	}
	for (size_t i = gputop_writing_first(writing, &cpu->readings); i < cpu->readings.count; i++)
		gputop_batch_add(batch, &readings_table, gputop_series_at(&cpu->readings, i));
}

static void
write_section(struct gputop_writing *writing)
{
	const struct gputop_cpu *cpu = writing->session->cpu;

	if (gputop_cpu_has_data(cpu))
		write_threads(writing, cpu);
	gputop_cpu_write_symbols(writing);
	write_timeline(writing, cpu);
	gputop_cpu_write_waits(writing);
}

static void
add_json(json_t *report, const struct gputop_summary *summary)
{
	gputop_json_add_cpu(report, summary->cpu);
}

const struct gputop_section gputop_cpu_section = {
	.tables =
		(const struct gputop_stored_table *const[]){
			&sampling_table, &threads_table, &gputop_cpu_modules_table,
			&gputop_cpu_files_table, &gputop_cpu_builds_table,
			&gputop_cpu_functions_table, &gputop_cpu_locations_table,
			&gputop_cpu_stacks_table, &gputop_cpu_task_kinds_table, &samples_table,
			&spans_table, &tasks_table, &readings_table, &gputop_wait_places_table,
			&gputop_wait_looks_table, NULL },
	.write = write_section,
	.add_json = add_json,
};
