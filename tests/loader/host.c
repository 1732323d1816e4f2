/* host local|deepbind PLUGIN: a program with no GL of its own, which runs swapper.c as a plugin. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

int
main(int argc, char **argv)
{
	if (argc != 3)
		return 0;

	int scope = strcmp(argv[1], "deepbind") == 0 ? RTLD_DEEPBIND : RTLD_LOCAL;
	void *plugin = dlopen(argv[2], RTLD_LAZY | scope);
	int (*run)(void) = plugin ? dlsym(plugin, "swapper_run") : NULL;

	if (!run) {
		fprintf(stderr, "host: %s\n", dlerror());
		return 1;
	}
	return run();
}
