#include "model/device/devices.h"
#include "model/memory/findings.h"
#include "util/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A driver's figure says little if it is older than this, or if much has been made or freed since.
 */
#define MAX_DRIVER_AGE_NS (3 * GPUTOP_NS_PER_S)
#define MAX_DRIVER_DRIFT 0.25

const char *const gputop_object_kind_keys[GPUTOP_OBJECT_KIND_COUNT] = {
	"textures",      "buffers",      "renderbuffers", "framebuffers", "programs",
	"vertex_arrays", "sync_objects", "shaders",       "pipelines",    "allocations",
};

static int
compare_shares(const void *first, const void *second)
{
	const struct gputop_memory_share *a = first, *b = second;

	if (a->amount.bytes != b->amount.bytes)
		return a->amount.bytes < b->amount.bytes ? 1 : -1;
	if (a->amount.count != b->amount.count)
		return a->amount.count < b->amount.count ? 1 : -1;
	return strcmp(a->description, b->description);
}

static void
add_amount(struct gputop_memory_amount *amount, const struct gputop_group_figures *figures)
{
	amount->count += figures->count;
	amount->bytes += figures->bytes;
}

static struct gputop_memory_share *
find_heap(struct gputop_process_memory *summary, const struct gputop_object_group *group)
{
	for (size_t i = 0; i < summary->heap_count; i++)
		if (strcmp(summary->heaps[i].description, group->heap) == 0)
			return &summary->heaps[i];

	struct gputop_memory_share *heap = GPUTOP_APPEND(summary->heaps, summary->heap_count);
	*heap = (struct gputop_memory_share){ gputop_strdup(group->heap), group->kind };
	return heap;
}

static void
add_up(struct gputop_process_memory *summary, const struct gputop_census *census)
{
	summary->bytes = gputop_census_bytes(summary->process, census);
	for (uint32_t i = 0; i < census->count; i++) {
		const struct gputop_object_group *group = gputop_memory_group(summary->process, i);
		const struct gputop_group_figures *figures = &census->figures[i];

		if (figures->count == 0)
			continue;
		add_amount(&summary->kinds[group->kind], figures);
		if (*group->heap && !group->is_placed)
			add_amount(&find_heap(summary, group)->amount, figures);
		if (figures->bytes > 0)
			*GPUTOP_APPEND(summary->groups, summary->group_count) =
				(struct gputop_memory_share){ gputop_object_group_describe(group),
							      group->kind,
							      { figures->count, figures->bytes } };
	}
	if (summary->group_count)
		qsort(summary->groups, summary->group_count, sizeof(*summary->groups),
		      compare_shares);
	if (summary->heap_count)
		qsort(summary->heaps, summary->heap_count, sizeof(*summary->heaps), compare_shares);
}

static bool
is_current(const struct gputop_device_sample *sample, const struct gputop_process_memory *summary,
	   int64_t time_ns)
{
	const struct gputop_memory_level *then =
		gputop_series_at(&summary->process->levels,
				 gputop_memory_level_at(summary->process, sample->end_ns));

	return sample->end_ns >= time_ns - MAX_DRIVER_AGE_NS &&
	       fabs((double)(then->bytes - summary->bytes)) <=
		       MAX_DRIVER_DRIFT * (double)summary->bytes;
}

static double
driver_bytes(const struct gputop_session *session, const struct gputop_process_memory *summary,
	     int64_t time_ns)
{
	double bytes = NAN;

	for (size_t i = 0; i < session->devices->count; i++) {
		const struct gputop_device *device = session->devices->items[i];
		size_t after = gputop_device_search(device, time_ns + 1);
		const struct gputop_device_sample *sample =
			after ? gputop_series_at(&device->samples, after - 1) : NULL;

		if (!sample || !is_current(sample, summary, time_ns))
			continue;

		double figure = gputop_driver_memory_bytes(sample, summary->process->pid);
		if (!isnan(figure))
			bytes = isnan(bytes) ? figure : bytes + figure;
	}
	return bytes;
}

static const char *
command_of(const struct gputop_session *session, int32_t pid)
{
	for (size_t i = 0; i < session->context_count; i++)
		if (session->contexts[i]->pid == pid)
			return gputop_context_info(session->contexts[i], GPUTOP_INFO_COMMAND, "");
	return "";
}

static int64_t
peak_in(const struct gputop_memory_process *process, struct gputop_range range)
{
	int64_t peak_bytes = 0;

	for (size_t i = gputop_memory_level_at(process, range.begin_ns); i < process->levels.count;
	     i++) {
		const struct gputop_memory_level *level = gputop_series_at(&process->levels, i);
		int64_t bytes = level->time_ns < range.begin_ns ? level->bytes : level->peak_bytes;

		if (level->time_ns >= range.end_ns)
			break;
		if (bytes > peak_bytes)
			peak_bytes = bytes;
	}
	return peak_bytes;
}

static const struct gputop_census *
highest(const struct gputop_memory_process *process, size_t begin, size_t end)
{
	const struct gputop_census *best = &process->kept[begin];

	for (size_t i = begin + 1; i < end; i++)
		if (gputop_census_bytes(process, &process->kept[i]) >=
		    gputop_census_bytes(process, best))
			best = &process->kept[i];
	return best;
}

static void
summarize_process(struct gputop_memory_summary *all, const struct gputop_session *session,
		  const struct gputop_memory_process *process, const struct gputop_range *zoom)
{
	struct gputop_range range = zoom ? *zoom : session->range;
	const struct gputop_census *kept = process->kept;
	size_t begin = 0, end = 0;

	/* The last census before the range still holds as that begins. */
	for (; end < process->kept_count && kept[end].time_ns < range.end_ns; end++)
		if (kept[end].time_ns < range.begin_ns)
			begin = end;
	if (end == 0)
		return;

	struct gputop_process_memory *summary = GPUTOP_APPEND(all->items, all->count);
	const struct gputop_census *shown =
		kept->at_frame_end ? &kept[end - 1] : highest(process, begin, end);
	summary->process = process;
	summary->command = command_of(session, process->pid);
	add_up(summary, shown);
	summary->driver_bytes = driver_bytes(session, summary, shown->time_ns);
	summary->peak_bytes = zoom ? peak_in(process, range) : process->peak_bytes;
	if (summary->peak_bytes < summary->bytes)
		summary->peak_bytes = summary->bytes;

	bool misses_start = kept[begin].time_ns < range.begin_ns ||
			    kept[begin].frames > kept[end - 1].frames / 2;
	gputop_memory_find(summary, session->cpu, kept + begin,
			   kept->at_frame_end ? end - begin : 0,
			   misses_start ? kept[begin].frames : 0);
}

static int
compare_peaks(const void *first, const void *second)
{
	const struct gputop_process_memory *a = first, *b = second;

	if (a->peak_bytes != b->peak_bytes)
		return a->peak_bytes < b->peak_bytes ? 1 : -1;
	return a->process->number < b->process->number ? -1 : 1;
}

struct gputop_memory_summary *
gputop_memory_summarize(const struct gputop_memory *memory, const struct gputop_range *range)
{
	struct gputop_memory_summary *all = gputop_alloc(1, sizeof(*all));

	all->peak_bytes = all->leaked_bytes = GPUTOP_UNKNOWN;
	for (size_t i = 0; i < memory->process_count; i++)
		summarize_process(all, memory->session, memory->processes[i], range);
	if (all->count == 0)
		return all;
	qsort(all->items, all->count, sizeof(*all->items), compare_peaks);
	all->peak_bytes = all->items[0].peak_bytes;
	for (size_t i = 0; i < all->count; i++) {
		int64_t bytes = all->items[i].leaked_bytes;

		if (all->leaked_bytes == GPUTOP_UNKNOWN)
			all->leaked_bytes = bytes;
		else if (bytes != GPUTOP_UNKNOWN &&
			 __builtin_add_overflow(all->leaked_bytes, bytes, &all->leaked_bytes))
			all->leaked_bytes = INT64_MAX;
	}
	return all;
}

static void
free_shares(struct gputop_memory_share *shares, size_t count)
{
	for (size_t i = 0; i < count; i++)
		free(shares[i].description);
	free(shares);
}

void
gputop_memory_summary_free(struct gputop_memory_summary *summary)
{
	if (!summary)
		return;
	for (size_t i = 0; i < summary->count; i++) {
		struct gputop_process_memory *item = &summary->items[i];

		free_shares(item->groups, item->group_count);
		free_shares(item->heaps, item->heap_count);
		gputop_memory_findings_free(item->leaks, item->leak_count);
		gputop_memory_findings_free(item->churn, item->churn_count);
	}
	free(summary->items);
	free(summary);
}
