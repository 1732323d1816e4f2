/* A made-up run with known answers. */
#pragma once

#include "tests/harness/scene.h"

#define SCENE_START_NS (1000 * GPUTOP_NS_PER_S)
/* A name with something special to each format, and a byte that is not UTF-8. */
#define SCENE_HOSTILE_NAME "=1+1;@a,\"b\" <i>|*\\\n\033[1m\xff"

/*
 * Sets up a new session, for scene_add_frame().
 *
 * Each frame takes 10 ms: 6 of CPU, 3 of waiting and 1 in the swap, with 5 on the GPU. With
 * `details`, the GPU's are 2 in the pass "shadows" and 3 in "scene", which holds a pass with the
 * hostile name; frames 50, 150, ... take 30 more, in glLinkProgram; and there is a GPU, 40% busy.
 * With `cpu`, each frame has a sample of 4 ms in main > update and one of 2 ms in main > the
 * hostile name, and a task of 5 ms.
 */
void scene_begin(struct scene *scene, struct gputop_session *session);

/*
 * Gives the latest frame, and the run, a little of what the scene otherwise lacks, so that every
 * table has a row: a draw of 3 vertices, a queue's span, a wait, output, and textures of 4096
 * bytes.
 */
void scene_add_the_rest(struct scene *scene);
