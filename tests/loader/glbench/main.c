/*
 * Measures what a tool costs the program that it watches. It renders next to nothing, so the
 * difference from a bare run is the tool. It prints one line of key=value pairs.
 */
#include "tests/loader/glbench/floor.h"
#include "tests/loader/glbench/target.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#if __has_include(<valgrind/callgrind.h>)
#include <valgrind/callgrind.h>
#else
#define CALLGRIND_START_INSTRUMENTATION
#define CALLGRIND_STOP_INSTRUMENTATION
#endif

#define MAX_BATCHES 1000

static const char usage[] =
	"usage: glbench [OPTION...]\n"
	"  -p glx|egl-pbuffer\n"
	"  -m frames   the cost of a clear and a swap (the default)\n"
	"     calls    of a cheap call that a profiler has no reason to hook\n"
	"     draws    of an empty draw\n"
	"     uploads  of a 16-byte buffer update\n"
	"     startup  prints CLOCK_MONOTONIC after the first swap\n"
	"  -b BATCHES (15)   -n FRAMES in each (200)   -c CALLS in each frame (10000)\n"
	"  -s SIZE (64)      -w MS of warm-up (100)    -q adds two timestamps to each frame";

enum mode {
	MODE_FRAMES,
	MODE_CALLS,
	MODE_DRAWS,
	MODE_UPLOADS,
	MODE_STARTUP
};

static const char *const platform_names[] = { "glx", "egl-pbuffer", NULL };
static const char *const mode_names[] = { "frames", "calls", "draws", "uploads", "startup", NULL };

static struct {
	enum platform platform;
	enum mode mode;
	int batches, frames, calls, size, warmup_ms;
	bool floor;
} options = { .batches = 15, .frames = 200, .calls = 10000, .size = 64, .warmup_ms = 100 };

static struct target target;
static long swaps;

static int64_t
now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static long
resident_kb(void)
{
	FILE *file = fopen("/proc/self/status", "r");
	char line[256];
	long kb = -1;

	if (!file)
		die("cannot read /proc/self/status");
	while (fgets(line, sizeof(line), file)) {
		if (strncmp(line, "VmRSS:", 6) == 0)
			kb = strtol(line + 6, NULL, 10);
	}
	fclose(file);
	return kb;
}

static void
render_frame(void)
{
	if (options.floor)
		floor_begin_frame();
	glClear(GL_COLOR_BUFFER_BIT);
	if (options.floor)
		floor_end_frame();
	target_swap(&target);
	if (options.floor)
		floor_collect();
	swaps++;
}

/* Each of these is as little work as a driver can be given. */
static void
make_calls(void)
{
	static const char bytes[16];

	for (int i = 0; i < options.calls; i++) {
		if (options.mode == MODE_CALLS)
			glDepthMask(GL_TRUE);
		else if (options.mode == MODE_DRAWS)
			glDrawArrays(GL_POINTS, 0, 0);
		else
			glBufferSubData(GL_ARRAY_BUFFER, 0, sizeof(bytes), bytes);
	}
}

/* Returns the time for one frame, or for one call. */
static double
run_batch(void)
{
	int64_t start_ns = now_ns(), calls_ns = 0;

	for (int frame = 0; frame < options.frames; frame++) {
		if (options.mode != MODE_FRAMES) {
			calls_ns -= now_ns();
			make_calls();
			calls_ns += now_ns();
		}
		render_frame();
	}
	glFinish();
	if (options.mode != MODE_FRAMES)
		return (double)calls_ns / options.frames / options.calls;
	return (double)(now_ns() - start_ns) / options.frames;
}

static void
warm_up(void)
{
	int64_t end_ns = now_ns() + (int64_t)options.warmup_ms * 1000000;
	GLuint buffer;

	glGenBuffers(1, &buffer);
	glBindBuffer(GL_ARRAY_BUFFER, buffer);
	glBufferData(GL_ARRAY_BUFFER, 1024, NULL, GL_DYNAMIC_DRAW);
	if (options.floor)
		floor_start();
	if (options.mode != MODE_FRAMES)
		make_calls();
	/* The floor's queries are all used once. */
	while (now_ns() < end_ns || swaps < (options.floor ? 1100 : 20))
		render_frame();
}

static int
compare_doubles(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

/* For strace, a getppid() marks each end of the measured part. */
static void
measure(void)
{
	static double times_ns[MAX_BATCHES];
	long first_kb = 0;

	warm_up();
	int64_t start_ns = now_ns();
	getppid();
	CALLGRIND_START_INSTRUMENTATION;
	for (int batch = 0; batch < options.batches; batch++) {
		times_ns[batch] = run_batch();
		if (batch == 0 && options.batches > 1)
			first_kb = resident_kb();
	}
	CALLGRIND_STOP_INSTRUMENTATION;
	getppid();
	int64_t elapsed_ns = now_ns() - start_ns;

	qsort(times_ns, options.batches, sizeof(*times_ns), compare_doubles);
	printf("median_ns=%.2f best_ns=%.2f elapsed_ns=%lld first_batch_kb=%ld ",
	       times_ns[options.batches / 2], times_ns[0], (long long)elapsed_ns, first_kb);
}

static int
parse_number(const char *text, long least, long most)
{
	char *end;
	long value = strtol(text, &end, 10);

	if (end == text || *end || value < least || value > most)
		die(usage);
	return (int)value;
}

static int
parse_choice(const char *text, const char *const *names)
{
	for (int i = 0; names[i]; i++) {
		if (strcmp(text, names[i]) == 0)
			return i;
	}
	die(usage);
}

static void
parse_options(int argc, char **argv)
{
	for (int option; (option = getopt(argc, argv, "p:m:b:n:c:s:w:q")) != -1;) {
		if (option == 'p')
			options.platform = parse_choice(optarg, platform_names);
		else if (option == 'm')
			options.mode = parse_choice(optarg, mode_names);
		else if (option == 'b')
			options.batches = parse_number(optarg, 1, MAX_BATCHES);
		else if (option == 'n')
			options.frames = parse_number(optarg, 1, 100000000);
		else if (option == 'c')
			options.calls = parse_number(optarg, 1, 100000000);
		else if (option == 's')
			options.size = parse_number(optarg, 1, 8192);
		else if (option == 'w')
			options.warmup_ms = parse_number(optarg, 0, 600000);
		else if (option == 'q')
			options.floor = true;
		else
			die(usage);
	}
	if (optind != argc || (options.floor && options.mode != MODE_FRAMES))
		die(usage);
}

int
main(int argc, char **argv)
{
	parse_options(argc, argv);
	target = target_open(options.platform, options.size);

	if (options.mode == MODE_STARTUP) {
		render_frame();
		glFinish();
		printf("first_swap_ns=%lld ", (long long)now_ns());
	} else {
		measure();
	}
	if (glGetError() != GL_NO_ERROR)
		die("a GL error");
	printf("swaps=%ld resident_kb=%ld\n", swaps, resident_kb());

	/* Some tools crash in their destructors. */
	fflush(stdout);
	_exit(0);
}
