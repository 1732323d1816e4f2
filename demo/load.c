#include "demo/load.h"

#include "util/clock.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#define CALIBRATION_MS 20
#define MAX_CALIBRATION_STEPS 32768

static void (*stall_display)(double ms);

double
now_ms(void)
{
	return (double)gputop_now_ns() / 1e6;
}

void
sleep_until_ms(double time_ms)
{
	struct timespec until = { (time_t)(time_ms / 1000), (long)(fmod(time_ms, 1000) * 1e6) };

	while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == EINTR)
		continue;
}

static double
time_steps_ms(void (*draw_and_wait)(double steps), int steps)
{
	double start_ms = now_ms();

	draw_and_wait(steps);
	return now_ms() - start_ms;
}

double
load_time_step(void (*draw_and_wait)(double steps))
{
	double taken_ms = 0, ms_per_step = 0;

	draw_and_wait(1);
	for (int steps = 4; taken_ms < CALIBRATION_MS && steps <= MAX_CALIBRATION_STEPS;
	     steps *= 2) {
		taken_ms = time_steps_ms(draw_and_wait, steps);
		/* If a stall passed for the work, every load would come out far too small. */
		if (taken_ms >= CALIBRATION_MS)
			taken_ms = fmin(taken_ms, time_steps_ms(draw_and_wait, steps));
		/* A simulated GPU takes no time at all. */
		ms_per_step = fmax(taken_ms, 5) / steps;
	}
	return ms_per_step;
}

/* Not inlined, so that `--cpu` has its name to show. */
static __attribute__((noinline)) void
simulate_physics(double ms)
{
	int64_t end_ns = gputop_clock_ns(CLOCK_THREAD_CPUTIME_ID) + (int64_t)(ms * 1e6);
	volatile double position = 1;

	while (gputop_clock_ns(CLOCK_THREAD_CPUTIME_ID) < end_ns) {
		for (int i = 0; i < 20000; i++)
			position = position * 0.999 + 0.001;
	}
}

static void
wait_for_disk(double ms)
{
	sleep_until_ms(now_ms() + ms);
}

static void
prepare_stall(const struct window *window)
{
	stall_display = window->stall_display;
	if (!stall_display)
		fail("a present hitch needs a window");
}

static void
hold_up_swap(double ms)
{
	stall_display(ms);
}

const struct load loads[LOAD_COUNT + 1] = {
	[LOAD_SHADER] = { "shader", IN_SCENE },
	[LOAD_UPLOAD] = { "upload", IN_SCENE },
	[LOAD_READBACK] = { "readback", IN_SCENE },
	[LOAD_SYNC] = { "sync", IN_POST },
	[LOAD_CPU] = { "cpu", IN_SCENE, { NULL, simulate_physics } },
	[LOAD_WAIT] = { "wait", IN_SCENE, { NULL, wait_for_disk } },
	[LOAD_GPU] = { "gpu", IN_POST },
	[LOAD_PRESENT] = { "present", BEFORE_SWAP, { prepare_stall, hold_up_swap } },
};

const struct load *
load_find(const char *name, size_t length)
{
	for (const struct load *load = loads; load->name; load++) {
		if (strlen(load->name) == length && !strncmp(load->name, name, length))
			return load;
	}
	return NULL;
}
