#include "wrapper/gl/probe.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#define MEASUREMENTS_PER_CHECK_IN 16

static bool
same_size(struct gputop_size one, struct gputop_size other)
{
	return one.width == other.width && one.height == other.height;
}

/* Asking GLX about a destroyed context is an X error, which would end the program. */
static bool
can_ask(const struct gputop_probe *probe, const struct gputop_drawable *drawable)
{
	return !probe->gl.blocked && !probe->is_destroyed && drawable->id == probe->drawable;
}

void
gputop_drawables_check_in(struct gputop_drawables *drawables)
{
	drawables->allowance = MEASUREMENTS_PER_CHECK_IN;
}

struct gputop_drawable *
gputop_drawables_find(struct gputop_drawables *drawables, uint64_t id)
{
	struct gputop_drawable *found = drawables->last;

	if (found && found->id == id)
		return found;
	for (found = drawables->all; found < drawables->all + GPUTOP_COUNT(drawables->all); found++)
		if (found->id == id)
			return drawables->last = found;

	found = &drawables->all[drawables->next_free++ % GPUTOP_COUNT(drawables->all)];
	*found = (struct gputop_drawable){
		.id = id,
		.interval = GPUTOP_SWAP_INTERVAL_UNKNOWN,
		.is_stale = true,
	};
	return drawables->last = found;
}

static void
describe_refresh_rate(struct gputop_probe *probe)
{
	int64_t millihertz = probe->system->refresh_millihertz(probe);
	char text[24];

	if (millihertz <= 0 || millihertz == probe->refresh_millihertz)
		return;
	probe->refresh_millihertz = millihertz;
	snprintf(text, sizeof(text), "%" PRId64, millihertz);
	gputop_output_info(&probe->writer.output, GPUTOP_INFO_REFRESH_MILLIHERTZ, text);
}

static __attribute__((cold, noinline)) void
measure(struct gputop_probe *probe, struct gputop_drawable *drawable)
{
	int saved_errno = errno;

	if (probe->drawables.allowance == 0 || !can_ask(probe, drawable))
		return;
	probe->drawables.allowance--;
	probe->system->measure(probe, drawable);
	if (drawable->is_stale && probe->system->refresh_millihertz)
		describe_refresh_rate(probe);
	drawable->is_stale = false;
	drawable->viewport = probe->viewport;
	errno = saved_errno;
}

void
gputop_drawables_bound(struct gputop_probe *probe)
{
	if (!probe->drawable)
		return;

	struct gputop_drawable *drawable =
		gputop_drawables_find(&probe->drawables, probe->drawable);
	if (drawable->is_stale)
		measure(probe, drawable);
	probe->has_window |= !drawable->is_offscreen;
	/* A context's viewport starts as its first drawable. */
	if (probe->viewport.width == 0)
		probe->viewport = drawable->viewport = drawable->size;
}

static __attribute__((cold, noinline)) void
switch_vsync(struct gputop_probe *probe, struct gputop_drawable *drawable, bool force_off)
{
	int interval = force_off ? 0 : drawable->program_interval;

	if (!can_ask(probe, drawable))
		return;
	drawable->is_forced = force_off;
	if (force_off)
		drawable->program_interval = drawable->interval;

	if (drawable->program_interval == 0)
		gputop_output_notice(&probe->writer.output, GPUTOP_TOPIC_EXPERIMENTS,
				     "This program already runs without vsync.");
	else if (drawable->program_interval != GPUTOP_SWAP_INTERVAL_UNKNOWN &&
		 probe->system->set_interval(probe, interval))
		drawable->interval = interval;
	else
		gputop_output_notice(
			&probe->writer.output, GPUTOP_TOPIC_EXPERIMENTS,
			"This driver does not let gputop turn vsync off. Try vblank_mode=0 "
			"(Mesa) or __GL_SYNC_TO_VBLANK=0 (NVIDIA).");
}

const struct gputop_drawable *
gputop_drawables_swapped(struct gputop_probe *probe, uint64_t id)
{
	struct gputop_drawable *drawable = gputop_drawables_find(&probe->drawables, id);
	bool force_off = probe->experiments & GPUTOP_EXPERIMENT_NO_VSYNC;

	/* Asking for the size is slow, and a program that is resized changes its viewport. */
	if (drawable->is_stale || (!same_size(drawable->viewport, probe->viewport) &&
				   !same_size(drawable->size, probe->viewport)))
		measure(probe, drawable);
	if (force_off != drawable->is_forced && !drawable->is_stale)
		switch_vsync(probe, drawable, force_off);
	return drawable;
}

void
gputop_drawables_set_interval(struct gputop_probe *probe, int interval)
{
	if (!probe->drawable)
		return;

	struct gputop_drawable *drawable =
		gputop_drawables_find(&probe->drawables, probe->drawable);
	drawable->is_stale |= interval != drawable->interval;
	drawable->is_forced = false;
	drawable->interval = interval;
}

void
gputop_drawables_forget_interval(struct gputop_probe *probe, int interval)
{
	probe->drawables.asked_to_tear = interval < 0;
	for (size_t i = 0; i < GPUTOP_COUNT(probe->drawables.all); i++) {
		struct gputop_drawable *drawable = &probe->drawables.all[i];

		drawable->is_stale = true;
		drawable->is_forced &= drawable->id != probe->drawable;
	}
}
