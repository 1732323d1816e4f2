/* What can happen to contexts, drawables and processes. Each part has its own vertex count. */
#include "tests/probe/scenario.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define FRAMES 20

static void *
borrow(void *surface)
{
	surface_bind(surface);
	play_frames(surface, FRAMES, 6);
	surface_unbind(surface);
	return NULL;
}

static void
move_between_threads(struct surface *surface)
{
	pthread_t thread;

	play_frames(surface, FRAMES, 3);
	surface_unbind(surface);
	if (pthread_create(&thread, NULL, borrow, surface) != 0)
		die("cannot start a thread");
	pthread_join(thread, NULL);
	surface_bind(surface);
	play_frames(surface, FRAMES, 9);
}

static void
destroy_while_current(struct surface *surface)
{
	/* libepoxy cannot look a function up afterwards. */
	glViewport(0, 0, 64, 64);
	play_frames(surface, FRAMES, 3);
	surface_destroy_context(surface);
	glViewport(0, 0, 32, 32);
	play_frames(surface, FRAMES, 6);
}

/* Their query names overlap, so using one in the wrong context would show. */
static void
two_contexts(struct surface *surface)
{
	struct surface other = surface_open(surface->options);

	for (int frame = 0; frame < FRAMES; frame++) {
		surface_bind(surface);
		draw(3);
		surface_bind(&other);
		play_frames(&other, 1, 30);
		surface_bind(surface);
		play_frames(surface, 1, 3);
	}
	surface_destroy_context(&other);
	observe(surface);
}

static void
two_drawables(struct surface *surface)
{
	struct surface other = surface_add_drawable(surface, 48);

	for (int frame = 0; frame < FRAMES; frame++) {
		surface_bind(surface);
		play_frames(surface, 1, 3);
		surface_bind(&other);
		play_frames(&other, 1, 6);
	}
}

static void
swap_without_context(struct surface *surface)
{
	for (int frame = 0; frame < FRAMES; frame++) {
		surface_bind(surface);
		draw(3);
		surface_unbind(surface);
		glXSwapBuffers(surface->x, surface->window);
	}
}

static void
resize(struct surface *surface)
{
	play_frames(surface, FRAMES, 3);
	XResizeWindow(surface->x, surface->window, 100, 80);
	XSync(surface->x, False);
	glViewport(0, 0, 100, 80);
	play_frames(surface, FRAMES, 3);
}

/* A query that is still active must not outlive its context. */
static void
abandon_mid_frame(struct surface *surface)
{
	for (int round = 0; round < 10; round++) {
		play_frames(surface, 3, 3);
		draw(3);
		surface_unbind(surface);
		surface_destroy_context(surface);
		*surface = surface_open(surface->options);
	}
	play_frames(surface, 3, 3);
	if (surface->x) {
		/* On Mesa 22, a display opened just after this close often gets an X error. */
		struct surface next = surface_open(surface->options);

		surface_bind(surface);
		XCloseDisplay(surface->x);
		*surface = next;
		surface_bind(surface);
		play_frames(surface, 3, 3);
	}
}

static void
terminate(struct surface *surface)
{
	play_frames(surface, FRAMES, 3);
	eglReleaseThread();
	eglTerminate(surface->egl);
	*surface = surface_open(surface->options);
	play_frames(surface, FRAMES, 6);
}

static void
await(pid_t child)
{
	int status = -1;

	if (child < 0 || waitpid(child, &status, 0) != child || status != 0)
		die("the child failed");
}

/* Drawing in a forked child works on llvmpipe with LP_NUM_THREADS=0. */
static void
fork_children(struct surface *surface)
{
	play_frames(surface, FRAMES, 3);

	observe(surface);
	surface_swap(surface);

	pid_t child = fork();
	if (child == 0)
		exit(0);
	await(child);

	child = fork();
	if (child == 0) {
		surface_bind(surface);
		play_frames(surface, FRAMES / 2, 6);
		observe(surface);
		_exit(0);
	}
	await(child);
	play_frames(surface, FRAMES, 3);
}

static void
exec_again(struct surface *surface)
{
	play_frames(surface, FRAMES, 3);
	execl("/proc/self/exe", "scenarios", "two-drawables", NULL);
	die("cannot exec");
}

/* Files then take over the numbers, and nothing may be written to them or close them. */
static void
close_descriptors(struct surface *surface)
{
	int files[8];
	struct stat status;

	play_frames(surface, FRAMES, 3);
	for (int fd = STDERR_FILENO + 1; fd < 1024; fd++)
		close(fd);
	for (int i = 0; i < 8; i++)
		files[i] = open("own-file", O_RDWR | O_CREAT, 0600);
	printf("closed\n");

	do {
		play_frames(surface, 1, 3);
		sleep_ms(5);
	} while (access("stop", F_OK) != 0);
	surface_unbind(surface);
	surface_destroy_context(surface);
	for (int i = 0; i < 8; i++)
		if (fstat(files[i], &status) != 0 || status.st_size != 0)
			die("a file was disturbed");
}

static void
complain(__attribute__((unused)) int number)
{
	_exit(3);
}

static void
expect_no_children(struct surface *surface)
{
	signal(SIGCHLD, complain);
	while (access("stop", F_OK) != 0) {
		play_frames(surface, 1, 3);
		sleep_ms(5);
		if (waitpid(-1, NULL, WNOHANG | __WALL) != -1 || errno != ECHILD)
			die("there is a child");
	}
}

const struct scenario lifecycles[] = {
	{ "move", move_between_threads },
	{ "destroy-while-current", destroy_while_current, .destroys_context = true },
	{ "two-contexts", two_contexts },
	{ "two-drawables", two_drawables },
	{ "swap-without-context", swap_without_context },
	{ "resize", resize },
	{ "abandon", abandon_mid_frame },
	{ "terminate", terminate },
	{ "fork", fork_children },
	{ "exec", exec_again },
	{ "close-descriptors", close_descriptors, .destroys_context = true },
	{ "no-children", expect_no_children },
	{ 0 },
};
