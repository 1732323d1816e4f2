#include "model/memory/memory.h"

#include "model/device/devices.h"
#include "model/text.h"
#include "util/clock.h"
#include "util/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct gputop_memory *
gputop_memory_new(struct gputop_session *session)
{
	struct gputop_memory *memory = gputop_alloc(1, sizeof(*memory));

	memory->session = session;
	return memory;
}

static void
release_group(void *item)
{
	struct gputop_object_group *group = item;

	free(group->shape);
	free(group->label);
	free(group->heap);
}

static void
free_censuses(struct gputop_census *censuses, size_t count)
{
	for (size_t i = 0; i < count; i++)
		free(censuses[i].figures);
	free(censuses);
}

void
gputop_memory_free(struct gputop_memory *memory)
{
	for (size_t i = 0; i < memory->process_count; i++) {
		struct gputop_memory_process *process = memory->processes[i];

		gputop_series_free(&process->groups, release_group);
		gputop_series_free(&process->levels, NULL);
		free_censuses(process->fresh, process->fresh_count);
		free_censuses(process->kept, process->kept_count);
		free(process->latest.figures);
		free(process->origins);
		free(process);
	}
	gputop_shader_sources_free(&memory->sources);
	free(memory->processes);
	free(memory);
}

struct gputop_memory_process *
gputop_memory_add_process(struct gputop_memory *memory, int32_t pid)
{
	if (memory->process_count == GPUTOP_MAX_MEMORY_PROCESSES) {
		gputop_session_notice(memory->session, GPUTOP_TOPIC_RUN,
				      "Over %u processes have made GPU objects; the memory of the "
				      "later ones is left out.",
				      GPUTOP_MAX_MEMORY_PROCESSES);
		return NULL;
	}

	struct gputop_memory_process *process = gputop_alloc(1, sizeof(*process));
	process->number = (uint32_t)memory->process_count;
	process->pid = pid;
	process->changed = true;
	process->groups = GPUTOP_SERIES_OF(struct gputop_object_group);
	process->levels = GPUTOP_SERIES_OF(struct gputop_memory_level);
	process->latest.time_ns = INT64_MIN;
	*GPUTOP_APPEND(memory->processes, memory->process_count) = process;
	return process;
}

bool
gputop_memory_add_group(struct gputop_memory_process *process, enum gputop_object_kind kind,
			bool is_placed, const char *const shape_label_and_heap[3])
{
	if (kind >= GPUTOP_OBJECT_KIND_COUNT || process->groups.count == GPUTOP_MAX_OBJECT_GROUPS)
		return false;
	*(struct gputop_object_group *)gputop_series_append(&process->groups) =
		(struct gputop_object_group){
			kind,
			is_placed,
			gputop_text_clean(shape_label_and_heap[0], GPUTOP_OBJECT_TEXT_BYTES),
			gputop_text_clean(shape_label_and_heap[1], GPUTOP_OBJECT_TEXT_BYTES),
			gputop_text_clean(shape_label_and_heap[2], GPUTOP_OBJECT_TEXT_BYTES),
		};
	return true;
}

static struct gputop_census
copy_census(const struct gputop_census *census)
{
	struct gputop_census copy = *census;

	copy.figures = gputop_alloc(census->count, sizeof(*copy.figures));
	for (uint32_t i = 0; i < census->count; i++)
		copy.figures[i] = census->figures[i];
	return copy;
}

static bool
is_size(int64_t bytes)
{
	return bytes >= 0 && bytes <= GPUTOP_MAX_FIGURE;
}

bool
gputop_memory_add_census(struct gputop_memory_process *process, const struct gputop_census *census)
{
	const struct gputop_census *last =
		process->fresh_count ? &process->fresh[process->fresh_count - 1] : &process->latest;

	if (census->time_ns < last->time_ns || census->frames < last->frames ||
	    census->frames > GPUTOP_MAX_FIGURE || !is_size(census->peak_bytes))
		return false;
	for (uint32_t i = 0; i < census->count; i++)
		if (census->figures[i].group >= process->groups.count ||
		    census->figures[i].count > GPUTOP_MAX_OBJECTS ||
		    !is_size(census->figures[i].bytes))
			return false;
	*GPUTOP_APPEND(process->fresh, process->fresh_count) = copy_census(census);
	return true;
}

bool
gputop_memory_set_origin(struct gputop_memory_process *process, size_t slot,
			 struct gputop_object_origin origin)
{
	if (slot > process->origin_count || slot >= GPUTOP_MAX_ORIGINS ||
	    (origin.group != GPUTOP_NONE && origin.group >= process->groups.count))
		return false;
	if (slot == process->origin_count)
		(void)GPUTOP_APPEND(process->origins, process->origin_count);
	origin.changed = process->changed = true;
	process->origins[slot] = origin;
	return true;
}

int64_t
gputop_census_bytes(const struct gputop_memory_process *process, const struct gputop_census *census)
{
	int64_t bytes = 0;

	for (uint32_t i = 0; i < census->count; i++)
		if (!gputop_memory_group(process, i)->is_placed)
			bytes += census->figures[i].bytes;
	return bytes;
}

size_t
gputop_memory_level_at(const struct gputop_memory_process *process, int64_t time_ns)
{
	size_t after = gputop_series_search(&process->levels,
					    offsetof(struct gputop_memory_level, time_ns), time_ns);

	return after ? after - 1 : 0;
}

int64_t
gputop_memory_level_end_ns(const struct gputop_memory_process *process, size_t level)
{
	const struct gputop_memory_level *levels = process->levels.items;

	return level + 1 < process->levels.count ? levels[level + 1].time_ns
						 : levels[level].time_ns + GPUTOP_NS_PER_S;
}

double
gputop_driver_memory_bytes(const struct gputop_device_sample *sample, int32_t pid)
{
	for (uint32_t i = 0; i < sample->use_count; i++)
		if (sample->uses[i].pid == pid)
			return sample->uses[i].memory_bytes;
	return NAN;
}

void
gputop_census_apply(struct gputop_census *census, const struct gputop_census *changes)
{
	struct gputop_census latest = *census;

	for (uint32_t i = 0; i < changes->count; i++) {
		while (latest.count <= changes->figures[i].group) {
			uint32_t group = latest.count;

			GPUTOP_APPEND(latest.figures, latest.count)->group = group;
		}
		latest.figures[changes->figures[i].group] = changes->figures[i];
	}
	*census = *changes;
	census->count = latest.count;
	census->figures = latest.figures;
}

static void
drop_kept(struct gputop_memory_process *process, size_t index)
{
	free(process->kept[index].figures);
	memmove(&process->kept[index], &process->kept[index + 1],
		(--process->kept_count - index) * sizeof(*process->kept));
}

/* The one whose neighbours are closest in time. */
static size_t
least_missed(const struct gputop_memory_process *process)
{
	const struct gputop_census *kept = process->kept;
	size_t best = 1;

	for (size_t i = 2; i + 1 < process->kept_count; i++)
		if (kept[i + 1].time_ns - kept[i - 1].time_ns <
		    kept[best + 1].time_ns - kept[best - 1].time_ns)
			best = i;
	return best;
}

/* Once a process has ended a frame, only the censuses at frames' ends are kept. */
static void
keep_latest(struct gputop_memory_process *process, struct gputop_range range)
{
	const struct gputop_census *latest = &process->latest;
	bool has_frames = process->kept_count && process->kept[0].at_frame_end;

	if (latest->time_ns >= range.end_ns || (has_frames && !latest->at_frame_end))
		return;
	if (latest->time_ns < range.begin_ns || has_frames != latest->at_frame_end)
		while (process->kept_count)
			drop_kept(process, process->kept_count - 1);
	if (!process->kept)
		process->kept = gputop_alloc(GPUTOP_KEPT_CENSUSES + 1, sizeof(*process->kept));
	process->kept[process->kept_count++] = copy_census(latest);
	if (process->kept_count > GPUTOP_KEPT_CENSUSES)
		drop_kept(process, least_missed(process));
}

static void
commit_census(struct gputop_memory_process *process, const struct gputop_census *census,
	      struct gputop_range range)
{
	bool is_new_peak = census->peak_bytes > process->latest.peak_bytes;
	struct gputop_memory_level *level = gputop_series_append(&process->levels);

	gputop_census_apply(&process->latest, census);
	level->time_ns = census->time_ns;
	level->bytes = gputop_census_bytes(process, &process->latest);
	level->peak_bytes = is_new_peak && census->peak_bytes > level->bytes ? census->peak_bytes
									     : level->bytes;
	if (level->time_ns < range.begin_ns)
		process->peak_bytes = level->bytes;
	else if (level->time_ns < range.end_ns && level->peak_bytes > process->peak_bytes)
		process->peak_bytes = level->peak_bytes;
	keep_latest(process, range);
}

void
gputop_memory_commit(struct gputop_memory *memory)
{
	const struct gputop_session *session = memory->session;

	for (size_t i = 0; i < memory->process_count; i++) {
		struct gputop_memory_process *process = memory->processes[i];

		for (size_t j = 0; j < process->fresh_count; j++)
			commit_census(process, &process->fresh[j], session->range);
		free_censuses(process->fresh, process->fresh_count);
		process->fresh = NULL;
		process->fresh_count = 0;

		for (size_t j = 0; process->changed && j < process->origin_count; j++)
			process->origins[j].changed = false;
		process->changed = false;
		process->groups.fresh = process->groups.count;
		process->levels.fresh = process->levels.count;
		gputop_series_trim(&process->levels, session->retention.frames, NULL);
	}
	memory->sources.fresh = memory->sources.count;
}
