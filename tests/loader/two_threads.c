/*
 * Two threads that take turns with a context which is current on both, as
 * GLX_MESA_multithread_makecurrent allows. It runs on fake_gl.c. A frame has 100 draws from each.
 */
#include <GL/glx.h>

#include <pthread.h>

static GLXContext context;

static void
draw(void)
{
	glXMakeContextCurrent(NULL, 2, 2, context);
	glClear(GL_COLOR_BUFFER_BIT);
	for (int i = 0; i < 100; i++)
		glDrawArrays(GL_POINTS, 0, 0);
}

static void *
finish_frame(void *unused)
{
	draw();
	glXSwapBuffers(NULL, 2);
	return unused;
}

int
main(void)
{
	pthread_t other;

	context = glXCreateNewContext(NULL, NULL, GLX_RGBA_TYPE, NULL, True);
	for (int frame = 0; frame < 20; frame++) {
		if (frame % 4 == 0)
			glXMakeContextCurrent(NULL, None, None, NULL);
		draw();
		if (pthread_create(&other, NULL, finish_frame, NULL) || pthread_join(other, NULL))
			return 1;
	}
	return 0;
}
