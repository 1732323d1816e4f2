/* For each argument: runs it as a command, loads ./live.so, runs that for a while and unloads it.
 */
#include <dlfcn.h>
#include <spawn.h>
#include <sys/wait.h>

extern char **environ;

int
main(int count, char **arguments)
{
	for (int i = 1; i < count; i++) {
		pid_t child;
		void (*entry)(void);

		if (posix_spawnp(&child, "sh", NULL, NULL,
				 (char *[]){ "sh", "-c", arguments[i], NULL }, environ) != 0)
			return 1;
		waitpid(child, NULL, 0);

		void *library = dlopen("./live.so", RTLD_NOW);
		if (!library)
			return 1;
		*(void **)&entry = dlsym(library, "entry");
		entry();
		dlclose(library);
	}
	return 0;
}
