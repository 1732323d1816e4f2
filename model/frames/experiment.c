#include "model/frames/experiment.h"

#include "util/memory.h"

/* Frames that were queued before a switch still hold up those after it. */
#define SETTLING_FRAMES 2

const struct gputop_experiment_info gputop_experiments[GPUTOP_EXPERIMENT_COUNT] = {
	{ GPUTOP_EXPERIMENT_SCISSOR, "scissor", "1x1 scissor", 's',
	  "Draws one pixel. If frames get faster, the cost is in shading pixels.", true },
	{ GPUTOP_EXPERIMENT_NO_VSYNC, "no_vsync", "vsync off", 'y',
	  "Stops waiting for the display. Shows how much room a frame has.", false },
};

static double
mean_ms(const struct gputop_experiment_turn *turn)
{
	return turn->frames > SETTLING_FRAMES
		       ? turn->frame_ms / (double)(turn->frames - SETTLING_FRAMES)
		       : NAN;
}

static void
end_turn(struct gputop_experiment_tally *tally)
{
	double ratio = log(mean_ms(&tally->current) / mean_ms(&tally->last));

	for (int i = 0; i < GPUTOP_EXPERIMENT_COUNT && isfinite(ratio); i++) {
		if ((tally->last.experiments ^ tally->current.experiments) !=
		    gputop_experiments[i].bit)
			continue;
		tally->ratios[i].count++;
		tally->ratios[i].sum +=
			tally->current.experiments & gputop_experiments[i].bit ? ratio : -ratio;
		tally->ratios[i].squares += ratio * ratio;
	}
	tally->last = tally->current;
}

void
gputop_experiment_tally_add(struct gputop_experiment_tally *tally, const struct gputop_frame *frame)
{
	if (frame->experiments != tally->current.experiments) {
		end_turn(tally);
		tally->current =
			(struct gputop_experiment_turn){ .experiments = frame->experiments };
	}
	if (++tally->current.frames > SETTLING_FRAMES)
		tally->current.frame_ms += gputop_ns_to_ms(frame->frame_ns);
}

/* Student's t for a 95% interval: exact for few degrees of freedom, and then within 1%. */
static double
student_t(double freedom)
{
	static const double few[] = { 12.706, 4.303, 3.182, 2.776 };

	return freedom < 5 ? few[(int)freedom - 1]
			   : 1.96 + 2.372 / freedom + 3.3 / (freedom * freedom);
}

struct gputop_experiment_effect
gputop_experiment_effect(struct gputop_experiment_tally tally, int experiment)
{
	end_turn(&tally);

	double count = tally.ratios[experiment].count, mean = tally.ratios[experiment].sum / count;
	double variance =
		fmax(0, tally.ratios[experiment].squares - count * mean * mean) / (count - 1);
	/* Each turn is in two switches, so there are half as many independent ones. */
	double pairs = ceil(count / 2);
	double margin = pairs >= 2 ? student_t(pairs - 1) * sqrt(variance / pairs) : NAN;

	return (struct gputop_experiment_effect){ (int64_t)count, 100 * expm1(mean),
						  100 * expm1(mean - margin),
						  100 * expm1(mean + margin) };
}

char *
gputop_experiment_describe(const struct gputop_experiment_effect *effect)
{
	const char *direction = effect->change_pct < 0 ? "less" : "more";

	if (!effect->switches)
		return NULL;
	if (isnan(effect->low_pct))
		return gputop_format(
			"frames took %.0f%% %s time, but too few switches rule out chance",
			fabs(effect->change_pct), direction);
	if (effect->low_pct <= 0 && effect->high_pct >= 0)
		return gputop_format("no clear change in frame time (%+.1f%% to %+.1f%%)",
				     effect->low_pct, effect->high_pct);
	return gputop_format("frames take %.1f%% %s time (%+.1f%% to %+.1f%%)",
			     fabs(effect->change_pct), direction, effect->low_pct,
			     effect->high_pct);
}
