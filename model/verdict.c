#include "model/verdict.h"

#include "model/distribution.h"
#include "model/format.h"
#include "model/memory.h"

#include <stdio.h>
#include <stdlib.h>

#define SATURATED 0.9
/* A rasteriser's threads and the X server take turns, so none of them is saturated alone. */
#define SOFTWARE_BUSY_CORES 0.7
#define REFRESH_TOLERANCE 0.02
/* No display refreshes this often in a window, so later frames need not be kept. */
#define MAX_PACED_FRAMES 256
/* A run shorter than a window is judged if it has this many frames. */
#define MIN_FRAMES 10

const char *const gputop_verdict_names[GPUTOP_VERDICT_COUNT] = {
	"unknown", "cpu", "gpu", "vsync", "waiting", "mixed",
};

const char *const gputop_verdict_labels[GPUTOP_VERDICT_COUNT] = {
	"Unknown", "CPU-bound", "GPU-bound", "Vsync-limited", "Waiting", "Mixed",
};

/* The grounds for a verdict, which decide its wording. */
enum reason {
	TOO_SHORT,
	NO_CPU_TIME,
	NO_GPU_TIME,
	NO_PROCESS_TIME,
	PROGRAM_BUSY,
	DRIVER_BUSY,
	RASTERISER_BUSY,
	GPU_BUSY,
	PACED,
	ASLEEP,
	HELD_IN_SWAP,
	TAKING_TURNS,
	REASON_COUNT,
};

static const struct {
	enum gputop_verdict verdict;
	const char *advice;
} reasons[REASON_COUNT] = {
	[TOO_SHORT] = { GPUTOP_VERDICT_UNKNOWN, "Run for at least half a second." },
	[NO_CPU_TIME] = { GPUTOP_VERDICT_UNKNOWN, "Record the program with gputop itself." },
	[NO_GPU_TIME] = { GPUTOP_VERDICT_UNKNOWN, "Try the 1x1 scissor experiment: faster frames "
						  "mean the GPU is the limit." },
	[NO_PROCESS_TIME] = { GPUTOP_VERDICT_UNKNOWN, "Run for at least a second." },
	[PROGRAM_BUSY] = { GPUTOP_VERDICT_CPU, "Run with --cpu to see which functions are hot." },
	[DRIVER_BUSY] = { GPUTOP_VERDICT_CPU,
			  "Cut draw calls and state changes; --cpu shows where the time goes." },
	[RASTERISER_BUSY] = { GPUTOP_VERDICT_CPU, "Use a GPU driver, or draw fewer pixels: "
						  "rendering runs on the CPU." },
	[GPU_BUSY] = { GPUTOP_VERDICT_GPU, "Start with the largest pass; the 1x1 scissor tells "
					   "pixel from vertex cost." },
	[PACED] = { GPUTOP_VERDICT_VSYNC, "Turn vsync off (an experiment) to see the headroom." },
	[ASLEEP] = { GPUTOP_VERDICT_WAITING,
		     "Look for a frame limiter, a sleep, a lock or I/O on the rendering thread." },
	[HELD_IN_SWAP] = { GPUTOP_VERDICT_WAITING,
			   "Suspect the display server, a frame cap or a busy machine; try vsync off." },
	[TAKING_TURNS] = { GPUTOP_VERDICT_MIXED,
			   "Remove the waits and readbacks, so that the CPU and GPU overlap." },
};

/* Times, as shares of the frame time, and then levels. */
enum quantity {
	OWN_CPU, /* running, outside the swap and calls that can spin */
	BLOCKED,
	SWAP,
	SYNC,
	GPU,
	GPU_LAG, /* from a frame's start to the GPU's start on it */
	PROCESS_CORES,
	BUSIEST_THREAD,
	QUANTITY_COUNT,
};

/* Each quantity has its own weight, since any frame can lack any of them. */
struct window {
	double frames, frame_ns;
	double sums[QUANTITY_COUNT], weights[QUANTITY_COUNT];
	double refresh_hz;
	int swap_interval;
};

struct gputop_jury {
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

static double
mean(const struct window *window, enum quantity quantity)
{
	return window->weights[quantity] > 0 ? window->sums[quantity] / window->weights[quantity]
					     : NAN;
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
keeps_pace(const struct window *window, double median_ns, double hertz)
{
	return fabs(window->frame_ns / window->frames * hertz / 1e9 - 1) < REFRESH_TOLERANCE ||
	       fabs(median_ns * hertz / 1e9 - 1) < REFRESH_TOLERANCE;
}

/* Returns the refresh rate that the frames keep to, or 0. */
static double
matching_refresh_hz(const struct window *window, double median_ns,
		    const struct gputop_context *context)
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
	/* Some drivers wait for the display at the next frame's first draw instead of the swap. */
	if (hertz > 0 && keeps_pace(window, median_ns, hertz / interval))
		return hertz;
	/* Any other match could be a frame limiter's, unless the swap does the waiting. */
	if (!waits_in_swap)
		return 0;
	if (hertz > 0)
		return keeps_pace(window, median_ns, hertz / (interval + 1)) ? hertz : 0;
	for (size_t i = 0; i < GPUTOP_COUNT(usual_hz); i++) {
		if (keeps_pace(window, median_ns, usual_hz[i] / interval))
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
judge(struct window *window, double median_ns, const struct gputop_context *context)
{
	window->refresh_hz = matching_refresh_hz(window, median_ns, context);
	if (!gputop_context_is_software(context))
		return judge_hardware(window);
	return isnan(mean(window, OWN_CPU)) ? NO_CPU_TIME : judge_software(window);
}

static void
close_window(struct gputop_jury *jury, const struct gputop_context *context)
{
	struct window *window = &jury->window;
	enum reason reason =
		judge(window, gputop_distribution_percentile(&jury->frame_ns, 0.5), context);
	struct window *totals = &jury->totals[reason];

	jury->counts[reason]++;
	totals->frames += window->frames;
	totals->frame_ns += window->frame_ns;
	totals->refresh_hz = window->refresh_hz;
	for (int i = 0; i < QUANTITY_COUNT; i++)
		add_quantity(totals, i, window->sums[i], window->weights[i]);
	*window = (struct window){ 0 };
	gputop_distribution_free(&jury->frame_ns);
}

struct gputop_jury *
gputop_jury_new(void)
{
	struct gputop_jury *jury = gputop_alloc(1, sizeof(*jury));

	jury->frame_ns.exact_limit = MAX_PACED_FRAMES;
	return jury;
}

void
gputop_jury_add(struct gputop_jury *jury, const struct gputop_context *context,
		const struct gputop_frame *frame)
{
	add_frame(&jury->window, frame);
	if (jury->frame_ns.count < MAX_PACED_FRAMES)
		gputop_distribution_add(&jury->frame_ns, (double)frame->frame_ns);
	if (jury->window.frame_ns >= (double)GPUTOP_VERDICT_WINDOW_NS)
		close_window(jury, context);
}

void
gputop_jury_free(struct gputop_jury *jury)
{
	gputop_distribution_free(&jury->frame_ns);
	free(jury);
}

static double
percent(const struct window *window, enum quantity quantity)
{
	return 100 * mean(window, quantity);
}

static void
write_evidence(char *text, size_t size, enum reason reason, const struct window *window,
	       const struct gputop_context *context)
{
	struct gputop_label period = gputop_format_ms(window->frame_ns / window->frames / 1e6);
	double cpu = percent(window, OWN_CPU), swap = percent(window, SWAP);
	char gpu[32] = "";

	if (!gputop_context_is_software(context) && !isnan(mean(window, GPU)))
		snprintf(gpu, sizeof(gpu), ", the GPU for %.0f%%", percent(window, GPU));

	switch (reason) {
	case NO_CPU_TIME:
		snprintf(text, size, "These frames have no CPU times.");
		break;
	case NO_GPU_TIME:
	case NO_PROCESS_TIME:
		snprintf(text, size,
			 "The thread works for %.0f%% of each %s frame, and %s is not known.", cpu,
			 period.text,
			 reason == NO_GPU_TIME ? "GPU time" : "the software renderer's load");
		break;
	case PROGRAM_BUSY:
		snprintf(text, size, "The rendering thread runs for %.0f%% of each %s frame%s%s.",
			 cpu, period.text, cpu < 75 ? " and is otherwise short of a core" : "",
			 gpu);
		break;
	case DRIVER_BUSY:
		snprintf(text, size,
			 "The driver keeps a thread %.0f%% busy; the program runs for %.0f%% of "
			 "each "
			 "%s frame%s.",
			 percent(window, BUSIEST_THREAD), cpu, period.text, gpu);
		break;
	case RASTERISER_BUSY:
		snprintf(text, size,
			 "With a software renderer the process uses %.1f cores, and waits for it "
			 "%.0f%% of each %s frame.",
			 mean(window, PROCESS_CORES), swap + percent(window, SYNC), period.text);
		break;
	case GPU_BUSY:
		snprintf(text, size, "The GPU works for %.0f%% of each %s frame.",
			 percent(window, GPU), period.text);
		break;
	case PACED:
		snprintf(text, size, "Frames of %s keep to %.0f Hz; the CPU works for %.0f%%%s.",
			 period.text, window->refresh_hz, cpu, gpu);
		break;
	case ASLEEP:
	case HELD_IN_SWAP:
		snprintf(text, size,
			 "The thread is %s for %.0f%% of each %s frame; it works for %.0f%%%s.",
			 reason == ASLEEP ? "blocked" : "in the swap",
			 reason == ASLEEP ? percent(window, BLOCKED) : swap, period.text, cpu, gpu);
		break;
	case TAKING_TURNS:
		snprintf(text, size,
			 "The thread waits for the GPU %.0f%% of each %s frame; it works for "
			 "%.0f%%%s.",
			 percent(window, SYNC), period.text, cpu, gpu);
		break;
	default:
		snprintf(text, size, "Too few frames to judge.");
	}
}

static void
word_mixed(struct gputop_judgement *judgement, uint64_t window_count)
{
	int length =
		snprintf(judgement->evidence, sizeof(judgement->evidence), "The limit changes");
	const char *separator = ": ";

	for (int i = 0; i < GPUTOP_VERDICT_COUNT; i++) {
		if (!judgement->windows[i])
			continue;
		length +=
			snprintf(judgement->evidence + length, sizeof(judgement->evidence) - length,
				 "%s%s %.0f%%", separator, gputop_verdict_names[i],
				 100 * (double)judgement->windows[i] / (double)window_count);
		separator = ", ";
	}
	snprintf(judgement->evidence + length, sizeof(judgement->evidence) - length,
		 " of the time.");
	snprintf(judgement->advice, sizeof(judgement->advice),
		 "Look at one stretch at a time: zoom in, or report with --from and --to.");
	judgement->verdict = GPUTOP_VERDICT_MIXED;
}

struct gputop_judgement
gputop_jury_judgement(const struct gputop_jury *jury, const struct gputop_context *context)
{
	struct gputop_judgement judgement = { 0 };
	struct window window = jury->window;
	enum reason reason = TOO_SHORT;
	uint64_t window_count = 0;

	for (int i = 0; i < REASON_COUNT; i++) {
		judgement.windows[reasons[i].verdict] += jury->counts[i];
		window_count += jury->counts[i];
	}
	for (int i = 0; i < REASON_COUNT; i++) {
		if (judgement.windows[reasons[i].verdict] > window_count / 2 &&
		    jury->counts[i] > jury->counts[reason]) {
			reason = i;
			window = jury->totals[i];
		}
	}
	if (window_count && reason == TOO_SHORT) {
		word_mixed(&judgement, window_count);
		return judgement;
	}
	if (!window_count && window.frames >= MIN_FRAMES && window.frame_ns > 0)
		reason = judge(&window, NAN, context);

	judgement.verdict = reasons[reason].verdict;
	write_evidence(judgement.evidence, sizeof(judgement.evidence), reason, &window, context);
	snprintf(judgement.advice, sizeof(judgement.advice), "%s", reasons[reason].advice);
	return judgement;
}
