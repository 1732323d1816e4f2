#include "capture/memory/section.h"

#include "capture/memory/json.h"
#include "util/memory.h"

#include <stdlib.h>

/* A census lists, for each group that changed: group, count, bytes, freed, freeing_frames. */
#define GROUP_NUMBERS 5U

struct process_row {
	uint32_t process;
	int32_t pid;
	int64_t untracked;
};

struct group_row {
	uint32_t process, group;
	struct gputop_object_group item;
};

struct origin_row {
	uint32_t process, slot;
	struct gputop_object_origin item;
};

struct census_row {
	struct gputop_census item;
	uint32_t process;
	struct gputop_numbers groups;
};

/* Returns NULL if there is none. */
static struct gputop_memory_process *
process_of(const struct gputop_loading *loading, uint32_t number)
{
	const struct gputop_memory *memory = loading->session->memory;

	return number < memory->process_count ? memory->processes[number] : NULL;
}

static bool
load_process(struct gputop_loading *loading, const void *data)
{
	const struct process_row *row = data;
	struct gputop_memory_process *process =
		gputop_memory_add_process(loading->session->memory, row->pid);

	if (process)
		process->untracked = row->untracked;
	return process && process->number == row->process;
}

static bool
load_group(struct gputop_loading *loading, const void *data)
{
	const struct group_row *row = data;
	struct gputop_memory_process *process = process_of(loading, row->process);

	return process && row->group == process->groups.count &&
	       gputop_memory_add_group(
		       process, row->item.kind, row->item.is_placed,
		       (const char *const[]){ row->item.shape, row->item.label, row->item.heap });
}

static bool
load_origin(struct gputop_loading *loading, const void *data)
{
	const struct origin_row *row = data;
	struct gputop_memory_process *process = process_of(loading, row->process);

	return process && gputop_memory_set_origin(process, row->slot, row->item);
}

static bool
load_census(struct gputop_loading *loading, const void *data)
{
	const struct census_row *row = data;
	struct gputop_memory_process *process = process_of(loading, row->process);
	struct gputop_census census = row->item;
	const double *numbers = row->groups.values;

	if (!process || row->groups.count % GROUP_NUMBERS != 0)
		return false;
	for (size_t i = 0; i < row->groups.count; i++)
		if (!(numbers[i] >= 0 &&
		      numbers[i] <=
			      (i % GROUP_NUMBERS == 2 ? (double)GPUTOP_MAX_FIGURE : UINT32_MAX)))
			return false;
	census.count = (uint32_t)(row->groups.count / GROUP_NUMBERS);
	census.figures = gputop_alloc(census.count, sizeof(*census.figures));
	for (uint32_t i = 0; i < census.count; i++, numbers += GROUP_NUMBERS)
		census.figures[i] = (struct gputop_group_figures){
			.group = (uint32_t)numbers[0],
			.count = (uint32_t)numbers[1],
			.bytes = (int64_t)numbers[2],
			.freed = (uint32_t)numbers[3],
			.freeing_frames = (uint32_t)numbers[4],
		};

	bool is_sound = gputop_memory_add_census(process, &census);
	free(census.figures);
	return is_sound;
}

static bool
load_source(struct gputop_loading *loading, const void *data)
{
	const struct gputop_shader_source *row = data;

	return gputop_shader_sources_add(&loading->session->memory->sources, row->hash, row->stage,
					 row->text);
}

#define PROCESS(row)                                                                               \
	GPUTOP_COLUMN("process", row, process, GPUTOP_AS_BELOW(GPUTOP_MAX_MEMORY_PROCESSES))

static const struct gputop_stored_column process_columns[] = {
	PROCESS(struct process_row),
	GPUTOP_COLUMN("pid", struct process_row, pid),
	GPUTOP_COLUMN("untracked", struct process_row, untracked, GPUTOP_AS_AMOUNT),
};
static const struct gputop_stored_table process_table = {
	GPUTOP_TABLE("memory_processes", struct process_row, process_columns),
	.since = 2,
	.key_columns = 1,
	.load = load_process,
};

static const struct gputop_stored_column group_columns[] = {
	PROCESS(struct group_row),
	GPUTOP_COLUMN("group_id", struct group_row, group),
	GPUTOP_COLUMN("kind", struct group_row, item.kind,
		      GPUTOP_AS_BELOW(GPUTOP_OBJECT_KIND_COUNT)),
	GPUTOP_COLUMN("placed", struct group_row, item.is_placed),
	GPUTOP_COLUMN("shape", struct group_row, item.shape),
	GPUTOP_COLUMN("label", struct group_row, item.label),
	GPUTOP_COLUMN("heap", struct group_row, item.heap),
};
static const struct gputop_stored_table group_table = {
	GPUTOP_TABLE("memory_groups", struct group_row, group_columns),
	.since = 2,
	.key_columns = 2,
	.max_rows = GPUTOP_MAX_MEMORY_PROCESSES * GPUTOP_MAX_OBJECT_GROUPS,
	.load = load_group,
};

static const struct gputop_stored_column origin_columns[] = {
	PROCESS(struct origin_row),
	GPUTOP_COLUMN("slot", struct origin_row, slot),
	GPUTOP_COLUMN("time_ns", struct origin_row, item.time_ns, GPUTOP_AS_TIME),
	GPUTOP_COLUMN("group_id", struct origin_row, item.group, .optional = true),
	GPUTOP_COLUMN("stack", struct origin_row, item.stack, .optional = true),
	GPUTOP_COLUMN("freed_after", struct origin_row, item.freed_after, GPUTOP_AS_AMOUNT,
		      .optional = true),
};
static const struct gputop_stored_table origin_table = {
	GPUTOP_TABLE("memory_stacks", struct origin_row, origin_columns),
	.since = 2,
	.key_columns = 2,
	.load = load_origin,
};

static const struct gputop_stored_column census_columns[] = {
	GPUTOP_COLUMN("time_ns", struct census_row, item.time_ns, GPUTOP_AS_TIME),
	PROCESS(struct census_row),
	GPUTOP_COLUMN("frames", struct census_row, item.frames, GPUTOP_AS_AMOUNT),
	GPUTOP_COLUMN("at_frame_end", struct census_row, item.at_frame_end),
	GPUTOP_COLUMN("peak_bytes", struct census_row, item.peak_bytes, GPUTOP_AS_AMOUNT),
	GPUTOP_COLUMN("changes", struct census_row, groups),
};
static const struct gputop_stored_table census_table = {
	GPUTOP_TABLE("memory_censuses", struct census_row, census_columns),
	.since = 2,
	.timed = true,
	.load = load_census,
};

static const struct gputop_stored_column source_columns[] = {
	GPUTOP_COLUMN("hash", struct gputop_shader_source, hash),
	GPUTOP_COLUMN("stage", struct gputop_shader_source, stage),
	GPUTOP_COLUMN("source", struct gputop_shader_source, text),
};
static const struct gputop_stored_table source_table = {
	GPUTOP_TABLE("shader_sources", struct gputop_shader_source, source_columns),
	.since = 2,
	.load = load_source,
};

static void
write_census(struct gputop_batch *batch, uint32_t process, const struct gputop_census *census)
{
	double *numbers = gputop_alloc(census->count, GROUP_NUMBERS * sizeof(*numbers));
	size_t count = 0;

	for (uint32_t i = 0; i < census->count; i++) {
		numbers[count++] = census->figures[i].group;
		numbers[count++] = census->figures[i].count;
		numbers[count++] = (double)census->figures[i].bytes;
		numbers[count++] = census->figures[i].freed;
		numbers[count++] = census->figures[i].freeing_frames;
	}
	gputop_batch_add(batch, &census_table,
			 &(struct census_row){ *census, process, { numbers, count } });
	free(numbers);
}

static void
write_process(struct gputop_writing *writing, const struct gputop_memory_process *process)
{
	struct gputop_batch *batch = writing->batch;
	uint32_t number = process->number;
	bool has_changed = writing->everything || process->changed;

	if (has_changed)
		gputop_batch_add(batch, &process_table,
				 &(struct process_row){ number, process->pid, process->untracked });
	for (size_t i = gputop_writing_first(writing, &process->groups); i < process->groups.count;
	     i++)
		gputop_batch_add(batch, &group_table,
				 &(struct group_row){ number, (uint32_t)i,
						      *gputop_memory_group(process, (uint32_t)i) });
	for (uint32_t i = 0; has_changed && i < process->origin_count; i++)
		if (writing->everything || process->origins[i].changed)
			gputop_batch_add(batch, &origin_table,
					 &(struct origin_row){ number, i, process->origins[i] });

	/* Of the committed censuses, only these are still whole. */
	for (size_t i = 0; writing->everything && i < process->kept_count; i++)
		if (process->kept[i].time_ns < process->latest.time_ns ||
		    process->kept[i].at_frame_end != process->latest.at_frame_end)
			write_census(batch, number, &process->kept[i]);
	if (writing->everything && process->levels.count)
		write_census(batch, number, &process->latest);
	for (size_t i = 0; i < process->fresh_count; i++)
		write_census(batch, number, &process->fresh[i]);
}

static void
write_memory(struct gputop_writing *writing)
{
	const struct gputop_memory *memory = writing->session->memory;

	for (size_t i = 0; i < memory->process_count; i++)
		write_process(writing, memory->processes[i]);
	for (size_t i = writing->everything ? 0 : memory->sources.fresh; i < memory->sources.count;
	     i++)
		gputop_batch_add(writing->batch, &source_table, &memory->sources.items[i]);
}

static void
add_json(json_t *report, const struct gputop_summary *summary)
{
	json_object_set_new(report, "gpu_memory", gputop_json_memory(summary->memory));
}

const struct gputop_section gputop_memory_section = {
	.tables = (const struct gputop_stored_table *const[]){ &process_table, &group_table,
							       &origin_table, &census_table,
							       &source_table, NULL },
	.write = write_memory,
	.add_json = add_json,
};
