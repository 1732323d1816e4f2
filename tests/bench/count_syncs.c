/*
 * Preloaded, counts the times that Mesa's glthread stops the program to catch up. Such a sync runs
 * the calls still queued on the caller's thread, and in Mesa 22.3's _mesa_glthread_finish() that
 * is a frame's only use of the function below.
 */
#include <dlfcn.h>
#include <stdio.h>

void *count_sync(void) __asm__("_glapi_get_dispatch");

static long syncs;

void *
count_sync(void)
{
	static void *(*real)(void);

	if (!real)
		*(void **)&real = dlsym(dlopen("libglapi.so.0", RTLD_LAZY), "_glapi_get_dispatch");
	syncs++;
	return real();
}

static __attribute__((destructor)) void
print_count(void)
{
	printf("syncs=%ld\n", syncs);
}
