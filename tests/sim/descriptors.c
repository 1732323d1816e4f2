/* Wraps libc's calls that take a descriptor. */
#include "tests/sim/sim.h"

#include <drm.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#define MAX_DESCRIPTORS 4096

int wrap_ioctl(int fd, unsigned long request, ...) SIM_EXPORT("ioctl");
void *wrap_mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
	SIM_EXPORT("mmap");
ssize_t wrap_read(int fd, void *buffer, size_t size) SIM_EXPORT("read");
ssize_t wrap_pread(int fd, void *buffer, size_t size, off_t offset) SIM_EXPORT("pread");
int wrap_close(int fd) SIM_EXPORT("close");
long wrap_syscall(long number, ...) SIM_EXPORT("syscall");

SIM_ALIAS(wrap_mmap, "mmap", mmap64);
SIM_ALIAS(wrap_read, "read", __read_chk);
SIM_ALIAS(wrap_pread, "pread", pread64);
SIM_ALIAS(wrap_pread, "pread", __pread_chk);
SIM_ALIAS(wrap_pread, "pread", __pread64_chk);

static const struct sim_file *_Atomic files[MAX_DESCRIPTORS];

int
sim_file_adopt(int fd, const struct sim_file *file)
{
	if (fd < 0 || fd >= MAX_DESCRIPTORS)
		return -EMFILE;
	files[fd] = file;
	return fd;
}

static const struct sim_file *
file_of(int fd)
{
	static const struct sim_file ordinary;
	const struct sim_file *file = fd >= 0 && fd < MAX_DESCRIPTORS ? files[fd] : NULL;

	return file ? file : &ordinary;
}

/* Leaves the driver, and turns its result into libc's. */
static long
unlock_with(long result)
{
	sim_unlock();
	if (result >= 0)
		return result;
	errno = (int)-result;
	return -1;
}

int
wrap_ioctl(int fd, unsigned long request, ...)
{
	const struct sim_file *file = file_of(fd);
	va_list arguments;

	va_start(arguments, request);
	void *argument = va_arg(arguments, void *);
	va_end(arguments);

	/* The kernel looks at 32 bits only, and some callers sign-extend them. */
	request = (uint32_t)request;
	if (file->ioctl) {
		sim_lock();
		return (int)unlock_with(file->ioctl(request, argument));
	}
	if (_IOC_TYPE(request) != DRM_IOCTL_BASE || !sim_is_node(fd))
		return SIM_NEXT(wrap_ioctl, "ioctl")(fd, request, argument);
	sim_lock();
	int result = sim_drm_ioctl(request, argument);
	sim_trace("ioctl 0x%02lx = %d", _IOC_NR(request), result);
	return (int)unlock_with(result);
}

void *
wrap_mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
	if (fd < 0 || (flags & MAP_ANONYMOUS) || !sim_is_node(fd))
		return SIM_NEXT(wrap_mmap, "mmap")(address, size, protection, flags, fd, offset);
	sim_lock();
	void *mapping = sim_buffer_map(address, size, flags, offset);
	sim_unlock();
	return mapping;
}

ssize_t
wrap_read(int fd, void *buffer, size_t size)
{
	const struct sim_file *file = file_of(fd);

	if (!file->read)
		return SIM_NEXT(wrap_read, "read")(fd, buffer, size);
	sim_lock();
	return unlock_with(file->read(fd, buffer, size));
}

ssize_t
wrap_pread(int fd, void *buffer, size_t size, off_t offset)
{
	const struct sim_file *file = file_of(fd);

	if (file->before_pread)
		file->before_pread(fd);
	return SIM_NEXT(wrap_pread, "pread")(fd, buffer, size, offset);
}

int
wrap_close(int fd)
{
	const struct sim_file *file = file_of(fd);

	sim_file_adopt(fd, NULL);
	if (file->close) {
		sim_lock();
		file->close(fd);
		sim_unlock();
	}
	return SIM_NEXT(wrap_close, "close")(fd);
}

long
wrap_syscall(long number, ...)
{
	long words[6];
	va_list arguments;

	va_start(arguments, number);
	for (size_t i = 0; i < GPUTOP_COUNT(words); i++)
		words[i] = va_arg(arguments, long);
	va_end(arguments);

	if (number == SYS_perf_event_open && sim_pmu_owns(SIM_POINTER(words[0]))) {
		sim_lock();
		return unlock_with(sim_pmu_open(SIM_POINTER(words[0]), (int)words[3]));
	}
	return SIM_NEXT(wrap_syscall, "syscall")(number, words[0], words[1], words[2], words[3],
						 words[4], words[5]);
}
