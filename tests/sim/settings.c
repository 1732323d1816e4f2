/* Where the tree is, and what it says to simulate. */
#include "tests/sim/sim.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char root[PATH_MAX];
static struct sim_machine machine;

static void
find_root(void)
{
	Dl_info library;

	if (!dladdr(root, &library) || !strchr(library.dli_fname, '/'))
		abort();
	snprintf(root, sizeof(root), "%s", library.dli_fname);
	*strrchr(root, '/') = '\0';
}

const char *
sim_root(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, find_root);
	return root;
}

long
sim_setting(const char *name)
{
	char path[PATH_MAX + NAME_MAX];
	char text[32] = "";

	snprintf(path, sizeof(path), "%s/settings/%s", sim_root(), name);
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return 0;
	ssize_t length = read(fd, text, sizeof(text) - 1);
	close(fd);
	return length > 0 ? strtol(text, NULL, 10) : 0;
}

static void
read_machine(void)
{
	machine = (struct sim_machine){
		.device_id = (int)sim_setting("device_id"),
		.version = (int)sim_setting("version"),
		.subslices = (int)sim_setting("subslices"),
		.eus_per_subslice = (int)sim_setting("eus_per_subslice"),
		.has_vram = sim_setting("has_vram"),
		.is_xe = sim_setting("is_xe"),
		.oa_format = (enum sim_oa_format)sim_setting("oa_format"),
		.real_time = sim_setting("real_time"),
		.latency = (unsigned)sim_setting("latency"),
		.trace = sim_setting("trace"),
	};
	pthread_atfork(sim_lock, sim_unlock, sim_unlock);
}

const struct sim_machine *
sim_machine(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, read_machine);
	return &machine;
}

void
sim_trace(const char *format, ...)
{
	char line[PATH_MAX];
	int saved_errno = errno;
	va_list arguments;

	if (sim_machine()->trace) {
		va_start(arguments, format);
		vsnprintf(line, sizeof(line), format, arguments);
		va_end(arguments);
		dprintf(STDERR_FILENO, "sim: %s\n", line);
	}
	errno = saved_errno;
}

void
sim_lock(void)
{
	pthread_mutex_lock(&lock);
}

void
sim_unlock(void)
{
	pthread_mutex_unlock(&lock);
}
