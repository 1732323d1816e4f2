#include "model/frames/verdict.h"

#include "model/distribution.h"
#include "model/frames/verdict_wording.h"
#include "util/memory.h"

#include <stdlib.h>

#define SATURATED 0.9
/* A rasteriser's threads and the X server take turns, so none of them is saturated alone. */
#define SOFTWARE_BUSY_CORES 0.7
#define REFRESH_TOLERANCE 0.02
/* A compositor with no real display rounds its period down to whole milliseconds. */
#define VIRTUAL_DISPLAY_TOLERANCE 0.05
#define MAX_PACED_SPREAD 0.1
/* No display refreshes this often in a window, so later frames need not be kept. */
#define MAX_PACED_FRAMES 256
/* A run shorter than a window is judged if it has this many frames. */
#define MIN_FRAMES 10

struct gputop_verdict_tally {
	struct window window;
	struct gputop_distribution frame_ns; /* the window's first frames */
	uint64_t counts[REASON_COUNT];
	struct window totals[REASON_COUNT];
};

static void
add_quantity(struct window *window, enum quantity quantity, double value, double weight)
{
	if (isnan(value))
		return;
	window->sums[quantity] += value;
	window->weights[quantity] += weight;
}

static void
add_frame(struct window *window, const struct gputop_frame *frame)
{
	double frame_ms = gputop_ns_to_ms(frame->frame_ns),
	       swap_ms = gputop_ns_to_ms(frame->swap_ns);
	double cpu_ms = gputop_ns_to_ms(frame->cpu_ns), sync_ms = 0;

	if (frame->detail)
		sync_ms = gputop_ns_to_ms(gputop_frame_call_ns(frame, GPUTOP_CALL_SYNC)) +
			  gputop_ns_to_ms(gputop_frame_call_ns(frame, GPUTOP_CALL_READBACK));
	if (cpu_ms > frame_ms - swap_ms - sync_ms)
		cpu_ms = fmax(0, frame_ms - swap_ms - sync_ms);

	window->frames++;
	window->frame_ns += (double)frame->frame_ns;
	window->swap_interval = frame->swap_interval;
	add_quantity(window, OWN_CPU, cpu_ms, frame_ms);
	add_quantity(window, BLOCKED, gputop_ns_to_ms(frame->wait_ns), frame_ms);
	add_quantity(window, SWAP, swap_ms, frame_ms);
	add_quantity(window, SYNC, sync_ms, frame_ms);
	add_quantity(window, GPU, gputop_ns_to_ms(frame->gpu_ns), frame_ms);
	add_quantity(window, GPU_LAG,
		     gputop_ns_to_ms(frame->gpu_begin_ns) - gputop_ns_to_ms(frame->end_ns) +
			     frame_ms,
		     frame_ms);
	add_quantity(window, PROCESS_CORES, frame->process_cores, 1);
	add_quantity(window, BUSIEST_THREAD, frame->busiest_thread_cores, 1);
}

static bool
is_near_period(double frame_ns, double hertz, double faster)
{
	double error = frame_ns * hertz / 1e9 - 1;

	return error > -faster && error < REFRESH_TOLERANCE;
}

static bool
keeps_pace(const struct window *window, double hertz, double faster)
{
	return is_near_period(window->frame_ns / window->frames, hertz, faster) ||
	       is_near_period(window->median_ns, hertz, faster);
}

/* Returns the refresh rate that the frames keep to, or 0. */
static double
matching_refresh_hz(const struct window *window, const struct gputop_context *context)
{
	static const double usual_hz[] = { 30, 50, 60, 72, 75, 90, 100, 120, 144, 165, 240, 360 };
	double hertz =
		strtod(gputop_context_info(context, GPUTOP_INFO_REFRESH_MILLIHERTZ, "0"), NULL) /
		1000;
	bool waits_in_swap = mean(window, SWAP) > mean(window, BLOCKED);
	bool interval_known = window->swap_interval != GPUTOP_SWAP_INTERVAL_UNKNOWN;
	int interval = interval_known ? abs(window->swap_interval) : 1;

	if (!interval)
		return 0;
	if (hertz > 0 && keeps_pace(window, hertz / interval, VIRTUAL_DISPLAY_TOLERANCE))
		return hertz;

	/* Any other match could be chance, or a frame limiter's. */
	if (window->spread_ns > MAX_PACED_SPREAD * window->median_ns)
		return 0;
	if (hertz > 0)
		return waits_in_swap &&
				       keeps_pace(window, hertz / (interval + 1), REFRESH_TOLERANCE)
			       ? hertz
			       : 0;
	/* Mesa's GPU drivers wait for the display at the next frame's first draw, not in the swap.
	 */
	if (!waits_in_swap && (!interval_known || gputop_context_is_software(context)))
		return 0;
	for (size_t i = 0; i < GPUTOP_COUNT(usual_hz); i++) {
		if (keeps_pace(window, usual_hz[i] / interval, REFRESH_TOLERANCE))
			return usual_hz[i];
	}
	return 0;
}

static enum reason
reason_for_idling(const struct window *window)
{
	return mean(window, SWAP) > mean(window, BLOCKED) ? HELD_IN_SWAP : ASLEEP;
}

static enum reason
judge_software(const struct window *window)
{
	double cores = mean(window, PROCESS_CORES);
	bool saturated = mean(window, BUSIEST_THREAD) >= SATURATED;
	bool in_driver = mean(window, SWAP) + mean(window, SYNC) > 0.3;

	if (mean(window, OWN_CPU) >= SATURATED || (saturated && !in_driver))
		return PROGRAM_BUSY;
	/* A wait for the rasteriser is CPU work, even when a busy machine gives it few cores. */
	if (saturated || (mean(window, SYNC) > 0.5 && !isnan(cores)))
		return RASTERISER_BUSY;
	if (window->refresh_hz > 0)
		return PACED;
	if (cores >= SOFTWARE_BUSY_CORES && mean(window, BLOCKED) - mean(window, SYNC) < 0.25)
		return in_driver ? RASTERISER_BUSY : PROGRAM_BUSY;
	/* A draw can wait for an earlier pass, which looks the same as a sleep. */
	if (cores >= SOFTWARE_BUSY_CORES && in_driver)
		return BLOCKED_BESIDE_RASTERISER;
	if (isnan(cores))
		return NO_PROCESS_TIME;
	return reason_for_idling(window);
}

static enum reason
judge_hardware(const struct window *window)
{
	double cpu = mean(window, OWN_CPU), gpu = mean(window, GPU);
	/* A GPU that is fed slowly has long spans too, but it never falls behind. */
	bool starved = cpu >= SATURATED && gpu < 1.1 && mean(window, GPU_LAG) < 0.5;

	if (gpu >= SATURATED && !starved)
		return GPU_BUSY;
	if (isnan(cpu))
		return NO_CPU_TIME;
	if (cpu >= SATURATED)
		return PROGRAM_BUSY;
	if (isnan(gpu))
		return NO_GPU_TIME;
	if (window->refresh_hz > 0)
		return PACED;
	if (mean(window, SYNC) >= 0.2 && gpu >= 0.2 && cpu + gpu >= 0.75)
		return TAKING_TURNS;
	if (mean(window, BUSIEST_THREAD) >= SATURATED)
		return cpu >= 0.5 ? PROGRAM_BUSY : DRIVER_BUSY;
	return reason_for_idling(window);
}

static enum reason
judge(struct window *window, struct gputop_distribution *frame_ns,
      const struct gputop_context *context)
{
	window->median_ns = gputop_distribution_percentile(frame_ns, 0.5);
	window->spread_ns = gputop_distribution_percentile(frame_ns, 0.75) -
			    gputop_distribution_percentile(frame_ns, 0.25);
	window->refresh_hz = matching_refresh_hz(window, context);
	if (!gputop_context_is_software(context))
		return judge_hardware(window);
	return isnan(mean(window, OWN_CPU)) ? NO_CPU_TIME : judge_software(window);
}

static void
close_window(struct gputop_verdict_tally *tally, const struct gputop_context *context)
{
	struct window *window = &tally->window;
	enum reason reason = judge(window, &tally->frame_ns, context);
	struct window *totals = &tally->totals[reason];

	tally->counts[reason]++;
	totals->frames += window->frames;
	totals->frame_ns += window->frame_ns;
	totals->refresh_hz = window->refresh_hz;
	for (int i = 0; i < QUANTITY_COUNT; i++)
		add_quantity(totals, i, window->sums[i], window->weights[i]);
	*window = (struct window){ 0 };
	gputop_distribution_free(&tally->frame_ns);
}

struct gputop_verdict_tally *
gputop_verdict_tally_new(void)
{
	struct gputop_verdict_tally *tally = gputop_alloc(1, sizeof(*tally));

	tally->frame_ns.exact_limit = MAX_PACED_FRAMES;
	return tally;
}

void
gputop_verdict_tally_add(struct gputop_verdict_tally *tally, const struct gputop_context *context,
			 const struct gputop_frame *frame)
{
	add_frame(&tally->window, frame);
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

struct gputop_judgement
gputop_verdict_tally_judgement(struct gputop_verdict_tally *tally,
			       const struct gputop_context *context)
{
	struct gputop_judgement judgement = { 0 };
	struct window window = tally->window;
	enum reason reason = TOO_SHORT;
	uint64_t window_count = 0;

	for (int i = 0; i < REASON_COUNT; i++) {
		judgement.windows[gputop_reason_verdict(i)] += tally->counts[i];
		window_count += tally->counts[i];
	}
	for (int i = 0; i < REASON_COUNT; i++) {
		if (judgement.windows[gputop_reason_verdict(i)] > window_count / 2 &&
		    tally->counts[i] > tally->counts[reason]) {
			reason = i;
			window = tally->totals[i];
		}
	}
	if (window_count && reason == TOO_SHORT) {
		gputop_judgement_word_mixed(&judgement, window_count);
		return judgement;
	}
	if (!window_count && window.frames >= MIN_FRAMES && window.frame_ns > 0)
		reason = judge(&window, &tally->frame_ns, context);

	gputop_judgement_word(&judgement, reason, &window, context);
	return judgement;
}
