/* gputop-demo: a small scene that is slow in whatever way it is told to be. */
#include "demo/scene.h"

#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_PLANTS 64
#define HITCH_SPACING_FRAMES 40
#define BOUND_MS 12

static const char usage[] =
	"Draws a small scene with named passes, and is slow in the ways asked for.\n\n"
	"  --bound cpu|gpu     add 12 ms of that kind of work to every frame\n"
	"  --cap FPS           sleep to keep to this frame rate\n"
	"  --vsync             wait for the display\n"
	"  --hitch KIND@FRAME  plant a hitch (repeatable). KIND is shader, upload,\n"
	"                      readback, sync, cpu, wait, gpu or present\n"
	"  --hitch all         plant each kind in turn, one every 40 frames\n"
	"  --hitch-ms MS       how long a hitch takes (default: 60)\n"
	"  --frames N          stop after N frames\n"
	"  --size N            draw N by N pixels (default: 320)\n"
	"  --offscreen         use no window (the default without a display)\n"
	"  --gles              use OpenGL ES and no window\n"
	"  --vulkan            draw with Vulkan, not OpenGL\n"
	"  -h, --help          show this help\n"
	"  --version           show the version\n";

static struct {
	const struct load *bound;
	struct {
		const struct load *load;
		long frame;
	} plants[MAX_PLANTS];
	size_t plant_count;
	bool plants_all, vsync, offscreen, gles;
	long cap_fps, hitch_ms, frames, size;
} options = { .hitch_ms = 60, .size = 320 };

static const struct scene *scene = &gl_scene;
static struct window window;
static long frame;

static _Noreturn void
reject(const char *expected, const char *text)
{
	fprintf(stderr, "%s: expected %s, not '%s'; see --help\n", program_invocation_short_name,
		expected, text);
	exit(2);
}

static long
parse_count(const char *text, long max)
{
	char *end, expected[48];
	long value = strtol(text, &end, 10);

	snprintf(expected, sizeof(expected), "a number from 1 to %ld", max);
	if (*end || value < 1 || value > max)
		reject(expected, text);
	return value;
}

static void
parse_hitch(const char *text)
{
	size_t length = strcspn(text, "@");
	const struct load *load = load_find(text, length);

	if (!strcmp(text, "all")) {
		options.plants_all = true;
		return;
	}
	if (!load || !text[length] || options.plant_count == MAX_PLANTS)
		reject("at most 64 hitches such as shader@100", text);
	options.plants[options.plant_count].load = load;
	options.plants[options.plant_count++].frame = parse_count(text + length + 1, 1000000000);
}

static void
apply_option(int code, const char *text)
{
	switch (code) {
	case 'b':
		if (strcmp(text, "cpu") != 0 && strcmp(text, "gpu") != 0)
			reject("cpu or gpu", text);
		options.bound = load_find(text, strlen(text));
		break;
	case 'c':
		options.cap_fps = parse_count(text, 100000);
		break;
	case 'v':
		options.vsync = true;
		break;
	case 'i':
		parse_hitch(text);
		break;
	case 'm':
		options.hitch_ms = parse_count(text, 2000);
		break;
	case 'f':
		options.frames = parse_count(text, 1000000000);
		break;
	case 's':
		options.size = parse_count(text, 8192);
		break;
	case 'e':
		options.gles = options.offscreen = true;
		break;
	case 'o':
		options.offscreen = true;
		break;
	case 'k':
#ifdef HAVE_DEMO_VULKAN
		scene = &vulkan_scene;
		break;
#else
		fail("built without Vulkan");
#endif
	case 'h':
		printf("Usage: %s [OPTIONS]\n\n%s", program_invocation_short_name, usage);
		exit(EXIT_SUCCESS);
	case 'V':
		puts("gputop-demo " PACKAGE_VERSION);
		exit(EXIT_SUCCESS);
	default:
		exit(2);
	}
}

static void
parse_options(int argc, char **argv)
{
	static const struct option names[] = {
		{ "bound", 1, NULL, 'b' },
		{ "cap", 1, NULL, 'c' },
		{ "vsync", 0, NULL, 'v' },
		{ "hitch", 1, NULL, 'i' },
		{ "hitch-ms", 1, NULL, 'm' },
		{ "frames", 1, NULL, 'f' },
		{ "size", 1, NULL, 's' },
		{ "gles", 0, NULL, 'e' },
		{ "offscreen", 0, NULL, 'o' },
		{ "help", 0, NULL, 'h' },
		{ "version", 0, NULL, 'V' },
		{ "vulkan", 0, NULL, 'k' },
		{ 0 },
	};

	for (int code; (code = getopt_long(argc, argv, "h", names, NULL)) != -1;)
		apply_option(code, optarg);
	if (optind < argc)
		reject("only options", argv[optind]);
}

static bool
takes_a_turn(const struct load *load)
{
	return options.plants_all && (load->moment != BEFORE_SWAP || !window.is_offscreen);
}

/* Is a hitch of this kind planted in `number`, or in any frame for 0? */
static bool
is_planted(const struct load *load, long number)
{
	for (size_t i = 0; i < options.plant_count; i++) {
		if (options.plants[i].load == load &&
		    (!number || options.plants[i].frame == number))
			return true;
	}
	return takes_a_turn(load) &&
	       (!number || (number % HITCH_SPACING_FRAMES == 0 &&
			    (number / HITCH_SPACING_FRAMES - 1) % LOAD_COUNT == load - loads));
}

static const struct work *
work_of(const struct load *load)
{
	return load->work.run ? &load->work : &scene->work[load - loads];
}

static void
run_loads(enum moment moment)
{
	for (const struct load *load = loads; load->name; load++) {
		if (load->moment != moment)
			continue;
		if (load == options.bound)
			work_of(load)->run(BOUND_MS);
		if (is_planted(load, frame)) {
			printf("frame %ld: planted hitch %s\n", frame, load->name);
			fflush(stdout);
			work_of(load)->run((double)options.hitch_ms);
		}
	}
}

static void
in_scene(void)
{
	run_loads(IN_SCENE);
}

static void
in_post(void)
{
	run_loads(IN_POST);
}

int
main(int argc, char **argv)
{
	const char *display = getenv("DISPLAY");

	parse_options(argc, argv);
	window = scene->open(&(struct scene_options){ (int)options.size, options.vsync,
						      options.offscreen || !display || !*display,
						      options.gles });
	for (const struct load *load = loads; load->name; load++) {
		if (work_of(load)->prepare && (load == options.bound || is_planted(load, 0)))
			work_of(load)->prepare(&window);
	}

	double start_ms = now_ms(), due_ms = start_ms;
	for (frame = 1; !options.frames || frame <= options.frames; frame++) {
		if (options.cap_fps) {
			/* After a hitch, carry on from now instead of racing to catch up. */
			due_ms = fmax(due_ms + 1000.0 / (double)options.cap_fps, now_ms());
			sleep_until_ms(due_ms);
		}
		scene->draw((now_ms() - start_ms) / 1000, in_scene, in_post);
		run_loads(BEFORE_SWAP);
		if (!window.swap())
			break;
	}
	if (scene->close)
		scene->close();
	return EXIT_SUCCESS;
}
