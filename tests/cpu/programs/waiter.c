/*
 * Frames of 5 ms. Frame 30 reads a pipe, 50 takes a lock and 70 sleeps, each for 300 ms, while
 * another thread mixes audio all along. With an argument, it refuses to be traced.
 */
#include "burn.h"
#include "surface.h"

#include <pthread.h>
#include <sys/prctl.h>
#include <unistd.h>

#define WAIT_US 300000

static int ends[2];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

KEPT static void *
mix_audio(void *unused)
{
	for (;; usleep(2000))
		spin(500000);
	return unused;
}

static void *
answer_late(void *unused)
{
	usleep(WAIT_US);
	return write(ends[1], "x", 1) == 1 ? unused : NULL;
}

static void *
hold_lock(void *unused)
{
	pthread_mutex_lock(&lock);
	if (write(ends[1], "x", 1) == 1)
		usleep(WAIT_US);
	pthread_mutex_unlock(&lock);
	return unused;
}

/* Leaves frames behind, where the next function's buffer will lie. */
KEPT static void
litter(int depth)
{
	if (depth)
		litter(depth - 1);
	NO_TAIL_CALL();
}

KEPT static void
load_level(void)
{
	char buffer[9000];

	if (read(ends[0], buffer, 1) != 1)
		exit(1);
}

KEPT static void
take_lock(void)
{
	pthread_mutex_lock(&lock);
	pthread_mutex_unlock(&lock);
	NO_TAIL_CALL();
}

KEPT static void
nap(void)
{
	usleep(WAIT_US);
	NO_TAIL_CALL();
}

KEPT static void
update(int frame)
{
	pthread_t helper;

	usleep(5000);
	if (frame == 30 || frame == 50) {
		pthread_create(&helper, NULL, frame == 30 ? answer_late : hold_lock, NULL);
		litter(400);
		load_level();
	}
	if (frame == 50)
		take_lock();
	if (frame == 70)
		nap();
	NO_TAIL_CALL();
}

int
main(int count, char **arguments)
{
	pthread_t mixer;

	(void)arguments;
	if (pipe(ends) < 0 || pthread_create(&mixer, NULL, mix_audio, NULL) != 0)
		return 1;
	open_surface();
	for (int frame = 1; frame <= 85; frame++) {
		if (frame == 5 && count > 1)
			prctl(PR_SET_DUMPABLE, 0);
		update(frame);
		eglSwapBuffers(display, surface);
	}
	return 0;
}
