/*
 * The demo's picture, in one API. Its passes, with the draws in each:
 * shadows (3), scene (4) with terrain (1) and objects (3) inside it, and post (1).
 */
#pragma once

#include "demo/load.h"

struct scene_options {
	int size;
	bool vsync, offscreen, gles;
};

struct scene {
	struct window (*open)(const struct scene_options *options);
	/* `in_scene` is called inside the pass "scene", and `in_post` inside "post". */
	void (*draw)(double seconds, void (*in_scene)(void), void (*in_post)(void));
	void (*close)(void); /* optional */
	struct work work[LOAD_COUNT];
};

extern const struct scene gl_scene, vulkan_scene;
