/* Keeps the sampler going during a live run. The loop never waits for it. */
#include "launcher/commands/run_options.h"
#include "launcher/device/choices.h"
#include "launcher/device/device.h"
#include "launcher/device/settings.h"
#include "util/clock.h"

#include <errno.h>

/* After the start and after a change of set, so that there is something to see at once. */
#define PROMPT_MS 250
#define LAST_WAIT_MS 1000

struct sampling {
	struct gputop_sampler sampler;
	uv_poll_t readable;
	uv_timer_t timer;
	int64_t due_ns; /* of the next round */
};

static int64_t
smaller(int64_t a, int64_t b)
{
	return a < b ? a : b;
}

/* A slow source gets half an interval. Its newest answer then counts in the next round. */
static void
ask(struct sampling *run)
{
	int64_t interval_ms = gputop_device_settings.interval_ms, now_ns = gputop_now_ns();

	if (gputop_sampler_owes(&run->sampler))
		return;
	gputop_sampler_ask(&run->sampler, smaller(interval_ms / 2, LAST_WAIT_MS));
	/* Keeps the beat, unless this round is early or a whole interval late. */
	if (run->due_ns > now_ns + GPUTOP_NS_PER_MS ||
	    run->due_ns < now_ns - interval_ms * GPUTOP_NS_PER_MS)
		run->due_ns = now_ns;
	run->due_ns += interval_ms * GPUTOP_NS_PER_MS;
}

static void
on_timer(uv_timer_t *timer)
{
	ask(timer->data);
}

static void
schedule(struct sampling *run)
{
	int64_t now_ns = gputop_now_ns();

	/* Straight after a round, so that the next covers the new set alone. */
	if (gputop_sampler_has_new_wishes(&run->sampler) || run->sampler.rounds_asked == 1)
		run->due_ns = smaller(run->due_ns, now_ns + PROMPT_MS * GPUTOP_NS_PER_MS);
	gputop_sampler_send_wishes(&run->sampler);
	uv_timer_start(&run->timer, on_timer,
		       run->due_ns > now_ns
			       ? (uint64_t)((run->due_ns - now_ns) / GPUTOP_NS_PER_MS) + 1
			       : 0,
		       0);
}

static void
on_readable(uv_poll_t *handle, __attribute__((unused)) int status,
	    __attribute__((unused)) int events)
{
	struct sampling *run = handle->data;

	gputop_sampler_read(&run->sampler);
	if (run->sampler.failed)
		uv_poll_stop(handle);
	else if (!gputop_sampler_owes(&run->sampler))
		schedule(run);
}

static int
open_service(void *state, struct gputop_live *live, struct gputop_error *error)
{
	struct sampling *run = state;
	const struct gputop_device_settings *settings = &gputop_device_settings;
	int result = 0;

	if (gputop_device_asks_for_list(settings->set) ||
	    gputop_device_asks_for_list(settings->counters))
		return gputop_fail(error, -EINVAL,
				   "'-m list' and '-c list' only print: use them "
				   "with no command and no program");
	gputop_sampler_start(&run->sampler, live->session->devices);
	run->sampler.keep_awake = live->program || live->pid;
	/* A mistake in these has to stop the run before the program starts. */
	if (gputop_choices_are_given())
		result = gputop_choices_apply(&run->sampler, error);
	if (result < 0)
		gputop_sampler_stop(&run->sampler);
	return result;
}

static int
begin(void *state, struct gputop_live *live, __attribute__((unused)) struct gputop_error *error)
{
	struct sampling *run = state;

	uv_timer_init(&live->loop, &run->timer);
	run->timer.data = run->readable.data = run;
	if (run->sampler.failed)
		return 0;
	uv_poll_init(&live->loop, &run->readable, run->sampler.fd);
	uv_poll_start(&run->readable, UV_READABLE, on_readable);
	ask(run);
	return 0;
}

static void
tick(void *state, __attribute__((unused)) struct gputop_live *live)
{
	struct sampling *run = state;

	if (gputop_sampler_has_new_wishes(&run->sampler))
		ask(run);
}

/* A short run has had no round yet, so it waits for the back ends to start. */
static void
finish(void *state, struct gputop_live *live)
{
	struct sampling *run = state;

	uv_timer_stop(&run->timer);
	/* Somebody who was only watching has no use for a last sample. */
	if (!live->program && !gputop_common.output && !gputop_run_options_duration_ns())
		return;
	gputop_sampler_take(&run->sampler,
			    run->sampler.rounds_asked <= 4 ? GPUTOP_DEVICE_HUNG_MS : LAST_WAIT_MS);
}

static int
close_service(void *state, __attribute__((unused)) struct gputop_live *live,
	      __attribute__((unused)) struct gputop_error *error)
{
	struct sampling *run = state;

	/* The loop has to let go of the descriptor before that closes. */
	if (run->readable.loop)
		uv_close((uv_handle_t *)&run->readable, NULL);
	gputop_sampler_stop(&run->sampler);
	return 0;
}

const struct gputop_service gputop_device_service = {
	.state_bytes = sizeof(struct sampling),
	.open = open_service,
	.begin = begin,
	.tick = tick,
	.finish = finish,
	.close = close_service,
};
