/*
 * 60 frames of steady work, which is the run's top hotspot. Frame 20 also parses a level, and in
 * frame 40 the drawing thread waits for another that decodes a texture.
 */
#include "burn.h"
#include "surface.h"

#include <pthread.h>
#include <stddef.h>

KEPT static void
steady_work(void)
{
	burn(8);
}

KEPT static void
parse_level(void)
{
	burn(160);
}

KEPT static void *
decode_texture(void *unused)
{
	burn(160);
	return unused;
}

KEPT static void
update(int frame)
{
	pthread_t loader;

	steady_work();
	if (frame == 20)
		parse_level();
	if (frame == 40 && pthread_create(&loader, NULL, decode_texture, NULL) == 0)
		pthread_join(loader, NULL);
	NO_TAIL_CALL();
}

int
main(void)
{
	open_surface();
	for (int frame = 1; frame <= 60; frame++) {
		update(frame);
		eglSwapBuffers(display, surface);
	}
	return 0;
}
