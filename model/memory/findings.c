#include "model/memory/findings.h"

#include "model/cpu/boundary.h"
#include "model/format.h"
#include "util/memory.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum problem {
	LEAK,
	CHURN
};

struct search {
	struct gputop_process_memory *summary;
	const struct gputop_cpu *cpu;
	const struct gputop_census *censuses;
	size_t census_count;
	int64_t first_frame;
	enum problem problem;
	bool is_explained[GPUTOP_MAX_OBJECT_GROUPS]; /* it has a finding of its own */
};

/* One group, or with GPUTOP_NONE the rest of a kind, whose objects may all differ in shape. */
struct suspect {
	enum gputop_object_kind kind;
	uint32_t group;
};

char *
gputop_object_group_describe(const struct gputop_object_group *group)
{
	return gputop_format("%s%s%s%s%s%s", group->shape, *group->label ? " '" : "", group->label,
			     *group->label ? "'" : "", *group->heap ? " in " : "", group->heap);
}

static bool
includes(const struct search *search, struct suspect suspect, uint32_t group)
{
	if (suspect.group != GPUTOP_NONE || group == GPUTOP_NONE)
		return group == suspect.group && group != GPUTOP_NONE;
	return !search->is_explained[group] &&
	       gputop_memory_group(search->summary->process, group)->kind == suspect.kind;
}

static size_t
trace(const struct search *search, struct suspect suspect, struct gputop_trend_point *points)
{
	size_t count = 0;

	for (size_t i = 0; i < search->census_count; i++) {
		const struct gputop_census *census = &search->censuses[i];
		uint32_t first = suspect.group == GPUTOP_NONE ? 0 : suspect.group;
		uint32_t end = suspect.group == GPUTOP_NONE ? census->count : first + 1;
		struct gputop_trend_point point = { census->time_ns, census->frames };

		for (uint32_t group = first; group < end && group < census->count; group++) {
			if (!includes(search, suspect, group))
				continue;
			point.count += census->figures[group].count;
			point.bytes += census->figures[group].bytes;
			point.freed += census->figures[group].freed;
			point.freeing_frames += census->figures[group].freeing_frames;
		}
		if (count == 0 || point.frames > points[count - 1].frames)
			points[count++] = point;
	}
	return count;
}

/* The stack that most of the sampled objects share. One from after loading outweighs all others. */
static uint32_t
usual_stack(const struct search *search, struct suspect suspect, int64_t since_ns)
{
	const struct gputop_memory_process *process = search->summary->process;
	const struct gputop_census *last = &search->censuses[search->census_count - 1];
	struct gputop_index stacks = { 0 };
	size_t *votes = gputop_alloc(process->origin_count, sizeof(*votes)), most = 0;
	uint32_t usual = GPUTOP_NONE;

	for (size_t i = 0; i < process->origin_count; i++) {
		const struct gputop_object_origin *origin = &process->origins[i];
		/* At exit a program may free all that it leaked. */
		bool was_freed =
			origin->freed_after != GPUTOP_UNKNOWN && origin->freed_after < last->frames;

		if (origin->time_ns >= last->time_ns || !includes(search, suspect, origin->group) ||
		    was_freed != (search->problem == CHURN) ||
		    origin->stack >= search->cpu->stacks.count)
			continue;

		size_t *vote = &votes[gputop_index_add(&stacks, &origin->stack, sizeof(uint32_t))];
		*vote += origin->time_ns >= since_ns ? GPUTOP_MAX_ORIGINS : 1;
		if (*vote >= most) {
			most = *vote;
			usual = origin->stack;
		}
	}
	gputop_index_free(&stacks);
	free(votes);
	return usual;
}

static void
name_creator(struct gputop_memory_finding *finding, const struct gputop_cpu *cpu, uint32_t stack)
{
	if (stack == GPUTOP_NONE)
		return;

	uint32_t caller = gputop_cpu_boundary(cpu, stack).caller;
	finding->stack = gputop_cpu_stack_names(cpu, stack, &finding->stack_depth);
	if (caller != GPUTOP_NONE)
		finding->creator =
			gputop_strdup(gputop_cpu_function(cpu, gputop_cpu_leaf(cpu, caller))->name);
}

/* "3 a frame", or for a slow leak "one in 40 frames". */
static char *
describe_rate(double per_frame)
{
	if (per_frame < 0.5)
		return gputop_format("one in %.0f frames", 1 / per_frame);
	if (fabs(per_frame - round(per_frame)) < 0.05)
		return gputop_format("%.0f a frame", per_frame);
	return gputop_format("%.1f a frame", per_frame);
}

static char *
word(const struct gputop_memory_finding *finding, enum problem problem)
{
	const struct gputop_trend *trend = &finding->trend;
	char *rate = describe_rate(trend->per_frame);
	char *creator = finding->creator ? gputop_format(", created in %s", finding->creator)
					 : gputop_strdup("");
	char *text;

	if (problem == CHURN)
		text = gputop_format("%s, made and freed, %s%s", finding->description, rate,
				     creator);
	else if (trend->bytes > 0)
		text = gputop_format("%" PRId64 " x %s, %s, %s a frame%s", trend->count,
				     finding->description,
				     gputop_format_bytes((double)trend->bytes).text,
				     gputop_format_bytes(trend->bytes_per_frame).text, creator);
	else
		text = gputop_format("%" PRId64 " x %s, %s%s", trend->count, finding->description,
				     rate, creator);
	free(rate);
	free(creator);
	return text;
}

static bool
examine(struct search *search, struct suspect suspect)
{
	struct gputop_process_memory *summary = search->summary;
	struct gputop_trend_point points[GPUTOP_KEPT_CENSUSES];
	size_t count = trace(search, suspect, points);
	struct gputop_memory_finding finding = { .kind = suspect.kind };

	if (!(search->problem == LEAK ? gputop_trend_leaks : gputop_trend_churns)(
		    points, count, search->first_frame, &finding.trend))
		return false;
	for (uint32_t group = 0; group < summary->process->groups.count; group++)
		finding.is_placed |= includes(search, suspect, group) &&
				     gputop_memory_group(summary->process, group)->is_placed;
	finding.description = suspect.group == GPUTOP_NONE
				      ? gputop_format("%s of varying size or label",
						      gputop_object_noun(suspect.kind))
				      : gputop_object_group_describe(gputop_memory_group(
						summary->process, suspect.group));
	name_creator(&finding, search->cpu, usual_stack(search, suspect, finding.trend.since_ns));
	finding.text = word(&finding, search->problem);
	if (search->problem == LEAK)
		*GPUTOP_APPEND(summary->leaks, summary->leak_count) = finding;
	else
		*GPUTOP_APPEND(summary->churn, summary->churn_count) = finding;
	return true;
}

/* A fence is meant to be made and freed in every frame. */
static void
examine_all(struct search *search, enum problem problem)
{
	const struct gputop_memory_process *process = search->summary->process;

	search->problem = problem;
	for (uint32_t group = 0; group < process->groups.count; group++) {
		enum gputop_object_kind kind = gputop_memory_group(process, group)->kind;

		search->is_explained[group] = (problem == CHURN && kind == GPUTOP_OBJECT_SYNC) ||
					      examine(search, (struct suspect){ kind, group });
	}
	for (enum gputop_object_kind kind = 0; kind < GPUTOP_OBJECT_KIND_COUNT; kind++)
		examine(search, (struct suspect){ kind, GPUTOP_NONE });
}

static int
compare_findings(const void *first, const void *second)
{
	const struct gputop_memory_finding *a = first, *b = second;

	if (a->trend.bytes != b->trend.bytes)
		return a->trend.bytes < b->trend.bytes ? 1 : -1;
	if (a->trend.count != b->trend.count)
		return a->trend.count < b->trend.count ? 1 : -1;
	return a->kind != b->kind ? (int)a->kind - (int)b->kind : strcmp(a->text, b->text);
}

void
gputop_memory_find(struct gputop_process_memory *summary, const struct gputop_cpu *cpu,
		   const struct gputop_census *censuses, size_t count, int64_t first_frame)
{
	struct search search = { summary, cpu, censuses, count, first_frame };
	struct gputop_trend_point points[GPUTOP_KEPT_CENSUSES];
	int64_t leaked_bytes[2] = { 0 };

	bool can_tell = gputop_trend_can_tell(
		points, trace(&search, (struct suspect){ 0, 0 }, points), first_frame);
	examine_all(&search, LEAK);
	examine_all(&search, CHURN);
	if (summary->leak_count)
		qsort(summary->leaks, summary->leak_count, sizeof(*summary->leaks),
		      compare_findings);
	if (summary->churn_count)
		qsort(summary->churn, summary->churn_count, sizeof(*summary->churn),
		      compare_findings);

	/* A leaked image and the allocation that it lies in are the same bytes. */
	for (size_t i = 0; i < summary->leak_count; i++)
		leaked_bytes[summary->leaks[i].is_placed] += summary->leaks[i].trend.bytes;
	summary->leaked_bytes = leaked_bytes[leaked_bytes[true] > leaked_bytes[false]];
	if (!can_tell && !summary->leak_count)
		summary->leaked_bytes = GPUTOP_UNKNOWN;
}

void
gputop_memory_findings_free(struct gputop_memory_finding *findings, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		for (size_t j = 0; j < findings[i].stack_depth; j++)
			free(findings[i].stack[j]);
		free(findings[i].stack);
		free(findings[i].description);
		free(findings[i].text);
		free(findings[i].creator);
	}
	free(findings);
}
