/*
 * gputop-loads gl|vulkan draw|compute|cost: known loads for `gputop doctor --verify`. It times them
 * by the clock alone, and prints what it finds as lines of a name and a number.
 */
#include "demo/verify/api.h"
#include "demo/window.h"
#include "util/clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MS GPUTOP_NS_PER_MS
/* Long enough that the time to submit a batch and wake from it is a small part. */
#define BATCH_NS (16 * MS)
#define MAX_STEPS 2048 /* some drivers cut longer loops short */
#define MAX_REPEATS 256
#define MAX_FRAMES 512U
/* Drivers' load figures lag by up to a second. */
#define SETTLE_NS (1000 * MS)
#define DRAW_NS (1000 * MS)
#define COMPUTE_NS (300 * MS)
#define MEMORY_NS (300 * MS)
#define ALLOCATION_BYTES (128U << 20)
#define COST_FRAME_NS (10 * MS)
#define COST_FRAMES 60U

static const struct effort least = { .steps = 8, .side = GROUP_SIZE, .repeats = 1 };

static void
say(const char *name, int64_t value)
{
	printf("%s %lld\n", name, (long long)value);
}

static void
sleep_ns(int64_t ns)
{
	if (ns > 0)
		nanosleep(&(struct timespec){ ns / GPUTOP_NS_PER_S, ns % GPUTOP_NS_PER_S }, NULL);
}

static int
compare_times(const void *a, const void *b)
{
	int64_t left = *(const int64_t *)a, right = *(const int64_t *)b;

	return (left > right) - (left < right);
}

static int64_t
median(int64_t *times, size_t count)
{
	qsort(times, count, sizeof(*times), compare_times);
	return times[count / 2];
}

static int64_t
time_batch(void (*run)(struct effort), struct effort effort)
{
	int64_t begin_ns = gputop_now_ns();

	run(effort);
	return gputop_now_ns() - begin_ns;
}

/* Two batches have to be long, as one may be by chance. */
static struct effort
calibrate(void (*run)(struct effort))
{
	struct effort effort = least;

	run(effort);
	for (int long_batches = 0; long_batches < 2 && effort.repeats < MAX_REPEATS;) {
		long_batches = time_batch(run, effort) < BATCH_NS ? 0 : long_batches + 1;
		if (long_batches)
			continue;
		if (effort.side < TARGET_SIZE)
			effort.side *= 2;
		else if (effort.steps < MAX_STEPS)
			effort.steps *= 2;
		else
			effort.repeats *= 2;
	}
	return effort;
}

/* Rests as long as it works, so that neither 0 nor 100% passes for its load. */
static void
run_batches(void (*run)(struct effort), struct effort effort, int64_t duration_ns)
{
	int64_t times[MAX_FRAMES], busy_ns = 0, begin_ns = gputop_now_ns();
	size_t count = 0;

	do {
		busy_ns += times[count] = time_batch(run, effort);
		sleep_ns(times[count++]);
	} while (count < MAX_FRAMES && gputop_now_ns() - begin_ns < duration_ns);
	say("begin_ns", begin_ns);
	say("end_ns", gputop_now_ns());
	say("busy_ns", busy_ns);
	say("batch_ns", median(times, count));
}

static void
run_draws(const struct load_api *api)
{
	struct effort effort = calibrate(api->draw);

	/* The later figures replace these. */
	run_batches(api->draw, effort, SETTLE_NS);
	run_batches(api->draw, effort, DRAW_NS);
	say("vertices", 3 * (1 + HEAVY_TIMES) * effort.repeats);
	say("heavy_pct", 100 * HEAVY_TIMES / (1 + HEAVY_TIMES));

	api->allocate(ALLOCATION_BYTES);
	api->draw(least);
	say("allocated_bytes", ALLOCATION_BYTES);
	sleep_ns(MEMORY_NS / 2);
	say("allocated_ns", gputop_now_ns());
	sleep_ns(MEMORY_NS / 2);
	say("held_ns", gputop_now_ns());
}

/* The thread's CPU time in paced frames, which is run with the probe and without. */
static void
run_cost(const struct load_api *api)
{
	struct effort effort = { least.steps, least.side, .repeats = 2 };
	int64_t times[COST_FRAMES];

	api->draw(effort);
	api->draw(effort);
	int64_t first_ns = gputop_now_ns();
	for (size_t i = 0; i < COST_FRAMES; i++) {
		int64_t begin_ns = gputop_now_ns(),
			cpu_ns = gputop_clock_ns(CLOCK_THREAD_CPUTIME_ID);

		api->draw(effort);
		times[i] = gputop_clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns;
		sleep_ns(begin_ns + COST_FRAME_NS - gputop_now_ns());
	}
	int64_t end_ns = gputop_now_ns();
	say("begin_ns", first_ns);
	say("end_ns", end_ns);
	say("frame_ns", (end_ns - first_ns) / COST_FRAMES);
	say("cpu_ns", median(times, COST_FRAMES));
	say("cpu_spread_ns", times[COST_FRAMES * 3 / 4] - times[COST_FRAMES / 4]);
}

static const struct load_api *
find_api(const char *name)
{
	if (strcmp(name, "vulkan") != 0)
		return &gl_loads;
#ifdef HAVE_DEMO_VULKAN
	return &vulkan_loads;
#else
	fail("built without its Vulkan loads");
#endif
}

int
main(int argc, char **argv)
{
	if (argc != 3)
		fail("usage: gputop-loads gl|vulkan draw|compute|cost");

	const struct load_api *api = find_api(argv[1]);
	api->open();
	if (strcmp(argv[2], "draw") == 0)
		run_draws(api);
	else if (strcmp(argv[2], "compute") == 0)
		run_batches(api->compute, calibrate(api->compute), COMPUTE_NS);
	else
		run_cost(api);
	/* The probe reads a frame's results at the end of a later one. */
	api->draw(least);
	api->draw(least);
	return 0;
}
