#include "model/frames/verdict_wording.h"

#include "model/format.h"

#include <stdio.h>

const char *const gputop_verdict_names[GPUTOP_VERDICT_COUNT] = {
	"unknown", "cpu", "gpu", "vsync", "waiting", "mixed",
};

const char *const gputop_verdict_labels[GPUTOP_VERDICT_COUNT] = {
	"Unknown", "CPU-bound", "GPU-bound", "Vsync-limited", "Waiting", "Mixed",
};

static const struct {
	enum gputop_verdict verdict;
	const char *advice;
} reasons[REASON_COUNT] = {
	[TOO_SHORT] = { GPUTOP_VERDICT_UNKNOWN,
			"A verdict needs half a second: run longer, or widen the range." },
	[NO_CPU_TIME] = { GPUTOP_VERDICT_UNKNOWN, "Record the program with gputop itself." },
	[NO_GPU_TIME] = { GPUTOP_VERDICT_UNKNOWN, "Try the 1x1 scissor experiment: faster frames "
						  "mean the GPU is the limit." },
	[NO_PROCESS_TIME] = { GPUTOP_VERDICT_UNKNOWN, "Run for at least a second." },
	[BLOCKED_BESIDE_RASTERISER] = { GPUTOP_VERDICT_UNKNOWN,
					"Try the 1x1 scissor experiment: faster frames mean "
					"rendering is the limit." },
	[PROGRAM_BUSY] = { GPUTOP_VERDICT_CPU,
			   "Start with the hottest functions, which --cpu finds." },
	[DRIVER_BUSY] = { GPUTOP_VERDICT_CPU,
			  "Cut draw calls and state changes; --cpu shows where the time goes." },
	[RASTERISER_BUSY] = { GPUTOP_VERDICT_CPU, "Use a GPU driver, or draw fewer pixels: "
						  "rendering runs on the CPU." },
	[GPU_BUSY] = { GPUTOP_VERDICT_GPU, "Start with the largest pass; the 1x1 scissor tells "
					   "pixel from vertex cost." },
	[PACED] = { GPUTOP_VERDICT_VSYNC, "Turn vsync off (an experiment) to see the headroom." },
	[ASLEEP] = { GPUTOP_VERDICT_WAITING,
		     "Look for a frame limiter, a sleep, a lock or I/O on the rendering thread." },
	[HELD_IN_SWAP] = { GPUTOP_VERDICT_WAITING, "Suspect the display server, a frame cap or a "
						   "busy machine; try vsync off." },
	[TAKING_TURNS] = { GPUTOP_VERDICT_MIXED,
			   "Remove the waits and readbacks, so that the CPU and GPU overlap." },
};

enum gputop_verdict
gputop_reason_verdict(enum reason reason)
{
	return reasons[reason].verdict;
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
	case BLOCKED_BESIDE_RASTERISER:
		snprintf(text, size,
			 "The thread is blocked for %.0f%% of each %s frame: asleep, or waiting "
			 "for the software renderer.",
			 percent(window, BLOCKED), period.text);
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

void
gputop_judgement_word(struct gputop_judgement *judgement, enum reason reason,
		      const struct window *window, const struct gputop_context *context)
{
	judgement->verdict = reasons[reason].verdict;
	write_evidence(judgement->evidence, sizeof(judgement->evidence), reason, window, context);
	snprintf(judgement->advice, sizeof(judgement->advice), "%s", reasons[reason].advice);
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
	snprintf(judgement->advice, sizeof(judgement->advice),
		 "Look at one stretch at a time: zoom in, or report with --from and --to.");
	judgement->verdict = GPUTOP_VERDICT_MIXED;
}
