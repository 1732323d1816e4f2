/* Files whose text changes with time: hwmon's energy counters, and the fdinfo of a DRM client. */
#include "tests/sim/sim.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static void
write_energy(int fd)
{
	dprintf(fd, "%" PRId64 "\n", gputop_now_ns() / GPUTOP_NS_PER_US * SIM_POWER_W);
	lseek(fd, 0, SEEK_SET);
}

static const struct sim_file energy_file = { .before_pread = write_energy };

static void
write_usage(int fd, long client)
{
	const struct sim_machine *machine = sim_machine();
	const char *region = machine->is_xe ? "vram0" : machine->has_vram ? "local0" : "system0";
	int64_t now_ns = gputop_now_ns();
	int64_t busy_ns = now_ns / 100 * SIM_ENGINE_BUSY_PCT;

	dprintf(fd, "pos:\t0\nflags:\t02100002\ndrm-driver:\t%s\ndrm-client-id:\t%ld\n",
		machine->is_xe ? "xe" : "i915", client);
	dprintf(fd, "drm-pdev:\t0000:%02x:%02x.0\n", machine->has_vram ? 3 : 0,
		machine->has_vram ? 0 : 2);
	dprintf(fd, "drm-total-%s:\t64 MiB\ndrm-resident-%s:\t64 MiB\ndrm-shared-%s:\t4 MiB\n",
		region, region, region);
	if (machine->is_xe)
		dprintf(fd, "drm-cycles-rcs:\t%" PRIu64 "\ndrm-total-cycles-rcs:\t%" PRIu64 "\n",
			sim_ticks(busy_ns), sim_ticks(now_ns));
	else
		dprintf(fd, "drm-engine-render:\t%" PRId64 " ns\n", busy_ns);
	lseek(fd, 0, SEEK_SET);
}

/* Returns the process if `path` is the fdinfo of one of its device nodes, and 0 otherwise. */
static long
client_of(char path[PATH_MAX])
{
	struct stat file;

	if (fnmatch("/proc/*/fdinfo/[0-9]*", path, FNM_PATHNAME) != 0)
		return 0;
	char *suffix = strstr(path, "/fdinfo/") + strlen("/fd");
	memmove(suffix, suffix + strlen("info"), strlen(suffix + strlen("info")) + 1);
	if (stat(path, &file) != 0 || sim_node_minor(file.st_dev, file.st_ino) < 0)
		return 0;
	return strtol(path + strlen("/proc/"), NULL, 10);
}

/* Finds where a path leads, whatever links and open folders it goes through. */
static bool
resolve(int folder, const char *path, char resolved[PATH_MAX])
{
	char link[32];
	int fd = (int)syscall(SYS_openat, folder, path, O_PATH | O_CLOEXEC);

	if (fd < 0)
		return false;
	snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
	long length = syscall(SYS_readlinkat, AT_FDCWD, link, resolved, PATH_MAX - 1);
	close(fd);
	if (length < 0)
		return false;
	resolved[length] = '\0';
	return true;
}

int
sim_reading_open(int folder, const char *path)
{
	char resolved[PATH_MAX];

	if (!path)
		return -1;
	const char *name = basename(path);
	bool is_energy = fnmatch("energy?_input", name, 0) == 0;
	if (!(is_energy || (name[0] >= '0' && name[0] <= '9')) || !resolve(folder, path, resolved))
		return -1;

	if (is_energy && strncmp(resolved, sim_root(), strlen(sim_root())) == 0) {
		int fd = memfd_create("energy", MFD_CLOEXEC);

		write_energy(fd);
		return sim_file_adopt(fd, &energy_file);
	}

	long client = client_of(resolved);
	if (!client)
		return -1;
	int fd = memfd_create("fdinfo", MFD_CLOEXEC);
	write_usage(fd, client);
	return fd;
}
