/*
 * The demo's picture. Its passes, with the draws in each:
 * shadows (3), scene (4) with terrain (1) and objects (3) inside it, and post (1).
 */
#pragma once

#include "demo/window.h"

struct scene;

struct scene *scene_new(const struct window *window);

/* `in_scene` is called inside the pass "scene", and `in_post` inside "post". */
void scene_draw(const struct scene *scene, double seconds, void (*in_scene)(void),
		void (*in_post)(void));

/* Links a program whose fragment shader has `at` and sets `colour`. */
GLuint scene_build_program(const char *vertex_body, const char *fragment_body);

/* Covers the viewport with one triangle, from the vertex numbers alone. */
extern const char scene_fullscreen_vertices[];

/* Returns a framebuffer with one texture, and leaves both bound. */
GLuint scene_make_target(int width, int height, GLuint *texture);
