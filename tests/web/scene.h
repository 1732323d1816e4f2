/*
 * A run whose every number is known.
 *
 * Frames take 10 ms: 6 on the CPU, 1 waiting and 3 in the swap, with 9.5 on the GPU, 12 draws, 36
 * vertices, and the passes "scene" (8 ms), "scene/shadows" (2 ms) and "post" (1.5 ms). Frame 200
 * takes 43 ms, 33 of them in glLinkProgram, and frame 700 takes 30 ms, 20 of them in the function
 * load_level. The driver warns in frame 200.
 *
 * The render thread's samples are in draw_scene for the first half of the run and in draw_menu for
 * the second, with a third in physics, which is a task too. The GPU is 40% busy, then 80%.
 */
#pragma once

#include "model/session.h"

struct scene_order {
	int64_t frames;
	int64_t extra_ns;   /* added to each frame, in the pass "shadows" */
	const char *suffix; /* added to every name */
	bool timing_only;   /* frames alone, with noise and many hitches, as a long real run has */
};

/* Returns a committed session. */
struct gputop_session *scene_build(const struct scene_order *order);
