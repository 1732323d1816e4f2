#include "model/frames/verdict.h"

#include "model/cpu/cpu.h"
#include "model/distribution.h"
#include "model/frames/verdict_wording.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

#define SATURATED 0.9
/* A rasteriser's threads and the X server take turns, so none of them is saturated alone. */
#define SOFTWARE_BUSY_CORES 0.7
#define STARVED_SHARE 0.3
#define REFRESH_TOLERANCE 0.02
/* A compositor with no real display rounds its period down to whole milliseconds. */
#define VIRTUAL_DISPLAY_TOLERANCE 0.05
#define MAX_PACED_SPREAD 0.1
/* No display refreshes this often in a window, so later frames need not be kept. */
#define MAX_PACED_FRAMES 256
/* A run shorter than a window is judged if it has this many frames. */
#define MIN_FRAMES 10
/* One window has too few looks at the thread to say where it waits. */
#define LOOK_BACK_NS (3 * GPUTOP_NS_PER_S)
/* Above this, evidence is given for the whole run, so that it agrees with the tables. */
#define NEARLY_ALWAYS 0.85

struct gputop_verdict_tally {
	struct verdict_window window;
	struct gputop_distribution frame_ns; /* the window's first frames */
	int64_t first_ns, last_ns;
	uint32_t tid;
	double unread_ms;                 /* since the process's load was last read */
	bool ends_in_wait, lists_its_end; /* as the context says */
	uint64_t counts[REASON_COUNT], uneven_count;
	struct verdict_window totals[REASON_COUNT], all;
};

/* A window, and what else is known of its time. */
struct evidence {
	struct verdict_window *window;
	const struct gputop_context *context;
	enum gputop_wait_kind blocked_in; /* RUNNING if it was not seen blocked */
	double driver_share;              /* of the time, seen waiting inside the driver */
};

static void
add_quantity(struct verdict_window *window, enum quantity quantity, double value, double weight)
{
	if (isnan(value))
		return;
	window->sums[quantity] += value;
	window->weights[quantity] += weight;
}

static double
class_ms(const struct gputop_frame *frame, enum gputop_call_class call_class)
{
	return frame->detail && frame->detail->call_count
		       ? gputop_ns_to_ms(gputop_frame_call_ns(frame, call_class))
		       : 0;
}

static void
add_load(struct gputop_verdict_tally *tally, const struct gputop_frame *frame)
{
	double weight = tally->unread_ms;

	add_quantity(&tally->window, PROCESS_CORES, frame->process_cores * weight, weight);
	add_quantity(&tally->window, BUSIEST_THREAD, frame->busiest_thread_cores * weight, weight);
	add_quantity(&tally->window, OTHER_THREAD, frame->other_thread_cores * weight, weight);
	add_quantity(&tally->window, READY, frame->ready_share * weight, weight);
	tally->unread_ms = 0;
}

static void
add_frame(struct gputop_verdict_tally *tally, const struct gputop_frame *frame)
{
	struct verdict_window *window = &tally->window;
	double frame_ms = gputop_ns_to_ms(frame->frame_ns), cpu_ms = gputop_ns_to_ms(frame->cpu_ns);
	double swap_ms = gputop_ns_to_ms(frame->swap_ns) + class_ms(frame, GPUTOP_CALL_ACQUIRE);
	double sync_ms = class_ms(frame, GPUTOP_CALL_SYNC) + class_ms(frame, GPUTOP_CALL_READBACK);

	if (tally->lists_its_end)
		sync_ms = fmax(0, sync_ms - swap_ms);

	double outside_ms = fmax(0, frame_ms - swap_ms - sync_ms);
	if (frame->spin_ns != GPUTOP_UNKNOWN && cpu_ms > 0)
		cpu_ms = fmax(0, cpu_ms - gputop_ns_to_ms(frame->spin_ns));
	if (cpu_ms > outside_ms && !isnan(swap_ms))
		cpu_ms = outside_ms;

	window->frames++;
	window->frame_ns += (double)frame->frame_ns;
	window->swap_interval = frame->swap_interval;
	add_quantity(window, OWN_CPU, cpu_ms, frame_ms);
	add_quantity(window, BLOCKED, frame->wait_ns == GPUTOP_UNKNOWN ? NAN : outside_ms - cpu_ms,
		     frame_ms);
	add_quantity(window, SWAP, tally->ends_in_wait ? 0 : swap_ms, frame_ms);
	add_quantity(window, SYNC, tally->ends_in_wait ? sync_ms + swap_ms : sync_ms, frame_ms);
	add_quantity(window, GPU, gputop_ns_to_ms(frame->gpu_ns), frame_ms);
	add_quantity(window, GPU_LAG,
		     gputop_ns_to_ms(frame->gpu_begin_ns) - gputop_ns_to_ms(frame->end_ns) +
			     frame_ms,
		     frame_ms);
	tally->unread_ms += frame_ms;
	if (!isnan(frame->process_cores) || !isnan(frame->busiest_thread_cores))
		add_load(tally, frame);
}

static bool
is_near_period(double frame_ns, double hertz, double faster)
{
	double error = frame_ns * hertz / 1e9 - 1;

	return error > -faster && error < REFRESH_TOLERANCE;
}

static bool
keeps_pace(const struct verdict_window *window, double hertz, double faster)
{
	return is_near_period(window->frame_ns / window->frames, hertz, faster) ||
	       is_near_period(window->median_ns, hertz, faster);
}

/* The time that the thread gave up its core by choice, outside the swap. */
static double
yielded(const struct verdict_window *window)
{
	return mean(window, BLOCKED) - fmax(mean(window, READY), 0);
}

/* Mesa's GPU drivers wait for the display at the next frame's first draw, not in the swap. */
static bool
may_wait_for_display(const struct evidence *evidence)
{
	return yielded(evidence->window) >= 0.1 && (evidence->blocked_in == GPUTOP_WAIT_RUNNING ||
						    evidence->blocked_in == GPUTOP_WAIT_DRIVER ||
						    evidence->blocked_in == GPUTOP_WAIT_DISPLAY);
}

/* Returns the refresh rate that the frames keep to, or 0. */
static double
matching_refresh_hz(const struct evidence *evidence)
{
	static const double usual_hz[] = { 30, 50, 60, 72, 75, 90, 100, 120, 144, 165, 240, 360 };
	const struct verdict_window *window = evidence->window;
	double hertz =
		strtod(gputop_context_info(evidence->context, GPUTOP_INFO_REFRESH_MILLIHERTZ, "0"),
		       NULL) /
		1000;
	bool waits_in_swap = mean(window, SWAP) > fmax(mean(window, BLOCKED), 0.1);
	bool interval_known = window->swap_interval != GPUTOP_SWAP_INTERVAL_UNKNOWN;
	int interval = interval_known ? abs(window->swap_interval) : 1;

	/* A toolkit waits for the compositor's frame callback in its event loop. */
	if (!interval || !(waits_in_swap || may_wait_for_display(evidence) ||
			   (hertz > 0 && evidence->blocked_in == GPUTOP_WAIT_EVENTS)))
		return 0;
	if (hertz > 0 && keeps_pace(window, hertz / interval, VIRTUAL_DISPLAY_TOLERANCE))
		return hertz;

	/* Any other match could be chance, or a frame limiter's. */
	if (window->spread_ns > MAX_PACED_SPREAD * window->median_ns ||
	    (!waits_in_swap &&
	     (hertz > 0 || !interval_known || gputop_context_is_software(evidence->context))))
		return 0;
	if (hertz > 0 && keeps_pace(window, hertz / (interval + 1), REFRESH_TOLERANCE))
		return hertz;
	/* Mesa's glXGetMscRateOML gives the screen's mode, which need not be this monitor's. */
	for (size_t i = 0; i < GPUTOP_COUNT(usual_hz); i++) {
		if (keeps_pace(window, usual_hz[i] / interval, REFRESH_TOLERANCE))
			return usual_hz[i];
	}
	return 0;
}

/* The process's own other threads would be work to cut, and no starvation. */
static bool
is_starved(const struct verdict_window *window)
{
	double ready = mean(window, READY);
	double own_rivals =
		mean(window, PROCESS_CORES) - mean(window, OWN_CPU) - mean(window, SWAP);

	return ready >= STARVED_SHARE && !(own_rivals >= 0.8 * ready) && yielded(window) < ready;
}

/* A busy thread elsewhere explains nothing while this one sleeps or reads. */
static bool
waits_for_itself(const struct evidence *evidence)
{
	return mean(evidence->window, BLOCKED) >
		       mean(evidence->window, SWAP) + mean(evidence->window, SYNC) &&
	       (evidence->blocked_in == GPUTOP_WAIT_SLEEP ||
		evidence->blocked_in == GPUTOP_WAIT_IO ||
		evidence->blocked_in == GPUTOP_WAIT_EVENTS);
}

/* A video player sleeps on a condition with a timeout, so that it can be woken early. */
static bool
keeps_own_time(const struct evidence *evidence)
{
	const struct verdict_window *window = evidence->window;
	const char *call = gputop_waits_place(evidence->context->session->cpu, window->wait)->call;

	return call && (strstr(call, "timedwait") || strstr(call, "clockwait")) &&
	       !(mean(window, OTHER_THREAD) >= 0.5) && window->spread_ns <= window->median_ns / 4;
}

static enum reason
reason_for_idling(const struct evidence *evidence)
{
	if (mean(evidence->window, SWAP) > mean(evidence->window, BLOCKED))
		return HELD_IN_SWAP;
	switch (evidence->blocked_in) {
	case GPUTOP_WAIT_SLEEP:
	case GPUTOP_WAIT_EVENTS:
		return LIMITED;
	case GPUTOP_WAIT_IO:
		return BLOCKED_ON_IO;
	case GPUTOP_WAIT_LOCK:
		if (keeps_own_time(evidence))
			return LIMITED;
		return mean(evidence->window, OTHER_THREAD) >= SATURATED ? OTHER_THREAD_BUSY
									 : BLOCKED_ON_LOCK;
	default:
		return BLOCKED_OTHERWISE;
	}
}

static enum reason
judge_software(const struct evidence *evidence)
{
	const struct verdict_window *window = evidence->window;
	double cores = mean(window, PROCESS_CORES);
	bool saturated = mean(window, BUSIEST_THREAD) >= SATURATED;
	bool in_driver =
		fmax(mean(window, SWAP) + mean(window, SYNC), evidence->driver_share) > 0.3;

	if (mean(window, OWN_CPU) >= SATURATED)
		return PROGRAM_BUSY;
	if (is_starved(window))
		return STARVED;
	if (window->refresh_hz > 0 && !saturated && !(mean(window, SYNC) > 0.5))
		return PACED;
	if (waits_for_itself(evidence) ||
	    (evidence->blocked_in == GPUTOP_WAIT_LOCK && yielded(window) > 0.5))
		return yielded(window) >= 0.1 ? reason_for_idling(evidence) : PROGRAM_BUSY;
	if (saturated)
		return in_driver ? RASTERISER_BUSY : PROGRAM_BUSY;
	/* A wait for the rasteriser is CPU work, even when a busy machine gives it few cores. */
	if (fmax(mean(window, SYNC), evidence->driver_share) > 0.4 &&
	    (!isnan(cores) || mean(window, SYNC) > 0.4))
		return RASTERISER_BUSY;
	if (evidence->blocked_in == GPUTOP_WAIT_DRIVER && yielded(window) >= 0.25 && !isnan(cores))
		return RASTERISER_BUSY;
	if (cores >= SOFTWARE_BUSY_CORES && yielded(window) < 0.25)
		return in_driver ? RASTERISER_BUSY : PROGRAM_BUSY;
	/* With no look at the thread, a draw that waits for an earlier pass is like a sleep. */
	if (cores >= SOFTWARE_BUSY_CORES && in_driver)
		return BLOCKED_BESIDE_RASTERISER;
	return isnan(cores) ? NO_PROCESS_TIME : reason_for_idling(evidence);
}

static enum reason
judge_hardware(const struct evidence *evidence)
{
	const struct verdict_window *window = evidence->window;
	double cpu = mean(window, OWN_CPU), sync = mean(window, SYNC);
	double gpu = gputop_context_trusts_gpu_time(evidence->context) ? mean(window, GPU) : NAN;
	/* A GPU that is fed slowly has long spans too, but it never falls behind. */
	bool is_fed_slowly =
		gpu < 1.1 && mean(window, GPU_LAG) < 0.5 &&
		(cpu >= SATURATED || (mean(window, OTHER_THREAD) >= SATURATED && sync < 0.5));

	if (gpu >= SATURATED && !is_fed_slowly)
		return GPU_BUSY;
	if (isnan(cpu))
		return NO_CPU_TIME;
	if (cpu >= SATURATED)
		return PROGRAM_BUSY;
	if (is_starved(window))
		return STARVED;
	if (isnan(gpu) && !waits_for_itself(evidence))
		return NO_GPU_TIME;
	if (window->refresh_hz > 0)
		return PACED;
	if (sync >= 0.2 && gpu >= 0.2 && cpu + fmax(gpu, sync) >= 0.75)
		return TAKING_TURNS;
	if (waits_for_itself(evidence) || evidence->blocked_in == GPUTOP_WAIT_LOCK)
		return reason_for_idling(evidence);
	if (mean(window, OTHER_THREAD) >= SATURATED)
		return DRIVER_BUSY;
	/* The driver can do its work inside the swap, on the program's thread. */
	if (mean(window, BUSIEST_THREAD) >= SATURATED)
		return cpu >= mean(window, SWAP) ? PROGRAM_BUSY : DRIVER_BUSY;
	return reason_for_idling(evidence);
}

static void
look_at_waits(const struct gputop_verdict_tally *tally, struct evidence *evidence)
{
	const struct gputop_cpu *cpu = evidence->context->session->cpu;
	struct gputop_range range = { tally->last_ns - LOOK_BACK_NS, tally->last_ns };

	evidence->window->wait = GPUTOP_NONE;
	if (!cpu->waits.looks.count)
		return;
	if (range.begin_ns < tally->first_ns)
		range.begin_ns = tally->first_ns;

	struct gputop_wait_summary waits =
		gputop_waits_summarize(cpu, evidence->context->pid, (int32_t)tally->tid, &range);
	evidence->driver_share = waits.share[GPUTOP_WAIT_DRIVER];
	/* The swap has its own figure: this is about the rest of the frame. */
	waits.share[GPUTOP_WAIT_DRIVER] -=
		fmax(mean(evidence->window, SWAP) + mean(evidence->window, SYNC), 0);
	waits.share[GPUTOP_WAIT_RUNNING] = 0;
	for (int kind = GPUTOP_WAIT_SLEEP; kind < GPUTOP_WAIT_KIND_COUNT; kind++) {
		if (waits.share[kind] > waits.share[evidence->blocked_in]) {
			evidence->blocked_in = kind;
			evidence->window->wait = waits.places[kind];
		}
	}
}

static enum reason
judge(struct gputop_verdict_tally *tally, struct verdict_window *window,
      const struct gputop_context *context)
{
	struct evidence evidence = { .window = window, .context = context };

	look_at_waits(tally, &evidence);
	window->median_ns = gputop_distribution_percentile(&tally->frame_ns, 0.5);
	window->spread_ns = gputop_distribution_percentile(&tally->frame_ns, 0.75) -
			    gputop_distribution_percentile(&tally->frame_ns, 0.25);
	window->refresh_hz = matching_refresh_hz(&evidence);
	if (!gputop_context_is_software(context))
		return judge_hardware(&evidence);
	return isnan(mean(window, OWN_CPU)) ? NO_CPU_TIME : judge_software(&evidence);
}

static void
add_window(struct verdict_window *totals, const struct verdict_window *window)
{
	totals->frames += window->frames;
	totals->frame_ns += window->frame_ns;
	totals->refresh_hz = window->refresh_hz;
	totals->wait = window->wait;
	for (int i = 0; i < QUANTITY_COUNT; i++)
		add_quantity(totals, i, window->sums[i], window->weights[i]);
}

static void
close_window(struct gputop_verdict_tally *tally, const struct gputop_context *context)
{
	enum reason reason = judge(tally, &tally->window, context);

	tally->counts[reason]++;
	tally->uneven_count += tally->window.spread_ns > tally->window.median_ns / 2;
	add_window(&tally->totals[reason], &tally->window);
	add_window(&tally->all, &tally->window);
	tally->window = (struct verdict_window){ 0 };
	gputop_distribution_free(&tally->frame_ns);
}

struct gputop_verdict_tally *
gputop_verdict_tally_new(void)
{
	struct gputop_verdict_tally *tally = gputop_alloc(1, sizeof(*tally));

	tally->frame_ns.exact_limit = MAX_PACED_FRAMES;
	tally->first_ns = INT64_MIN;
	return tally;
}

void
gputop_verdict_tally_add(struct gputop_verdict_tally *tally, const struct gputop_context *context,
			 const struct gputop_frame *frame)
{
	if (tally->window.frames == 0) {
		tally->ends_in_wait = gputop_context_ends_in_wait(context);
		tally->lists_its_end = gputop_context_lists_its_end(context);
	}
	if (tally->first_ns == INT64_MIN)
		tally->first_ns = frame->end_ns - frame->frame_ns;
	tally->last_ns = frame->end_ns;
	tally->tid = frame->tid;
	add_frame(tally, frame);
	if (tally->frame_ns.count < MAX_PACED_FRAMES)
		gputop_distribution_add(&tally->frame_ns, (double)frame->frame_ns);
	if (tally->window.frame_ns >= (double)GPUTOP_VERDICT_WINDOW_NS)
		close_window(tally, context);
}

void
gputop_verdict_tally_free(struct gputop_verdict_tally *tally)
{
	gputop_distribution_free(&tally->frame_ns);
	free(tally);
}

/* The commonest reason for the verdict that over half of the windows have, or else TOO_SHORT. */
static enum reason
main_reason(const struct gputop_verdict_tally *tally, const struct gputop_judgement *judgement,
	    uint64_t window_count)
{
	enum reason reason = TOO_SHORT;

	for (int i = 0; i < REASON_COUNT; i++) {
		if (judgement->windows[gputop_reason_verdict(i)] > window_count / 2 &&
		    tally->counts[i] > tally->counts[reason])
			reason = i;
	}
	return reason;
}

struct gputop_judgement
gputop_verdict_tally_judgement(struct gputop_verdict_tally *tally,
			       const struct gputop_context *context, double idle_s,
			       double median_ms)
{
	struct gputop_judgement judgement = { .cap_fps = NAN, .headroom_ms = NAN };
	struct verdict_window window = tally->window, all = tally->all;
	uint64_t window_count = 0;

	for (int i = 0; i < REASON_COUNT; i++) {
		judgement.windows[gputop_reason_verdict(i)] += tally->counts[i];
		window_count += tally->counts[i];
	}

	enum reason reason = main_reason(tally, &judgement, window_count);
	double share = 1;
	add_window(&all, &window);
	if (idle_s * 1e9 > all.frame_ns) {
		gputop_judgement_word(&judgement, IDLE, &all,
				      idle_s / (idle_s + all.frame_ns / 1e9), context);
		return judgement;
	}
	if (window_count && reason == TOO_SHORT) {
		gputop_judgement_word_mixed(&judgement, window_count);
		return judgement;
	}
	if (window_count) {
		window = tally->totals[reason];
		share = window.frame_ns / tally->all.frame_ns;
	} else if (window.frames >= MIN_FRAMES && window.frame_ns > 0) {
		reason = judge(tally, &window, context);
	}
	if (window_count && share >= NEARLY_ALWAYS) {
		memcpy(window.sums, all.sums, sizeof(all.sums));
		memcpy(window.weights, all.weights, sizeof(all.weights));
		window.frames = all.frames;
		window.frame_ns = all.frame_ns;
		share = 1;
	}
	/* Frames that take turns at two speeds have no median to speak of. */
	window.median_ns = tally->uneven_count > window_count / 2 ? window.frame_ns / window.frames
								  : median_ms * 1e6;
	gputop_judgement_word(&judgement, reason, &window, share, context);
	return judgement;
}
