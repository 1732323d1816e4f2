#include "tests/tui/scene.h"

#include "tests/harness/unit.h"
#include "tui/kit/keys.h"
#include "tui/report/report.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

#define MS GPUTOP_NS_PER_MS

enum {
	SCENE,
	SHADOWS,
	POST,
	LINK,
	UPLOAD
};

struct gputop_stream *
scene_add_context(struct scene *scene, const char *name, const char *suffix)
{
	static const char *const names[] = { "scene", "shadows", "post", "glLinkProgram",
					     "glBufferData" };
	struct gputop_context *context = gputop_session_add_context(
		scene->session, 42, (uint32_t)scene->session->context_count + 1,
		scene->session->end_ns);
	char text[512];

	gputop_context_set_info(context, GPUTOP_INFO_COMMAND, name);
	gputop_context_set_info(context, GPUTOP_INFO_API, "egl");
	gputop_context_set_info(context, GPUTOP_INFO_AUTO_COUNTER_SET, "basic");
	snprintf(text, sizeof(text), "Test GPU%s", suffix);
	gputop_context_set_info(context, GPUTOP_INFO_RENDERER, text);
	for (size_t i = 0; i < GPUTOP_COUNT(names); i++) {
		snprintf(text, sizeof(text), "%s%s", names[i], suffix);
		gputop_context_add_name(context, text);
	}
	gputop_context_add_pass(context, GPUTOP_NONE, SCENE);
	gputop_context_add_pass(context, SCENE, SHADOWS);
	gputop_context_add_pass(context, GPUTOP_NONE, POST);
	gputop_context_add_set(context, "pipeline", "GL_ARB_pipeline_statistics_query");
	gputop_context_add_set(context, "basic", "GL_INTEL_performance_query");
	snprintf(text, sizeof(text), "GPU Busy%s", suffix);
	gputop_context_add_counter(context, 1,
				   gputop_counter_make(text, "%", "Time spent working.", suffix,
						       GPUTOP_AGGREGATE_MEAN, 100));
	return gputop_context_stream(context, 1);
}

static void
add_detail(struct gputop_frame *frame)
{
	static const int64_t gpu_us[] = { [SCENE] = 8000, [SHADOWS] = 2000, [POST] = 1500 };

	for (uint32_t pass = SCENE; pass <= POST; pass++)
		*gputop_frame_add_pass(frame) =
			(struct gputop_frame_pass){ pass, frame->end_ns - 9 * MS, MS / 2,
						    GPUTOP_UNKNOWN,
						    gpu_us[pass] * GPUTOP_NS_PER_US };
	*gputop_frame_add_call(frame) =
		(struct gputop_frame_call){ UPLOAD, GPUTOP_CALL_UPLOAD,     2,      MS / 10,
					    2048,   frame->end_ns - 9 * MS, MS / 20 };
	if (frame->number == 200)
		*gputop_frame_add_call(frame) = (struct gputop_frame_call){
			LINK,           GPUTOP_CALL_SHADER,      1,      33 * MS,
			GPUTOP_UNKNOWN, frame->end_ns - 42 * MS, 33 * MS
		};
	gputop_frame_set_counters(frame, 1, (double[]){ 75 }, 1);
}

void
scene_add_frames(struct scene *scene, struct gputop_stream *stream, int count)
{
	for (int i = 0; i < count; i++) {
		int64_t number = (int64_t)(stream->frames.count + stream->forgotten) + 1;
		int64_t cpu_ns = (number == 200 ? 35 : 2) * MS;
		int64_t wait_ns = (number == 400 ? 21 : 1) * MS;
		int64_t swap_ns = (scene->experiments ? 2 : 7) * MS;
		struct gputop_frame *frame;

		scene->session->end_ns += cpu_ns + wait_ns + swap_ns;
		frame = gputop_stream_add_frame(stream, number, scene->session->end_ns);
		frame->frame_ns = cpu_ns + wait_ns + swap_ns;
		frame->cpu_ns = cpu_ns;
		frame->wait_ns = wait_ns;
		frame->swap_ns = swap_ns;
		frame->gpu_ns = scene->experiments ? 19 * MS / 20 : 19 * MS / 2;
		frame->draws = 12;
		frame->dispatches = 0;
		frame->width = 640;
		frame->height = 480;
		frame->experiments = scene->experiments;
		add_detail(frame);
	}
	gputop_session_commit(scene->session);
}

struct scene
scene_new(bool live, int frames)
{
	struct scene scene = { gputop_session_new(live ? &gputop_retain_live
						       : &gputop_retain_all) };

	scene.session->live = live;
	scene.session->start_ns = scene.session->end_ns = SCENE_START_NS;
	gputop_session_set(scene.session, GPUTOP_RUN_COMMAND, "game --level 2");
	if (frames > 0) {
		scene.stream = scene_add_context(&scene, "game", "");
		scene_add_frames(&scene, scene.stream, frames);
	}
	return scene;
}

void
scene_free(struct scene *scene)
{
	if (scene->viewer)
		gputop_viewer_free(scene->viewer);
	gputop_session_free(scene->session);
	free(scene->text);
}

char *
canvas_text(const struct gputop_canvas *canvas)
{
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	gputop_canvas_print(canvas, out);
	fclose(out);
	return text;
}

/* A '<' follows the open tab's name. */
const char *
scene_look(struct scene *scene, int width, int height)
{
	struct gputop_canvas canvas = { 0 };
	struct gputop_area screen = gputop_canvas_reset(&canvas, width, height);
	struct gputop_canvas_cell *last = NULL;

	if (!scene->viewer)
		scene->viewer = gputop_viewer_new(scene->session);
	gputop_viewer_draw(scene->viewer, screen);
	for (int x = 0; height > 1 && x < width; x++) {
		if (gputop_area_cell(screen, x, 1)->style == GPUTOP_STYLE_SELECTED)
			last = gputop_area_cell(screen, x, 1);
	}
	if (last && last->character == ' ')
		last->character = '<';
	free(scene->text);
	scene->text = canvas_text(&canvas);
	gputop_canvas_free(&canvas);
	return scene->text;
}

const char *
scene_key(struct scene *scene, int key)
{
	scene_look(scene, 80, 24);
	assert_true(gputop_viewer_key(scene->viewer, key));
	return scene_look(scene, 80, 24);
}

const char *
scene_press(struct scene *scene, const char *keys)
{
	while (*keys)
		scene_key(scene, *keys++);
	return scene_look(scene, 80, 24);
}

const char *
scene_open(struct scene *scene, const char *tab)
{
	char marked[32];

	snprintf(marked, sizeof(marked), "%s<", tab);
	for (int tries = 0; tries < 32 && !strstr(scene_look(scene, 80, 24), marked); tries++)
		scene_key(scene, GPUTOP_KEY_TAB);
	assert_has(scene->text, marked);
	return scene->text;
}

const char *
scene_report(struct scene *scene)
{
	struct gputop_summary *summary = gputop_summarize_run(scene->session);
	size_t size;
	FILE *out;

	free(scene->text);
	out = open_memstream(&scene->text, &size);
	gputop_report_print(summary, out);
	fclose(out);
	gputop_summary_free(summary);
	return scene->text;
}

bool
text_has(const char *text, const char *words)
{
	char *squeezed = gputop_strdup(text);
	size_t length = 0;
	bool found;

	for (; *text; text++) {
		if (text[0] != ' ' || text[1] != ' ')
			squeezed[length++] = *text;
	}
	squeezed[length] = 0;
	found = strstr(squeezed, words);
	free(squeezed);
	return found;
}

void
check_text(const char *text, const char *words, bool wanted, const char *file, int line)
{
	if (text_has(text, words) == wanted)
		return;
	fputs(text, stderr);
	fail_msg("%s:%d: \"%s\" is %s", file, line, words, wanted ? "missing" : "there");
}
