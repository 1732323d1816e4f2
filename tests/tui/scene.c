#include "tests/tui/scene.h"

#include "tests/harness/unit.h"
#include "tui/kit/keys.h"
#include "tui/report/report.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

static const struct scene_plan plan = {
	.start_ns = SCENE_START_NS,
	.pid = 42,
	.drawable = 1,
	.run = { { GPUTOP_RUN_COMMAND, "game --level 2" } },
	.info = { [GPUTOP_INFO_API] = "egl",
		  [GPUTOP_INFO_RENDERER] = "Test GPU",
		  [GPUTOP_INFO_AUTO_COUNTER_SET] = "basic" },
	.cpu_us = 2000,
	.wait_us = 1000,
	.swap_us = 7000,
	.gpu_us = 9500,
	.draws = 12,
	.width = 640,
	.height = 480,
	.swap_interval = GPUTOP_SWAP_INTERVAL_UNKNOWN,
	.passes = { { "scene", 0, 1000, 500, 0, 8000 },
		    { "shadows", 1, 1000, 500, 0, 2000 },
		    { "post", 0, 1500, 500, 0, 1500 } },
	.hitches = { { 200, 0, 33000, .links = true }, { 400, 0, 20000, .sleeps = true } },
	.upload_us = 100,
	.longest_upload_us = 50,
	.upload_bytes = 2048,
	.sets = { { "pipeline", "GL_ARB_pipeline_statistics_query" },
		  { "basic", "GL_INTEL_performance_query" } },
	.running_set = 1,
	.counters = { { "GPU Busy", "%", "Time spent working.", 100, { 75, 75 } } },
};

struct gputop_stream *
scene_add_context(struct scene *scene, const char *name, const char *suffix)
{
	scene->suffix = suffix;
	return scene_add_stream(scene, name);
}

void
scene_add_frames(struct scene *scene, struct gputop_stream *stream, int count)
{
	for (int i = 0; i < count; i++)
		scene_add_frame_to(scene, stream);
	gputop_session_commit(scene->session);
}

struct scene
scene_new(bool live, int frames)
{
	struct scene scene = { &plan, .details = true };

	scene_start(&scene, gputop_session_new(live ? &gputop_retain_live : &gputop_retain_all));
	scene.session->live = live;
	if (frames > 0)
		scene_add_frames(&scene, scene_add_stream(&scene, "game"), frames);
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
