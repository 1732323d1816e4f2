/* gputop-glcheck glx|egl|gles: shows a few empty frames, for `doctor` and `--counters list`. */
#include "demo/window.h"

#include <string.h>

#define SIZE 64
#define FRAMES 16

int
main(int argc, char **argv)
{
	if (argc != 2)
		fail("usage: gputop-glcheck glx|egl|gles");

	struct window window =
		strcmp(argv[1], "glx")
			? window_open_egl(SIZE, SIZE, strcmp(argv[1], "gles") ? 0 : 2)
			: window_open_glx(SIZE, SIZE, false, false);
	for (int i = 0; i < FRAMES; i++) {
		glClear(GL_COLOR_BUFFER_BIT);
		glFinish();
		window.swap();
	}
	return 0;
}
