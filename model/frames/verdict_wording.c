#include "model/frames/verdict_wording.h"

#include "model/cpu/cpu.h"
#include "model/format.h"
#include "model/frames/wait_wording.h"
#include "model/text.h"
#include "util/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NOTABLE_SHARE 0.2
/* A renderer that is the limit would use at least this much, if it could. */
#define FEW_CORES 0.65

const char *const gputop_verdict_names[GPUTOP_VERDICT_COUNT] = {
	"unknown", "cpu", "gpu", "vsync", "waiting", "mixed",
};

const char *const gputop_verdict_labels[GPUTOP_VERDICT_COUNT] = {
	"Unknown", "CPU-bound", "GPU-bound", "Vsync-limited", "Waiting", "Mixed",
};

static const struct {
	enum gputop_verdict verdict;
	const char *detail;
	const char *label;  /* NULL: the verdict's */
	const char *advice; /* NULL: that for its wait */
	const char *vulkan_advice;
} reasons[REASON_COUNT] = {
	[TOO_SHORT] = { GPUTOP_VERDICT_UNKNOWN,
			.advice =
				"A verdict needs half a second: run longer, or widen the range." },
	[NO_CPU_TIME] = { GPUTOP_VERDICT_UNKNOWN,
			  .advice = "Record the program with gputop itself." },
	[NO_GPU_TIME] = { GPUTOP_VERDICT_UNKNOWN,
			  .vulkan_advice =
				  "Try a smaller window: faster frames mean the GPU is the limit.",
			  .advice = "Try the 1x1 scissor experiment: faster frames mean the GPU is "
				    "the limit." },
	[NO_PROCESS_TIME] = { GPUTOP_VERDICT_UNKNOWN, .advice = "Run for a few seconds more." },
	[BLOCKED_BESIDE_RASTERISER] = { GPUTOP_VERDICT_UNKNOWN,
					.vulkan_advice = "Try a smaller window: faster frames mean "
							 "rendering is the limit.",
					.advice = "Try the 1x1 scissor experiment: faster frames "
						  "mean rendering is the limit." },
	[PROGRAM_BUSY] = { GPUTOP_VERDICT_CPU, "program",
			   .advice = "Start with the hottest functions." },
	[OTHER_THREAD_BUSY] = { GPUTOP_VERDICT_CPU, "program",
				.advice = "Start with the hottest functions of the busy thread." },
	[DRIVER_BUSY] = { GPUTOP_VERDICT_CPU, "driver",
			  .advice = "Cut draw calls and state changes, or see which calls the "
				    "driver spends its time on." },
	[RASTERISER_BUSY] = { GPUTOP_VERDICT_CPU, "driver",
			      .advice = "Pixels are the limit, as they are drawn on the CPU: use a "
					"GPU driver, or draw fewer." },
	[GPU_BUSY] = { GPUTOP_VERDICT_GPU,
		       .vulkan_advice = "Start with the largest pass and pipeline.",
		       .advice = "Start with the largest pass and shader; the "
				 "1x1 scissor tells pixel from vertex cost." },
	[PACED] = { GPUTOP_VERDICT_VSYNC, .vulkan_advice = "Nothing holds it back but the display.",
		    .advice = "Nothing holds it back but the display. The vsync experiment shows "
			      "how fast it could go." },
	[LIMITED] = { GPUTOP_VERDICT_WAITING, "limiter", "Capped",
		      "Raise the program's frame limit to see how fast it could go." },
	[BLOCKED_ON_IO] = { GPUTOP_VERDICT_WAITING, "io" },
	[BLOCKED_ON_LOCK] = { GPUTOP_VERDICT_WAITING, "lock" },
	[BLOCKED_OTHERWISE] = { GPUTOP_VERDICT_WAITING },
	[STARVED] = { GPUTOP_VERDICT_WAITING, "starved", "Starved",
		      "Stop what else is running, or give the program more cores." },
	[IDLE] = { GPUTOP_VERDICT_WAITING, "idle", "Idle",
		   "It draws only when something changes. Keep it moving to measure its speed." },
	[HELD_IN_SWAP] = { GPUTOP_VERDICT_WAITING,
			   .advice = "Suspect the display server or a frame cap in the driver; try "
				     "vsync off." },
	[TAKING_TURNS] = { GPUTOP_VERDICT_MIXED, "turns", "Taking turns",
			   "Remove the waits and readbacks, so that the CPU and GPU overlap." },
};

enum gputop_verdict
gputop_reason_verdict(enum reason reason)
{
	return reasons[reason].verdict;
}

/* Work that was queued before a stretch of time can make the GPU's share of it seem over 100%. */
static double
percent(const struct verdict_window *window, enum quantity quantity)
{
	return mean(window, quantity) > 1 ? 100 : 100 * mean(window, quantity);
}

/* What the sentences share. */
struct phrases {
	struct gputop_label period;
	char gpu[32];  /* ", the GPU for 40%", or empty */
	char mode[64]; /* " (present mode fifo)", or empty */
	const struct gputop_wait_place *wait;
	bool is_vulkan;
};

static char *
describe_unknown(enum reason reason, const struct verdict_window *window,
		 const struct phrases *phrases)
{
	switch (reason) {
	case NO_CPU_TIME:
		return gputop_strdup("These frames have no CPU times.");
	case NO_GPU_TIME:
	case NO_PROCESS_TIME:
		return gputop_format(
			"The thread works for %.0f%% of each %s frame, and %s is not known.",
			percent(window, OWN_CPU), phrases->period.text,
			reason == NO_GPU_TIME ? "GPU time" : "the software renderer's load");
	case BLOCKED_BESIDE_RASTERISER:
		return gputop_format("The thread is blocked for %.0f%% of each %s frame: asleep, "
				     "or waiting for the software renderer.",
				     percent(window, BLOCKED), phrases->period.text);
	default:
		return gputop_strdup("Too few frames to judge.");
	}
}

static char *
describe_cpu(enum reason reason, const struct verdict_window *window, const struct phrases *phrases)
{
	double cpu = percent(window, OWN_CPU);
	double busiest =
		percent(window, mean(window, OTHER_THREAD) >= 0.5 ? OTHER_THREAD : BUSIEST_THREAD);

	if (reason == PROGRAM_BUSY)
		return gputop_format(
			"The rendering thread runs for %.0f%% of each %s frame%s%s.", cpu,
			phrases->period.text,
			mean(window, READY) >= 0.15 ? " and is otherwise short of a core" : "",
			phrases->gpu);
	if (reason == RASTERISER_BUSY && isnan(mean(window, PROCESS_CORES)))
		return gputop_format("The software renderer is the limit: the thread waits for it "
				     "for %.0f%% of each %s frame, and works for %.0f%%.",
				     percent(window, SYNC), phrases->period.text, cpu);
	if (reason == RASTERISER_BUSY)
		return gputop_format("The software renderer is the limit: while drawing, the "
				     "process %s %.1f cores, and "
				     "its own thread works for %.0f%% of each %s frame.",
				     mean(window, PROCESS_CORES) < FEW_CORES ? "gets only" : "uses",
				     mean(window, PROCESS_CORES), cpu, phrases->period.text);
	return gputop_format("%s a thread %.0f%% busy; the rendering thread works for %.0f%% of "
			     "each %s frame%s.",
			     reason == DRIVER_BUSY ? "The driver keeps" : "The frame waits for",
			     busiest, cpu, phrases->period.text, phrases->gpu);
}

static char *
describe_swap(const struct verdict_window *window, const struct phrases *phrases)
{
	bool sleeps = phrases->wait && phrases->wait->kind == GPUTOP_WAIT_SLEEP;
	char rest[48] = "";

	if (mean(window, BLOCKED) >= NOTABLE_SHARE)
		snprintf(rest, sizeof(rest), ", and %s for %.0f%%", sleeps ? "asleep" : "blocked",
			 percent(window, BLOCKED));
	return gputop_format("The thread is in the swap%s for %.0f%% of each %s frame%s%s; it "
			     "works for %.0f%%%s.",
			     phrases->is_vulkan ? " or acquiring an image" : "",
			     percent(window, SWAP), phrases->period.text, phrases->mode, rest,
			     percent(window, OWN_CPU), phrases->gpu);
}

static char *
describe_waiting(enum reason reason, const struct verdict_window *window,
		 const struct phrases *phrases, const struct gputop_judgement *judgement)
{
	const struct gputop_wait_place *wait = phrases->wait;
	double cpu = percent(window, OWN_CPU);

	if (reason == LIMITED)
		return gputop_format(
			"Capped at %.0f fps by %s%s%s, with %s to spare.", judgement->cap_fps,
			wait->kind == GPUTOP_WAIT_SLEEP ? "its own sleep" : "its own timer",
			wait->caller ? " in " : "", wait->caller ? wait->caller : "",
			gputop_format_ms(judgement->headroom_ms).text);
	if (reason == STARVED)
		return gputop_format("Starved: other processes had the cores for %.0f%% of each %s "
				     "frame; it works for %.0f%%%s.",
				     percent(window, READY), phrases->period.text, cpu,
				     phrases->gpu);
	if (reason == HELD_IN_SWAP)
		return describe_swap(window, phrases);

	char *where = wait ? gputop_wait_describe(wait) : NULL;
	char *text = gputop_format(
		"The thread is blocked for %.0f%% of each %s frame%s%s; it works for %.0f%%%s.",
		percent(window, BLOCKED), phrases->period.text, where ? ", " : "",
		where ? where : "", cpu, phrases->gpu);
	free(where);
	return text;
}

static char *
describe(enum reason reason, const struct verdict_window *window, const struct phrases *phrases,
	 const struct gputop_judgement *judgement)
{
	switch (judgement->verdict) {
	case GPUTOP_VERDICT_CPU:
		return describe_cpu(reason, window, phrases);
	case GPUTOP_VERDICT_GPU:
		return gputop_format("The GPU works for %.0f%% of each %s frame.",
				     percent(window, GPU), phrases->period.text);
	case GPUTOP_VERDICT_VSYNC:
		return gputop_format("Frames of %s keep to %.0f Hz%s, with %s to spare; the CPU "
				     "works for %.0f%%%s.",
				     phrases->period.text, window->refresh_hz, phrases->mode,
				     gputop_format_ms(judgement->headroom_ms).text,
				     percent(window, OWN_CPU), phrases->gpu);
	case GPUTOP_VERDICT_WAITING:
		return describe_waiting(reason, window, phrases, judgement);
	case GPUTOP_VERDICT_MIXED:
		return gputop_format("The CPU and GPU take turns: the thread waits for the GPU "
				     "%.0f%% of each %s frame; it works for %.0f%%%s.",
				     percent(window, SYNC), phrases->period.text,
				     percent(window, OWN_CPU), phrases->gpu);
	default:
		return describe_unknown(reason, window, phrases);
	}
}

static void
measure_headroom(struct gputop_judgement *judgement, enum reason reason,
		 const struct verdict_window *window, double gpu)
{
	double busy = fmax(mean(window, OWN_CPU) + mean(window, SYNC), gpu);

	/* The median, since a stutter is no part of the cap. */
	if (reason == LIMITED) {
		judgement->cap_fps = 1e9 / window->median_ns;
		busy = fmax(busy, 1 - mean(window, BLOCKED) + fmax(mean(window, READY), 0));
	} else {
		judgement->cap_fps = window->refresh_hz /
				     fmax(1, round(window->median_ns * window->refresh_hz / 1e9));
	}
	judgement->headroom_ms =
		fmax(0, window->median_ns - busy * window->frame_ns / window->frames) / 1e6;
}

/* Names from the program can be long. */
static void
set_evidence(struct gputop_judgement *judgement, char *text)
{
	char *fitting = gputop_text_clean(text, sizeof(judgement->evidence) / 2);

	snprintf(judgement->evidence, sizeof(judgement->evidence), "%s", fitting);
	free(fitting);
	free(text);
}

void
gputop_judgement_word(struct gputop_judgement *judgement, enum reason reason,
		      const struct verdict_window *window, double share,
		      const struct gputop_context *context)
{
	const char *mode = gputop_context_info(context, GPUTOP_INFO_PRESENT_MODE, NULL);
	double gpu = gputop_context_trusts_gpu_time(context) ? mean(window, GPU) : NAN;
	struct phrases phrases = {
		.period = gputop_format_ms(window->frame_ns / window->frames / 1e6),
		.wait = gputop_waits_place(context->session->cpu, window->wait),
		.is_vulkan = !strcmp(gputop_context_info(context, GPUTOP_INFO_API, ""), "vulkan"),
	};

	if (!isnan(gpu))
		snprintf(phrases.gpu, sizeof(phrases.gpu), ", the GPU for %.0f%%",
			 percent(window, GPU));
	if (mode)
		snprintf(phrases.mode, sizeof(phrases.mode), " (present mode %.32s)", mode);
	if (reason == LIMITED || reason == PACED)
		measure_headroom(judgement, reason, window, gpu);

	judgement->verdict = reasons[reason].verdict;
	judgement->detail = reasons[reason].detail;
	judgement->label = reasons[reason].label ? reasons[reason].label
						 : gputop_verdict_labels[judgement->verdict];
	judgement->advice = reasons[reason].advice ? reasons[reason].advice
			    : phrases.wait         ? gputop_wait_advice(phrases.wait->kind)
					   : "Look for a frame limiter, a sleep, a lock or I/O on "
					     "the rendering thread.";

	/* The experiments are GL's alone. */
	if (phrases.is_vulkan && reasons[reason].vulkan_advice)
		judgement->advice = reasons[reason].vulkan_advice;
	if (reason == HELD_IN_SWAP && gputop_context_is_software(context))
		judgement->advice = "A software renderer draws and copies the picture in the swap: "
				    "use a GPU driver, or a smaller window.";

	char *text =
		reason == IDLE
			? gputop_format(
				  "The program rests for %.0f%% of the time, waiting for events.",
				  100 * share)
			: describe(reason, window, &phrases, judgement);
	if (reason != IDLE && share < 1) {
		char *whole =
			gputop_format("%s That holds for %.0f%% of the time.", text, 100 * share);

		free(text);
		text = whole;
	}
	set_evidence(judgement, text);
}

void
gputop_judgement_word_mixed(struct gputop_judgement *judgement, uint64_t window_count)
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
	judgement->advice =
		"Look at one part of the run at a time: zoom in, or report with --from and --to.";
	judgement->verdict = GPUTOP_VERDICT_MIXED;
	judgement->label = gputop_verdict_labels[GPUTOP_VERDICT_MIXED];
}
