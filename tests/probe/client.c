/* A GL program whose every frame is known in advance. */
#include "tests/probe/surface.h"

#include <getopt.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_THREADS 16

static const char usage[] =
	"usage: client [OPTION...]\n"
	"  --api glx|egl|gles   egl (the default) and gles need no display\n"
	"  --frames N           10; 0 runs until it is killed\n"
	"  --draws N            1 a frame\n"
	"  --vertices N         3 a draw\n"
	"  --grow               frame F draws F times as many vertices\n"
	"  --sleep-ms MS, --spin-ms MS   blocked and busy time in each frame\n"
	"  --hitch-frame F      that frame also sleeps for --hitch-ms (60)\n"
	"  --groups             draws go in debug groups: scene, and scene/detail for the last\n"
	"  --end swap|finish|flush|readpixels|none   what ends a frame\n"
	"  --threads N          each has a context of its own\n"
	"  --size N, --core, --surfaceless, --status N (to exit with)\n"
	"It prints \"renderer: NAME\" once its context is current.";

static struct {
	struct surface_options surface;
	int frames, draws, vertices, threads, status, hitch_frame;
	double sleep_ms, spin_ms, hitch_ms;
	bool grow, groups;
	const char *end;
} options = {
	.surface = { .api = API_EGL, .size = 64 },
	.frames = 10,
	.draws = 1,
	.vertices = 3,
	.threads = 1,
	.hitch_ms = 60,
	.end = "swap",
};

static void
draw_scene(int vertices)
{
	if (options.groups)
		glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, "scene");
	for (int i = 1; i <= options.draws; i++) {
		bool detail = options.groups && i == options.draws;

		if (detail)
			glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, "detail");
		draw(vertices);
		if (detail)
			glPopDebugGroup();
	}
	if (options.groups)
		glPopDebugGroup();
}

static void
end_frame(const struct surface *surface)
{
	GLubyte pixel[4];

	if (strcmp(options.end, "swap") == 0)
		surface_swap(surface);
	else if (strcmp(options.end, "finish") == 0)
		glFinish();
	else if (strcmp(options.end, "flush") == 0)
		glFlush();
	else if (strcmp(options.end, "readpixels") == 0)
		glReadPixels(0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixel);
	else if (strcmp(options.end, "none") != 0)
		die(usage);
}

static void *
render(void *unused)
{
	static pthread_mutex_t opening = PTHREAD_MUTEX_INITIALIZER;

	pthread_mutex_lock(&opening);
	struct surface surface = surface_open(options.surface);
	printf("renderer: %s\n", glGetString(GL_RENDERER));
	fflush(stdout);
	pthread_mutex_unlock(&opening);

	for (int64_t frame = 1; options.frames == 0 || frame <= options.frames; frame++) {
		glClear(GL_COLOR_BUFFER_BIT);
		draw_scene(options.grow ? options.vertices * (int)frame : options.vertices);
		spin_ms(options.spin_ms);
		sleep_ms(options.sleep_ms + (frame == options.hitch_frame ? options.hitch_ms : 0));
		end_frame(&surface);
	}
	if (glGetError() != GL_NO_ERROR)
		die("a GL error");
	surface_unbind(&surface);
	surface_destroy_context(&surface);
	return unused;
}

static void
parse_options(int argc, char **argv)
{
	static const struct option known[] = {
		{ "api", 1, NULL, 'a' },
		{ "frames", 1, NULL, 'f' },
		{ "draws", 1, NULL, 'd' },
		{ "vertices", 1, NULL, 'v' },
		{ "grow", 0, NULL, 'G' },
		{ "sleep-ms", 1, NULL, 's' },
		{ "spin-ms", 1, NULL, 'b' },
		{ "hitch-frame", 1, NULL, 'h' },
		{ "hitch-ms", 1, NULL, 'H' },
		{ "groups", 0, NULL, 'g' },
		{ "end", 1, NULL, 'e' },
		{ "threads", 1, NULL, 't' },
		{ "size", 1, NULL, 'z' },
		{ "core", 0, NULL, 'c' },
		{ "status", 1, NULL, 'x' },
		{ "surfaceless", 0, NULL, 'S' },
		{ 0 },
	};

	for (int option; (option = getopt_long(argc, argv, "", known, NULL)) != -1;) {
		switch (option) {
		case 'a':
			options.surface.api = parse_api(optarg);
			break;
		case 'f':
			options.frames = parse_count(optarg);
			break;
		case 'd':
			options.draws = parse_count(optarg);
			break;
		case 'v':
			options.vertices = parse_count(optarg);
			break;
		case 'G':
			options.grow = true;
			break;
		case 's':
			options.sleep_ms = strtod(optarg, NULL);
			break;
		case 'b':
			options.spin_ms = strtod(optarg, NULL);
			break;
		case 'h':
			options.hitch_frame = parse_count(optarg);
			break;
		case 'H':
			options.hitch_ms = strtod(optarg, NULL);
			break;
		case 'g':
			options.groups = true;
			break;
		case 'e':
			options.end = optarg;
			break;
		case 't':
			options.threads = parse_count(optarg);
			break;
		case 'z':
			options.surface.size = parse_count(optarg);
			break;
		case 'c':
			options.surface.core = true;
			break;
		case 'x':
			options.status = parse_count(optarg);
			break;
		case 'S':
			options.surface.surfaceless = true;
			break;
		default:
			die(usage);
		}
	}
	if (optind != argc || options.threads < 1 || options.threads > MAX_THREADS)
		die(usage);
}

int
main(int argc, char **argv)
{
	pthread_t threads[MAX_THREADS];

	parse_options(argc, argv);
	int others = options.threads - 1;
	for (int i = 0; i < others; i++)
		if (pthread_create(&threads[i], NULL, render, NULL) != 0)
			die("cannot start a thread");
	render(NULL);
	for (int i = 0; i < others; i++)
		pthread_join(threads[i], NULL);
	return options.status;
}
