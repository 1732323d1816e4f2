/*
 * churn PROCESSES CONTEXTS TOTAL: each process keeps CONTEXTS contexts alive, and replaces them in
 * turn until TOTAL have been made in all. Each context shows a frame. Whenever a process is a tenth
 * further on, it prints "TENTH RESIDENT_KB DESCRIPTORS".
 */
#include "tests/probe/surface.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void
print_usage(int tenth)
{
	FILE *memory = fopen("/proc/self/statm", "r");
	DIR *descriptors = opendir("/proc/self/fd");
	char text[128], *resident;
	int count = 0;

	if (!memory || !descriptors || !fgets(text, sizeof(text), memory))
		die("cannot read /proc");
	strtol(text, &resident, 10);
	while (readdir(descriptors))
		count++;
	printf("%d %ld %d\n", tenth, strtol(resident, NULL, 10) * getpagesize() / 1024, count);
	fflush(stdout);
	fclose(memory);
	closedir(descriptors);
}

static void
churn(int alive, int total)
{
	struct surface surface = surface_open((struct surface_options){ API_GLES, 8 });
	EGLContext *contexts = calloc((size_t)alive, sizeof(*contexts));
	const EGLint version[] = { EGL_CONTEXT_CLIENT_VERSION, 2, EGL_NONE };

	if (!contexts)
		die("out of memory");
	for (int made = 1; made <= total; made++) {
		EGLContext *slot = &contexts[made % alive];

		if (*slot)
			eglDestroyContext(surface.egl, *slot);
		*slot = surface.egl_context =
			eglCreateContext(surface.egl, surface.egl_config, EGL_NO_CONTEXT, version);
		surface_bind(&surface);
		surface_swap(&surface);
		if (made * 10 / total != (made - 1) * 10 / total)
			print_usage(made * 10 / total);
	}
	free(contexts);
}

int
main(int argc, char **argv)
{
	int status, failures = 0;

	if (argc != 4)
		die("usage: churn PROCESSES CONTEXTS TOTAL");

	int processes = parse_count(argv[1]);
	for (int i = 0; i < processes; i++) {
		if (fork() == 0) {
			churn(parse_count(argv[2]), parse_count(argv[3]) / processes);
			return 0;
		}
	}
	while (wait(&status) > 0)
		failures += status != 0;
	return failures;
}
