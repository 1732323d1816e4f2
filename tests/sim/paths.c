/* Decides which paths belong to the simulated machine. */
#include "tests/sim/sim.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static const char *const simulated_prefixes[] = {
	"/dev/dri",
	"/proc/sys/dev/i915",
	"/proc/sys/dev/xe",
	"/sys/bus/event_source/devices/i915",
	"/sys/bus/event_source/devices/xe",
	"/sys/bus/pci",
	"/sys/class/drm",
	"/sys/class/intel_pmt",
	"/sys/dev/char/226",
	"/sys/devices/i915",
	"/sys/devices/pci",
	"/sys/devices/xe",
	"/sys/module/i915",
	"/sys/module/xe",
};

/* The tree holds ordinary files in place of device nodes, which only root could make. */
static struct node {
	const char *name;
	int minor;
	struct stat file;
} nodes[] = { { "card0", 0 }, { "renderD128", 128 } };

static bool
is_simulated(const char *path)
{
	for (size_t i = 0; i < GPUTOP_COUNT(simulated_prefixes); i++) {
		if (strncmp(path, simulated_prefixes[i], strlen(simulated_prefixes[i])) == 0)
			return true;
	}
	return false;
}

/* Puts the path of an open folder in `buffer`, with no slash at its end. */
static bool
folder_path(int folder, char buffer[PATH_MAX])
{
	char link[32];

	snprintf(link, sizeof(link), "/proc/self/fd/%d", folder);
	long length = syscall(SYS_readlinkat, AT_FDCWD, link, buffer, PATH_MAX - 1);
	if (length <= 0)
		return false;
	buffer[length == 1 ? 0 : length] = '\0';
	return true;
}

const char *
sim_path(int folder, const char *path, char buffer[PATH_MAX])
{
	char base[PATH_MAX] = "";

	if (!path || !path[0])
		return path;
	if (path[0] != '/' && (folder == AT_FDCWD || !folder_path(folder, base)))
		return path;
	if (snprintf(buffer, PATH_MAX, "%s%s%s%s", sim_root(), base, path[0] == '/' ? "" : "/",
		     path) >= PATH_MAX)
		return path;

	const char *outside = buffer + strlen(sim_root());
	if (!is_simulated(outside))
		return path;
	sim_trace("path %s", outside);
	return buffer;
}

char *
sim_path_outside(char *path)
{
	size_t length = strlen(sim_root());

	if (path && strncmp(path, sim_root(), length) == 0 && is_simulated(path + length))
		memmove(path, path + length, strlen(path + length) + 1);
	return path;
}

static void
find_nodes(void)
{
	char path[PATH_MAX + NAME_MAX];

	for (size_t i = 0; i < GPUTOP_COUNT(nodes); i++) {
		snprintf(path, sizeof(path), "%s/dev/dri/%s", sim_root(), nodes[i].name);
		syscall(SYS_newfstatat, AT_FDCWD, path, &nodes[i].file, 0);
	}
}

int
sim_node_minor(dev_t device, ino_t inode)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, find_nodes);
	for (size_t i = 0; i < GPUTOP_COUNT(nodes); i++) {
		if (nodes[i].file.st_dev == device && nodes[i].file.st_ino == inode)
			return nodes[i].minor;
	}
	return -1;
}

bool
sim_is_node(int fd)
{
	struct stat file;

	return syscall(SYS_fstat, fd, &file) == 0 && sim_node_minor(file.st_dev, file.st_ino) >= 0;
}
