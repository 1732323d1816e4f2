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
#define DEADLINE_MARGIN_NS (GPUTOP_NS_PER_S / 2)
/* A program that never flushes would otherwise get no results at all. */
#define MAX_UNFLUSHED_FRAMES 16U
/* Enough for most programs to load. */
#define FRAMELESS_PATIENCE_NS (5 * GPUTOP_NS_PER_S)
#define FRAMELESS_PATIENCE_DRAWS 1024U

/* Another call takes over once it has recurred this long and this often, and 4 frames' worth. */
#define TAKE_OVER_NS (GPUTOP_NS_PER_S / 2)
#define TAKE_OVER_CALLS 8U
/* A context whose last frame is this much older than the process's has turned to helping. */
#define RETIRED_NS (2 * GPUTOP_NS_PER_S)
#define REPORT_NS GPUTOP_NS_PER_MS
#define NEEDLESS_REPORT_NS (50 * GPUTOP_NS_PER_MS)

static const struct {
	const char *option;
	const char *call;
} kinds[] = {
	[GPUTOP_BOUNDARY_SWAP] = { "swap", "a swap" },
	[GPUTOP_BOUNDARY_FINISH] = { "finish", "glFinish" },
	[GPUTOP_BOUNDARY_READPIXELS] = { "readpixels", "glReadPixels" },
	[GPUTOP_BOUNDARY_FLUSH] = { "flush", "glFlush" },
};

/* When any context last swapped, and last published a frame; 0 before that. */
static _Atomic int64_t process_swap_ns, process_frame_ns;
static _Atomic uint32_t started_contexts;

static bool
parse(struct gputop_probe *probe, const char *option)
{
	if (strncmp(option, GROUP_PREFIX, strlen(GROUP_PREFIX)) == 0) {
		probe->boundary.kind = GPUTOP_BOUNDARY_GROUP;
		probe->budget.exact_levels = GPUTOP_MAX_PASS_DEPTH;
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

	started_contexts++;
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
	struct gputop_output *output = &probe->writer.output;

	probe->boundary.is_holding = false;
	gputop_output_info(output, GPUTOP_INFO_BOUNDARY, kinds[kind].option);
	if (probe->boundary.frame_count > 0 || probe->boundary.seen_swap_ns)
		gputop_output_notice(
			output, GPUTOP_TOPIC_RUN,
			"The program changed its ways, and went on with frames that end "
			"at %s. Give --frame to keep to one kind.",
			kinds[kind].call);
	else
		gputop_output_notice(
			output, GPUTOP_TOPIC_RUN,
			"The program does not swap, so its frames end at %s (--frame %s). Give "
			"--frame to choose something else.",
			kinds[kind].call, kinds[kind].option);
	gputop_output_release(output, true);
	gputop_shaders_forget_held(&probe->shaders);
}

/* The held frames were parts of a real one, and their queries have ended. */
static void
merge_held_frames(struct gputop_probe *probe)
{
	const struct gputop_boundary *boundary = &probe->boundary;

	gputop_output_release(&probe->writer.output, false);
	gputop_results_drop_all(&probe->results);
	gputop_shaders_publish_held(probe, boundary->last_number + 1, 1);
	gputop_shaders_forget_held(&probe->shaders);
	probe->writer.record.frame = boundary->last_number;
	probe->frame_count = boundary->frame_count;
	probe->writer.cpu_clock = (struct gputop_cpu_clock){ 0 };
	probe->draws += boundary->held_counts[GPUTOP_COUNTED_DRAWS];
	probe->viewport_draws += boundary->held_counts[GPUTOP_COUNTED_DRAWS];
	for (int i = GPUTOP_COUNTED_DISPATCHES; i < GPUTOP_COUNTED_COUNT; i++)
		probe->counts[i] += boundary->held_counts[i];
	gputop_calls_merge(&probe->calls, &boundary->held_calls);
	probe->timer.frame.spoiled = true;
	probe->counters.sample.is_spoiled = probe->counters.backend != NULL;
}

static void
forget_candidates(struct gputop_boundary *boundary)
{
	boundary->usual_count -= boundary->usual_count / 4;
	if (boundary->usual_count < boundary->candidate_count)
		boundary->usual_count = boundary->candidate_count;
	boundary->candidate_count = 0;
	memset(boundary->counts, 0, sizeof(boundary->counts));
}

static __attribute__((noinline)) void
settle_on_swap(struct gputop_probe *probe)
{
	struct gputop_boundary *boundary = &probe->boundary;

	gputop_probe_end_run(probe);
	if (boundary->is_holding)
		merge_held_frames(probe);
	else if (boundary->kind != GPUTOP_BOUNDARY_SWAP)
		gputop_output_info(&probe->writer.output, GPUTOP_INFO_BOUNDARY, "swap");
	boundary->kind = GPUTOP_BOUNDARY_SWAP;
	boundary->is_searching = boundary->is_holding = false;
	boundary->candidate_count = 0;
	forget_candidates(boundary);
}

/* A swap by any context shows that the calls since the one before were parts of a frame. */
static void
notice_swaps(struct gputop_probe *probe)
{
	struct gputop_boundary *boundary = &probe->boundary;
	int64_t swap_ns = atomic_load_explicit(&process_swap_ns, memory_order_relaxed);

	if (!boundary->is_auto || swap_ns == boundary->seen_swap_ns)
		return;
	boundary->seen_swap_ns = swap_ns;
	if (boundary->is_searching || boundary->is_holding)
		settle_on_swap(probe);
	else if (boundary->candidate_count > 0)
		forget_candidates(boundary);
}

static void
hold_work(struct gputop_probe *probe)
{
	struct gputop_boundary *boundary = &probe->boundary;

	boundary->held_counts[GPUTOP_COUNTED_DRAWS] += probe->draws;
	for (int i = GPUTOP_COUNTED_DISPATCHES; i < GPUTOP_COUNTED_COUNT; i++)
		boundary->held_counts[i] += probe->counts[i];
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
	boundary->last_number = probe->writer.record.frame;
	boundary->frame_count = probe->frame_count;
	memset(boundary->held_counts, 0, sizeof(boundary->held_counts));
	gputop_calls_forget(&boundary->held_calls);
	hold_work(probe);
	gputop_output_hold(&probe->writer.output);
	gputop_calls_publish(&probe->calls, &probe->writer.output, boundary->last_number + 1);

	for (uint32_t i = 0; i < boundary->candidate_count; i++) {
		struct gputop_candidate next = boundary->candidates[i];

		if (next.kind != kind)
			continue;
		if (i + 1 == boundary->candidate_count)
			gputop_shaders_publish_held(probe, probe->writer.record.frame + 1,
						    boundary->counts[kind]);
		gputop_frame_publish_bare(probe, next.call, next.draws - previous.draws,
					  next.dispatches - previous.dispatches);
		previous = next;
	}
	boundary->candidate_count = 0;
	forget_candidates(boundary);
}

/* Returns the rarest kind of call that has come too often for one frame, or else the swap. */
static enum gputop_boundary_kind
successor(const struct gputop_probe *probe)
{
	const struct gputop_boundary *boundary = &probe->boundary;
	bool has_drawn =
		gputop_probe_draws(probe) > 0 || probe->counts[GPUTOP_COUNTED_DISPATCHES] > 0;

	if (!has_drawn || boundary->candidate_count < TAKE_OVER_CALLS + 4 * boundary->usual_count)
		return GPUTOP_BOUNDARY_SWAP;
	for (enum gputop_boundary_kind kind = GPUTOP_BOUNDARY_FINISH; kind < GPUTOP_BOUNDARY_FLUSH;
	     kind++)
		if (boundary->counts[kind] >= TAKE_OVER_CALLS)
			return kind;
	return boundary->counts[GPUTOP_BOUNDARY_FLUSH] >= FLUSHES_NEEDED ? GPUTOP_BOUNDARY_FLUSH
									 : GPUTOP_BOUNDARY_SWAP;
}

static bool
has_recurred(const struct gputop_probe *probe, enum gputop_boundary_kind kind, int64_t now_ns)
{
	const struct gputop_boundary *boundary = &probe->boundary;
	uint32_t count = boundary->counts[kind];

	if (!boundary->is_searching)
		return (now_ns - boundary->candidates[0].call.end_ns >= TAKE_OVER_NS ||
			boundary->candidate_count >= GPUTOP_MAX_CANDIDATES / 2) &&
		       successor(probe) == kind;
	if (kind != GPUTOP_BOUNDARY_FLUSH)
		return count >= WAITS_NEEDED;
	return count >= (count == boundary->candidate_count ? LONE_FLUSHES_NEEDED : FLUSHES_NEEDED);
}

static void
add_candidate(struct gputop_probe *probe, enum gputop_boundary_kind kind)
{
	struct gputop_boundary *boundary = &probe->boundary;
	int64_t now_ns = gputop_now_ns();

	boundary->candidate_count -= boundary->candidate_count == GPUTOP_MAX_CANDIDATES;
	boundary->candidates[boundary->candidate_count++] = (struct gputop_candidate){
		kind,
		gputop_probe_draws(probe),
		probe->counts[GPUTOP_COUNTED_DISPATCHES],
		{ boundary->call_begin_ns, now_ns },
	};
	boundary->counts[kind]++;
	if (!has_recurred(probe, kind, now_ns))
		return;
	gputop_frame_close(probe);
	gputop_shaders_hold(probe);
	adopt(probe, kind);
	gputop_frame_cancel(probe);
}

static bool
is_candidate(const struct gputop_probe *probe, enum gputop_boundary_kind kind)
{
	return probe->boundary.is_auto && probe->boundary.has_work_for & 1U << kind &&
	       !probe->gl.blocked;
}

bool
gputop_boundary_before(struct gputop_probe *probe, enum gputop_boundary_kind kind)
{
	struct gputop_boundary *boundary = &probe->boundary;

	notice_swaps(probe);
	if (kind == boundary->kind && (!boundary->is_auto || is_candidate(probe, kind))) {
		gputop_frame_close(probe);
		return true;
	}
	gputop_probe_split(probe);
	if (is_candidate(probe, kind))
		boundary->call_begin_ns = gputop_now_ns();
	return false;
}

/* Frames that "auto" found are kept apart from those of a window that is swapped. */
static void
finish_without_swap(struct gputop_probe *probe, int64_t now_ns, bool may_flush)
{
	struct gputop_drawable drawable = { 0 };

	if (probe->drawable && !probe->boundary.is_auto) {
		drawable = *gputop_drawables_find(&probe->drawables, probe->drawable);
		drawable.interval = GPUTOP_SWAP_INTERVAL_UNKNOWN;
	}
	if (probe->boundary.candidate_count > 0)
		forget_candidates(&probe->boundary);
	if (!probe->boundary.is_holding)
		atomic_store_explicit(&process_frame_ns, now_ns, memory_order_relaxed);
	gputop_frame_finish(probe, now_ns, drawable.id ? &drawable : NULL, may_flush);
}

static bool
has_held_enough(const struct gputop_probe *probe, int64_t now_ns)
{
	const struct gputop_output *output = &probe->writer.output;
	int64_t deadline_ns =
		atomic_load_explicit(&output->channel.header->deadline_ns, memory_order_relaxed);

	/* The signal that ends a timed run would take the held frames with it. */
	return now_ns >= probe->boundary.hold_until_ns || gputop_output_is_full(output) ||
	       (deadline_ns > 0 && now_ns >= deadline_ns - DEADLINE_MARGIN_NS);
}

void
gputop_boundary_after(struct gputop_probe *probe, enum gputop_boundary_kind kind, bool ends_frame)
{
	struct gputop_boundary *boundary = &probe->boundary;

	if (ends_frame) {
		int64_t now_ns = gputop_now_ns();

		if (boundary->is_holding) {
			hold_work(probe);
			gputop_shaders_hold(probe);
		}
		finish_without_swap(probe, now_ns, true);
		if (boundary->is_holding && has_held_enough(probe, now_ns))
			publish_held_frames(probe);
	} else {
		if (!boundary->is_holding && is_candidate(probe, kind))
			add_candidate(probe, kind);
		/* These may be frames of its own after all, which need their draws. */
		if (boundary->candidate_count < TAKE_OVER_CALLS + 4 * boundary->usual_count ||
		    gputop_probe_draws(probe) == 0)
			gputop_boundary_report_work(probe);
		if (probe->frame_count == 0)
			gputop_boundary_check_in(probe);
	}
	boundary->has_work_for &= (uint8_t) ~(1U << kind);
}

bool
gputop_boundary_before_swap(struct gputop_probe *probe)
{
	struct gputop_boundary *boundary = &probe->boundary;

	if (boundary->kind != GPUTOP_BOUNDARY_SWAP || boundary->is_searching) {
		if (!boundary->is_auto) {
			gputop_probe_split(probe);
			return false;
		}
		settle_on_swap(probe);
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

	if (!ends_frame) {
		gputop_boundary_check_in(probe);
		return;
	}
	atomic_store_explicit(&process_swap_ns, now_ns, memory_order_relaxed);
	atomic_store_explicit(&process_frame_ns, now_ns, memory_order_relaxed);
	if (succeeded)
		gputop_frame_finish(probe, now_ns, swapped, true);
	else
		gputop_frame_cancel(probe);
}

static bool
only_helps(const struct gputop_probe *probe)
{
	const struct gputop_boundary *boundary = &probe->boundary;
	int64_t frame_ns = atomic_load_explicit(&process_frame_ns, memory_order_relaxed);

	if (probe->frame_count > 0)
		return frame_ns - probe->writer.record.swap_end_ns > RETIRED_NS &&
		       !boundary->is_holding;
	return frame_ns != 0 && !(boundary->is_searching && boundary->candidate_count > 0);
}

void
gputop_boundary_report_calls(struct gputop_probe *probe, int64_t now_ns)
{
	/* Before the first frame, nothing tells a loader from the context that will draw it. */
	bool may_help = only_helps(probe) || (probe->frame_count == 0 && started_contexts > 1);

	probe->boundary.next_report_ns = now_ns + (may_help ? REPORT_NS : NEEDLESS_REPORT_NS);
	if (may_help && probe->calls.used_count > 0)
		gputop_frame_publish_calls(probe, (struct gputop_interval){ now_ns, now_ns });
}

static void
publish_piece(struct gputop_probe *probe, int64_t end_ns)
{
	struct gputop_boundary *boundary = &probe->boundary;

	gputop_frame_publish_work(probe,
				  (struct gputop_interval){ boundary->piece_begin_ns, end_ns });
	boundary->awaits_work = true;
	for (uint32_t i = 0; i < boundary->candidate_count; i++)
		boundary->candidates[i].draws = boundary->candidates[i].dispatches = 0;
}

static bool
has_worked(const struct gputop_probe *probe)
{
	return gputop_probe_draws(probe) > 0 || probe->counts[GPUTOP_COUNTED_DISPATCHES] > 0 ||
	       probe->timer.frame.stamp_count > 0;
}

void
gputop_boundary_report_work(struct gputop_probe *probe)
{
	if (probe->frame_count > 0 && !only_helps(probe))
		return;

	int64_t now_ns = gputop_now_ns();
	notice_swaps(probe);
	if (only_helps(probe) && has_worked(probe))
		publish_piece(probe, now_ns);
	else if (probe->calls.used_count > 0)
		gputop_boundary_report_calls(probe, now_ns);
}

void
gputop_boundary_leave(struct gputop_probe *probe)
{
	gputop_boundary_report_work(probe);
	/* GTK builds its shaders in a first context, and may never make that current again. */
	if (probe->frame_count == 0 && probe->calls.used_count > 0) {
		int64_t now_ns = gputop_now_ns();

		gputop_frame_publish_calls(probe, (struct gputop_interval){ now_ns, now_ns });
	}
}

void
gputop_boundary_group_ended(struct gputop_probe *probe, uint32_t name)
{
	struct gputop_boundary *boundary = &probe->boundary;

	if (boundary->kind != GPUTOP_BOUNDARY_GROUP || name != boundary->group_name)
		return;

	probe->budget.exact_levels = probe->passes.depth + 1;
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

	if (probe->frame_count > 0 || process_frame_ns ||
	    (gputop_probe_draws(probe) == 0 && probe->counts[GPUTOP_COUNTED_DISPATCHES] == 0))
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
	    gputop_probe_draws(probe) >= FRAMELESS_PATIENCE_DRAWS)
		explain(probe);
}

void
gputop_boundary_conclude(struct gputop_probe *probe)
{
	struct gputop_boundary *boundary = &probe->boundary;

	gputop_probe_unready(probe);
	notice_swaps(probe);
	for (enum gputop_boundary_kind kind = GPUTOP_BOUNDARY_FINISH; kind < GPUTOP_BOUNDARY_GROUP;
	     kind++)
		if (boundary->is_searching ? boundary->counts[kind] > 1 : successor(probe) == kind)
			adopt(probe, kind);
	if (boundary->is_holding)
		publish_held_frames(probe);
	else if (only_helps(probe) && has_worked(probe))
		publish_piece(probe, boundary->piece_begin_ns);
	else
		gputop_boundary_report_calls(probe, gputop_now_ns());
	explain(probe);
}
