/* Records the scene as gputop would, and prints the JSON report of the session that it wrote. */
#include "capture/json.h"
#include "capture/writer.h"
#include "model/marks/marks.h"
#include "model/memory/memory.h"
#include "tests/capture/scene.h"
#include "util/memory.h"

#include <getopt.h>
#include <stdlib.h>
#include <unistd.h>

static const char usage[] =
	"usage: synth [OPTION...] FILE\n"
	"  -n FRAMES   200\n"
	"  -d, -c      add the scene's details, and its CPU data\n"
	"  -s US       make the shadows pass slower\n"
	"  -g COUNT    add that many passes, each of 0.2 ms, which the frame waits for\n"
	"  -r SEED     add noise\n"
	"  -k          mark the start of frames 21 and 61 \"start\", and of 41 \"stop\"\n"
	"  -h          add the shaders \"water\", which is what -s slows, and \"../sky\", with "
	"source\n"
	"  -a          at frame 10, add a row to each table that nothing else fills\n"
	"  -w MS       a warm-up\n"
	"  -m          write what is in memory at the end, instead of as it goes\n"
	"  -p FPS      add frames at this rate, ten commits a second, not at the writer's";

#define FRAMES_PER_COMMIT 1000
#define BLUR_NS (200 * GPUTOP_NS_PER_US)
#define MAX_BACKLOG_BYTES (4 << 20)

static struct scene scene;
static int64_t frame_count = 200, warmup_ns, rate, blur_count;
static bool from_memory, marks, shaders, the_rest;

static const char *
parse_options(int argc, char **argv)
{
	for (int option; (option = getopt(argc, argv, "n:adchkg:s:r:w:mp:")) != -1;) {
		int64_t value = optarg ? strtoll(optarg, NULL, 10) : 0;

		switch (option) {
		case 'n':
			frame_count = value;
			break;
		case 'd':
			scene.details = true;
			break;
		case 'c':
			scene.cpu = true;
			break;
		case 'a':
			the_rest = true;
			break;
		case 'h':
			shaders = true;
			break;
		case 'k':
			marks = true;
			break;
		case 'g':
			blur_count = value;
			break;
		case 's':
			scene.shadows_ns = value * GPUTOP_NS_PER_US;
			break;
		case 'r':
			scene.noise = value;
			break;
		case 'w':
			warmup_ns = value * GPUTOP_NS_PER_MS;
			break;
		case 'm':
			from_memory = true;
			break;
		case 'p':
			rate = value;
			break;
		default:
			return NULL;
		}
	}
	return argv[optind];
}

/* `writer` is NULL with -m. */
static void
pace(struct gputop_writer *writer, int64_t begin_ns)
{
	if (rate) {
		int64_t early_ns =
			begin_ns - gputop_now_ns() + scene.frames * GPUTOP_NS_PER_S / rate;

		if (early_ns > 0)
			usleep((useconds_t)(early_ns / GPUTOP_NS_PER_US));
		return;
	}
	while (writer && gputop_writer_backlog_bytes(writer) > MAX_BACKLOG_BYTES)
		usleep(1000);
}

/* Returns the first one's index. */
static uint32_t
name_blurs(struct gputop_context *context)
{
	uint32_t first = context->pass_count;

	for (int i = 1; i <= blur_count; i++) {
		char *name = gputop_format("blur %d", i);

		gputop_context_add_pass(context, GPUTOP_NONE,
					gputop_context_add_name(context, name));
		free(name);
	}
	return first;
}

static void
add_blurs(struct gputop_frame *frame, uint32_t first)
{
	for (uint32_t i = 0; i < blur_count; i++) {
		/* With noise, no two frames are alike, as in a real run. */
		int64_t gpu_ns = BLUR_NS + (scene.noise ? (frame->end_ns + i) * 7 % 9973 : 0);

		*gputop_frame_add_pass(frame) = (struct gputop_frame_pass){
			.pass = first + i,
			.cpu_begin_ns = frame->end_ns - (blur_count - i) * BLUR_NS / 10,
			.cpu_ns = gpu_ns / 20,
			.gpu_begin_ns = frame->gpu_begin_ns + frame->gpu_ns,
			.gpu_ns = gpu_ns,
		};
		frame->gpu_ns += gpu_ns;
	}
}

static void
name_shaders(struct gputop_session *session)
{
	const uint64_t water = UINT64_C(0x1a2b3c4d) << 32, sky = UINT64_C(0xff) << 32;
	struct gputop_shader_sources *sources = &session->memory->sources;

	gputop_context_add_shader(scene.stream->context, water, "water");
	gputop_context_add_shader(scene.stream->context, sky, "../sky");
	gputop_shader_sources_add(sources, water, "vertex", "// waves\n");
	gputop_shader_sources_add(sources, water, "fragment", "// foam\n");
	gputop_shader_sources_add(sources, sky, "compute", "// clouds\n");
}

static void
add_shaders(struct gputop_frame *frame)
{
	*gputop_frame_add_shader(frame) =
		(struct gputop_frame_shader){ 0, GPUTOP_NONE, 60,
					      2 * GPUTOP_NS_PER_MS + scene.shadows_ns };
	*gputop_frame_add_shader(frame) =
		(struct gputop_frame_shader){ 1, GPUTOP_NONE, 40, 3 * GPUTOP_NS_PER_MS };
	frame->detail->shader_frames = 1;
}

static void
play(struct gputop_session *session, struct gputop_writer *writer)
{
	int64_t per_commit = rate ? rate / 10 : FRAMES_PER_COMMIT, begin_ns = gputop_now_ns();
	uint32_t first_blur = name_blurs(scene.stream->context);

	if (shaders)
		name_shaders(session);
	scene.extra_cpu_ns = blur_count * BLUR_NS;
	while (scene.frames < frame_count) {
		struct gputop_frame *frame = scene_add_frame(&scene);

		add_blurs(frame, first_blur);
		if (shaders)
			add_shaders(frame);
		if (the_rest && scene.frames == 10)
			scene_add_the_rest(&scene);
		if (marks && scene.frames % 20 == 0 && scene.frames <= 60)
			gputop_marks_add(session->marks, GPUTOP_MARK_USER, scene.now_ns + 1,
					 scene.frames == 40 ? "stop" : "start", SIZE_MAX);
		if (scene.frames % per_commit)
			continue;
		gputop_session_commit(session);
		pace(writer, begin_ns);
	}
	gputop_session_set(session, GPUTOP_RUN_ENDING, "exited with status 0");
	gputop_session_commit(session);
}

static int
record(struct gputop_session *session, const char *path, struct gputop_error *error)
{
	struct gputop_writer *writer;

	if (from_memory) {
		play(session, NULL);
		return gputop_write_capture(session, path, error);
	}

	int result = gputop_writer_open(session, path, &writer, error);
	if (result < 0)
		return result;
	gputop_writer_start(writer);
	play(session, writer);
	return gputop_writer_close(writer, error);
}

int
main(int argc, char **argv)
{
	const char *path = parse_options(argc, argv);
	struct gputop_error error;

	if (!path) {
		puts(usage);
		return 2;
	}

	struct gputop_session *session = gputop_session_new(&gputop_retain_live);
	scene_begin(&scene, session);
	if (warmup_ns) {
		char *text = gputop_format("%lld", (long long)warmup_ns);

		session->range.begin_ns = session->start_ns + warmup_ns;
		gputop_session_set(session, GPUTOP_RUN_WARMUP_NS, text);
		free(text);
	}

	int result = record(session, path, &error);
	if (result < 0)
		gputop_log("%s", error.message);

	struct gputop_summary *summary = gputop_summarize_run(session);
	gputop_json_print(gputop_json_report(summary), stdout);
	gputop_summary_free(summary);
	gputop_session_free(session);
	return result < 0;
}
