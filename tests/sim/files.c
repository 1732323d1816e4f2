/* Wraps libc's calls that take a path. */
#include "tests/sim/sim.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#define DRM_MAJOR 226

#define PATH_AT(folder, path) sim_path(folder, path, (char[PATH_MAX]){ "" })
#define PATH(path) PATH_AT(AT_FDCWD, path)

int wrap_openat(int folder, const char *path, int flags, ...) SIM_EXPORT("openat");
int wrap_open(const char *path, int flags, ...) SIM_EXPORT("open");
FILE *wrap_fopen(const char *path, const char *mode) SIM_EXPORT("fopen");
DIR *wrap_opendir(const char *path) SIM_EXPORT("opendir");
int wrap_scandirat(int folder, const char *path, struct dirent ***list, void *filter, void *compare)
	SIM_EXPORT("scandirat");
int wrap_scandir(const char *path, struct dirent ***list, void *filter, void *compare)
	SIM_EXPORT("scandir");
int wrap_faccessat(int folder, const char *path, int mode, int flags) SIM_EXPORT("faccessat");
int wrap_access(const char *path, int mode) SIM_EXPORT("access");
int wrap_fstatat(int folder, const char *path, struct stat *file, int flags) SIM_EXPORT("fstatat");
int wrap_stat(const char *path, struct stat *file) SIM_EXPORT("stat");
int wrap_lstat(const char *path, struct stat *file) SIM_EXPORT("lstat");
int wrap_fstat(int fd, struct stat *file) SIM_EXPORT("fstat");
int wrap_statx(int folder, const char *path, int flags, unsigned mask, struct statx *file)
	SIM_EXPORT("statx");
ssize_t wrap_readlinkat(int folder, const char *path, char *target, size_t size)
	SIM_EXPORT("readlinkat");
ssize_t wrap_readlink(const char *path, char *target, size_t size) SIM_EXPORT("readlink");
char *wrap_realpath(const char *path, char *resolved) SIM_EXPORT("realpath");

/* The fortified forms take the same arguments, or one more at the end that can be ignored. */
SIM_ALIAS(wrap_openat, "openat", openat64);
SIM_ALIAS(wrap_openat, "openat", __openat_2);
SIM_ALIAS(wrap_openat, "openat", __openat64_2);
SIM_ALIAS(wrap_open, "open", open64);
SIM_ALIAS(wrap_open, "open", __open_2);
SIM_ALIAS(wrap_open, "open", __open64_2);
SIM_ALIAS(wrap_fopen, "fopen", fopen64);
SIM_ALIAS(wrap_scandirat, "scandirat", scandirat64);
SIM_ALIAS(wrap_scandir, "scandir", scandir64);
SIM_ALIAS(wrap_fstatat, "fstatat", fstatat64);
SIM_ALIAS(wrap_stat, "stat", stat64);
SIM_ALIAS(wrap_lstat, "lstat", lstat64);
SIM_ALIAS(wrap_fstat, "fstat", fstat64);
SIM_ALIAS(wrap_readlinkat, "readlinkat", __readlinkat_chk);
SIM_ALIAS(wrap_readlink, "readlink", __readlink_chk);
SIM_ALIAS(wrap_realpath, "realpath", __realpath_chk);

static int
open_file(int folder, const char *path, int flags, va_list arguments)
{
	bool creates = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
	mode_t mode = creates ? va_arg(arguments, mode_t) : 0;

	path = PATH_AT(folder, path);
	int reading = sim_reading_open(folder, path);
	return reading >= 0 ? reading : SIM_NEXT(wrap_openat, "openat")(folder, path, flags, mode);
}

int
wrap_openat(int folder, const char *path, int flags, ...)
{
	va_list arguments;

	va_start(arguments, flags);
	int fd = open_file(folder, path, flags, arguments);
	va_end(arguments);
	return fd;
}

int
wrap_open(const char *path, int flags, ...)
{
	va_list arguments;

	va_start(arguments, flags);
	int fd = open_file(AT_FDCWD, path, flags, arguments);
	va_end(arguments);
	return fd;
}

FILE *
wrap_fopen(const char *path, const char *mode)
{
	path = PATH(path);
	int reading = sim_reading_open(AT_FDCWD, path);
	if (reading < 0)
		return SIM_NEXT(wrap_fopen, "fopen")(path, mode);
	/* fclose does not go through close, so nothing would forget this descriptor. */
	return fdopen(sim_file_adopt(reading, NULL), mode);
}

DIR *
wrap_opendir(const char *path)
{
	return SIM_NEXT(wrap_opendir, "opendir")(PATH(path));
}

int
wrap_scandirat(int folder, const char *path, struct dirent ***list, void *filter, void *compare)
{
	return SIM_NEXT(wrap_scandirat, "scandirat")(folder, PATH_AT(folder, path), list, filter,
						     compare);
}

int
wrap_scandir(const char *path, struct dirent ***list, void *filter, void *compare)
{
	return wrap_scandirat(AT_FDCWD, path, list, filter, compare);
}

int
wrap_faccessat(int folder, const char *path, int mode, int flags)
{
	return SIM_NEXT(wrap_faccessat, "faccessat")(folder, PATH_AT(folder, path), mode, flags);
}

int
wrap_access(const char *path, int mode)
{
	return SIM_NEXT(wrap_access, "access")(PATH(path), mode);
}

static int
disguise_node(int status, struct stat *file)
{
	int minor = status == 0 ? sim_node_minor(file->st_dev, file->st_ino) : -1;

	if (minor >= 0) {
		file->st_mode = S_IFCHR | (file->st_mode & ~S_IFMT);
		file->st_rdev = makedev(DRM_MAJOR, minor);
	}
	return status;
}

int
wrap_fstatat(int folder, const char *path, struct stat *file, int flags)
{
	path = PATH_AT(folder, path);
	return disguise_node(SIM_NEXT(wrap_fstatat, "fstatat")(folder, path, file, flags), file);
}

int
wrap_stat(const char *path, struct stat *file)
{
	return wrap_fstatat(AT_FDCWD, path, file, 0);
}

int
wrap_lstat(const char *path, struct stat *file)
{
	return wrap_fstatat(AT_FDCWD, path, file, AT_SYMLINK_NOFOLLOW);
}

int
wrap_fstat(int fd, struct stat *file)
{
	return disguise_node(SIM_NEXT(wrap_fstat, "fstat")(fd, file), file);
}

int
wrap_statx(int folder, const char *path, int flags, unsigned mask, struct statx *file)
{
	if (SIM_NEXT(wrap_statx, "statx")(folder, PATH_AT(folder, path), flags, mask, file) != 0)
		return -1;

	int minor =
		sim_node_minor(makedev(file->stx_dev_major, file->stx_dev_minor), file->stx_ino);
	if (minor >= 0) {
		file->stx_mode = (uint16_t)(S_IFCHR | (file->stx_mode & ~S_IFMT));
		file->stx_rdev_major = DRM_MAJOR;
		file->stx_rdev_minor = minor;
	}
	return 0;
}

ssize_t
wrap_readlinkat(int folder, const char *path, char *target, size_t size)
{
	char whole[PATH_MAX];
	ssize_t length = SIM_NEXT(wrap_readlinkat, "readlinkat")(folder, PATH_AT(folder, path),
								 whole, sizeof(whole) - 1);
	if (length < 0)
		return length;
	whole[length] = '\0';
	size = strnlen(sim_path_outside(whole), size);
	memcpy(target, whole, size);
	return (ssize_t)size;
}

ssize_t
wrap_readlink(const char *path, char *target, size_t size)
{
	return wrap_readlinkat(AT_FDCWD, path, target, size);
}

char *
wrap_realpath(const char *path, char *resolved)
{
	char whole[PATH_MAX];

	/* dlsym finds glibc's oldest realpath, which cannot allocate. */
	if (!SIM_NEXT(wrap_realpath, "realpath")(PATH(path), whole))
		return NULL;
	sim_path_outside(whole);
	return resolved ? memcpy(resolved, whole, strlen(whole) + 1) : strdup(whole);
}
