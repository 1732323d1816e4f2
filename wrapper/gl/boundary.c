#include "wrapper/core/settings.h"
#include "wrapper/gl/check_in.h"
#include "wrapper/gl/frame.h"

#include <string.h>

#define GROUP_PREFIX "group:"
/* A frame can have several flushes, so they have to recur more, above all beside a rarer call. */
#define WAITS_NEEDED 3U
#define LONE_FLUSHES_NEEDED 16U
#define FLUSHES_NEEDED 64U
#define OFFSCREEN_HOLD_NS (GPUTOP_NS_PER_S / 2)
#define WINDOW_HOLD_NS (3 * GPUTOP_NS_PER_S)
/* A program that never flushes would otherwise get no results at all. */
#define MAX_UNFLUSHED_FRAMES 16U
/* Enough for most programs to load. */
#define FRAMELESS_PATIENCE_NS (5 * GPUTOP_NS_PER_S)
#define FRAMELESS_PATIENCE_DRAWS 1024U

_Static_assert(2 * WAITS_NEEDED + FLUSHES_NEEDED <= GPUTOP_MAX_CANDIDATES, "room for a search");

static const struct {
	const char *option;
	const char *call;
} kinds[] = {
	[GPUTOP_BOUNDARY_SWAP] = { "swap", "a swap" },
	[GPUTOP_BOUNDARY_FINISH] = { "finish", "glFinish" },
	[GPUTOP_BOUNDARY_READPIXELS] = { "readpixels", "glReadPixels" },
	[GPUTOP_BOUNDARY_FLUSH] = { "flush", "glFlush" },
};

static atomic_bool process_has_swapped;

static bool
parse(struct gputop_probe *probe, const char *option)
{
	if (strncmp(option, GROUP_PREFIX, strlen(GROUP_PREFIX)) == 0) {
		probe->boundary.kind = GPUTOP_BOUNDARY_GROUP;
		probe->boundary.group_name = gputop_output_name(
			&probe->writer.output, option + strlen(GROUP_PREFIX), SIZE_MAX);
		return true;
	}
	for (size_t kind = 0; kind < GPUTOP_COUNT(kinds); kind++) {
		if (strcmp(option, kinds[kind].option) == 0) {
			probe->boundary.kind = (enum gputop_boundary_kind)kind;
			return true;
		}
	}
	return false;
}

void
gputop_boundary_start(struct gputop_probe *probe)
{
	const char *option = gputop_settings()->frame;

	if (parse(probe, option)) {
		gputop_output_info(&probe->writer.output, GPUTOP_INFO_BOUNDARY, option);
		return;
	}
	if (*option && strcmp(option, "auto") != 0)
		gputop_output_notice(
			&probe->writer.output, GPUTOP_TOPIC_RUN,
			"GPUTOP_FRAME is \"%s\", and is taken as auto. It can be auto, swap, "
			"finish, flush, readpixels or group:NAME.",
			option);
	probe->boundary.is_auto = probe->boundary.is_searching = true;
	gputop_output_info(&probe->writer.output, GPUTOP_INFO_BOUNDARY, "swap");
}

static void
publish_held_frames(struct gputop_probe *probe)
{
	enum gputop_boundary_kind kind = probe->boundary.kind;

	probe->boundary.is_holding = false;
	gputop_output_info(&probe->writer.output, GPUTOP_INFO_BOUNDARY, kinds[kind].option);
	gputop_output_notice(
		&probe->writer.output, GPUTOP_TOPIC_RUN,
		"The program does not swap, so its frames end at %s (--frame %s). Give "
		"--frame to choose something else.",
		kinds[kind].call, kinds[kind].option);
	gputop_output_release(&probe->writer.output, true);
}

/* The held frames were parts of the first real one, and their queries have ended. */
static void
merge_held_frames(struct gputop_probe *probe)
{
	gputop_output_release(&probe->writer.output, false);
	gputop_results_drop_all(&probe->results);
	probe->writer.record.frame = 0;
	probe->writer.cpu_clock = (struct gputop_cpu_clock){ 0 };
	probe->draws += probe->boundary.held_draws;
	probe->viewport_draws += probe->boundary.held_draws;
	probe->dispatches += probe->boundary.held_dispatches;
	gputop_calls_merge(&probe->calls, &probe->boundary.held_calls);
	probe->timer.frame.spoiled = true;
	probe->counters.sample.is_spoiled = probe->counters.backend != NULL;
}

static void
settle_on_swap(struct gputop_probe *probe)
{
	struct gputop_boundary *boundary = &probe->boundary;

	if (boundary->is_holding)
		merge_held_frames(probe);
	else if (boundary->kind != GPUTOP_BOUNDARY_SWAP)
		gputop_output_info(&probe->writer.output, GPUTOP_INFO_BOUNDARY, "swap");
	boundary->kind = GPUTOP_BOUNDARY_SWAP;
	boundary->is_auto = boundary->is_searching = boundary->is_holding = false;
}

static void
hold_work(struct gputop_probe *probe)
{
	struct gputop_boundary *boundary = &probe->boundary;

	boundary->held_draws += probe->draws;
	boundary->held_dispatches += probe->dispatches;
	gputop_calls_merge(&boundary->held_calls, &probe->calls);
}

/*
 * Makes frames of the candidates of one kind. They are too late for any query, and the first gets
 * all their timed calls, most of which are the program's loading.
 */
static void
adopt(struct gputop_probe *probe, enum gputop_boundary_kind kind)
{
	struct gputop_boundary *boundary = &probe->boundary;
	struct gputop_candidate previous = { 0 };

	boundary->kind = kind;
	boundary->is_searching = false;
	boundary->is_holding = true;
	boundary->hold_until_ns =
		gputop_now_ns() + (probe->has_window ? WINDOW_HOLD_NS : OFFSCREEN_HOLD_NS);
	hold_work(probe);
	gputop_output_hold(&probe->writer.output);
	gputop_calls_publish(&probe->calls, &probe->writer.output, 1);

	for (uint32_t i = 0; i < boundary->candidate_count; i++) {
		struct gputop_candidate next = boundary->candidates[i];

		if (next.kind != kind)
			continue;
		gputop_frame_publish_bare(probe, next.begin_ns, next.end_ns,
					  next.draws - previous.draws,
					  next.dispatches - previous.dispatches);
		previous = next;
	}
}

static void
add_candidate(struct gputop_probe *probe, enum gputop_boundary_kind kind)
{
	struct gputop_boundary *boundary = &probe->boundary;
	uint32_t needed = WAITS_NEEDED;

	boundary->candidates[boundary->candidate_count++] = (struct gputop_candidate){
		kind, probe->draws, probe->dispatches, boundary->call_begin_ns, gputop_now_ns(),
	};
	boundary->counts[kind]++;
	if (kind == GPUTOP_BOUNDARY_FLUSH)
		needed = boundary->counts[kind] == boundary->candidate_count ? LONE_FLUSHES_NEEDED
									     : FLUSHES_NEEDED;
	if (boundary->counts[kind] < needed)
		return;
	gputop_frame_close(probe);
	adopt(probe, kind);
	gputop_frame_cancel(probe);
}

static bool
is_candidate(const struct gputop_probe *probe, enum gputop_boundary_kind kind)
{
	return probe->boundary.has_work_for & 1U << kind && !probe->gl.blocked;
}

bool
gputop_boundary_before(struct gputop_probe *probe, enum gputop_boundary_kind kind)
{
	struct gputop_boundary *boundary = &probe->boundary;

	if ((boundary->is_searching || boundary->is_holding) &&
	    atomic_load_explicit(&process_has_swapped, memory_order_relaxed))
		settle_on_swap(probe);
	if (kind == boundary->kind && (!boundary->is_auto || is_candidate(probe, kind))) {
		gputop_frame_close(probe);
		return true;
	}
	gputop_probe_split(probe);
	if (boundary->is_searching)
		boundary->call_begin_ns = gputop_now_ns();
	return false;
}

/* Frames that "auto" found are kept apart from those of a window that is swapped later. */
static void
finish_without_swap(struct gputop_probe *probe, int64_t now_ns, bool may_flush)
{
	struct gputop_drawable drawable = { 0 };

	if (probe->drawable && !probe->boundary.is_auto) {
		drawable = *gputop_drawables_find(&probe->drawables, probe->drawable);
		drawable.interval = GPUTOP_SWAP_INTERVAL_UNKNOWN;
	}
	gputop_frame_finish(probe, now_ns, drawable.id ? &drawable : NULL, may_flush);
}

void
gputop_boundary_after(struct gputop_probe *probe, enum gputop_boundary_kind kind, bool ends_frame)
{
	struct gputop_boundary *boundary = &probe->boundary;

	if (ends_frame) {
		int64_t now_ns = gputop_now_ns();

		if (boundary->is_holding)
			hold_work(probe);
		finish_without_swap(probe, now_ns, true);
		if (boundary->is_holding && (now_ns >= boundary->hold_until_ns ||
					     gputop_output_is_full(&probe->writer.output)))
			publish_held_frames(probe);
	} else if (probe->writer.record.frame == 0) {
		if (boundary->is_searching && is_candidate(probe, kind))
			add_candidate(probe, kind);
		gputop_boundary_check_in(probe);
	}
	boundary->has_work_for &= (uint8_t) ~(1U << kind);
}

bool
gputop_boundary_before_swap(struct gputop_probe *probe)
{
	if (probe->boundary.is_auto) {
		settle_on_swap(probe);
		atomic_store_explicit(&process_has_swapped, true, memory_order_relaxed);
	}
	if (probe->boundary.kind != GPUTOP_BOUNDARY_SWAP) {
		gputop_probe_split(probe);
		return false;
	}
	gputop_frame_close(probe);
	return true;
}

void
gputop_boundary_after_swap(struct gputop_probe *probe, bool ends_frame, uint64_t drawable,
			   bool succeeded)
{
	int64_t now_ns = gputop_now_ns();
	const struct gputop_drawable *swapped =
		succeeded ? gputop_drawables_swapped(probe, drawable) : NULL;

	if (!ends_frame)
		gputop_boundary_check_in(probe);
	else if (succeeded)
		gputop_frame_finish(probe, now_ns, swapped, true);
	else
		gputop_frame_cancel(probe);
}

void
gputop_boundary_group_ended(struct gputop_probe *probe, uint32_t name)
{
	struct gputop_boundary *boundary = &probe->boundary;

	if (boundary->kind != GPUTOP_BOUNDARY_GROUP || name != boundary->group_name)
		return;

	/* Asking for the results of the frame that ends here would flush, so ask before it does. */
	if (boundary->has_flushed ||
	    gputop_results_count(&probe->results) >= MAX_UNFLUSHED_FRAMES) {
		gputop_results_collect(probe, gputop_now_ns());
		gputop_timer_calibrate(&probe->timer, gputop_now_ns());
	}
	boundary->has_flushed = false;
	gputop_frame_close(probe);
	finish_without_swap(probe, gputop_now_ns(), false);
}

/* Says so if there have been draws and no frame. */
static void
explain(struct gputop_probe *probe)
{
	const struct gputop_boundary *boundary = &probe->boundary;

	if (probe->writer.record.frame > 0 || (probe->draws == 0 && probe->dispatches == 0) ||
	    atomic_load_explicit(&process_has_swapped, memory_order_relaxed))
		return;
	if (boundary->is_auto)
		gputop_output_notice(
			&probe->writer.output, GPUTOP_TOPIC_RUN,
			"A context has drawn without a swap, or a recurring glFinish, "
			"glReadPixels or glFlush, to end a frame. If it has a debug group "
			"around each frame, give --frame group:NAME.");
	else
		gputop_output_notice(
			&probe->writer.output, GPUTOP_TOPIC_RUN,
			"A context has drawn without reaching the end of a frame (--frame "
			"%s). Try --frame auto.",
			gputop_settings()->frame);
}

void
gputop_boundary_check_in(struct gputop_probe *probe)
{
	int64_t now_ns = gputop_now_ns();

	if (now_ns < probe->writer.next_check_in_ns)
		return;
	gputop_probe_check_in(probe, now_ns);
	if (now_ns - probe->writer.created_ns > FRAMELESS_PATIENCE_NS &&
	    probe->draws >= FRAMELESS_PATIENCE_DRAWS)
		explain(probe);
}

void
gputop_boundary_conclude(struct gputop_probe *probe)
{
	struct gputop_boundary *boundary = &probe->boundary;

	if (boundary->is_auto && atomic_load_explicit(&process_has_swapped, memory_order_relaxed) &&
	    (boundary->is_searching || boundary->is_holding))
		settle_on_swap(probe);
	for (enum gputop_boundary_kind kind = GPUTOP_BOUNDARY_FINISH; kind < GPUTOP_BOUNDARY_GROUP;
	     kind++)
		if (boundary->is_searching && boundary->counts[kind] > 1)
			adopt(probe, kind);
	if (boundary->is_holding)
		publish_held_frames(probe);
	explain(probe);
}
