/* A run whose every number is known, and a way to read what the viewer draws of it. */
#pragma once

#include "tests/harness/scene.h"
#include "tui/viewer.h"

#include <stdbool.h>

#define SCENE_START_NS (100 * GPUTOP_NS_PER_S)

/*
 * Frames take 10 ms: 2 on the CPU, 1 waiting and 7 in the swap, with 9.5 on the GPU, 12 draws, and
 * the passes "scene" (8 ms), "scene/shadows" (2 ms) and "post" (1.5 ms). Frame 200 takes 43 ms, 33
 * of them in glLinkProgram, and frame 400 takes 30 ms, 21 of them asleep.
 */
struct scene scene_new(bool live, int frames);
/* `suffix` is added to each of its names but the program's. */
struct gputop_stream *scene_add_context(struct scene *scene, const char *name, const char *suffix);
void scene_add_frames(struct scene *scene, struct gputop_stream *stream, int count);
void scene_free(struct scene *scene);

/* These return text that lasts until the next call. */
const char *scene_look(struct scene *scene, int width, int height);
/* Types the keys, and looks at 80x24. */
const char *scene_press(struct scene *scene, const char *keys);
const char *scene_key(struct scene *scene, int key);
const char *scene_open(struct scene *scene, const char *tab);
const char *scene_report(struct scene *scene);

/* Runs of spaces in the text count as one. */
bool text_has(const char *text, const char *words);

#define assert_has(text, words) check_text(text, words, true, __FILE__, __LINE__)
#define assert_lacks(text, words) check_text(text, words, false, __FILE__, __LINE__)
void check_text(const char *text, const char *words, bool wanted, const char *file, int line);

/* Returns what is on a canvas, to be freed. */
char *canvas_text(const struct gputop_canvas *canvas);
