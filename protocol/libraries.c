/* The audit module has this file too, so it calls only what freestanding.c provides. */
#include "protocol/libraries.h"

#include "protocol/variables.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LIBRARY(name, version, variable)                                                           \
	{                                                                                          \
		"lib" name ".so." version, "lib" name ".so", "libgputop-real-" name ".so",         \
			variable                                                                   \
	}

const struct gputop_library gputop_libraries[GPUTOP_LIBRARY_COUNT] = {
	[GPUTOP_LIBRARY_GL] = LIBRARY("GL", "1", GPUTOP_ENV_GL_LIBRARY),
	[GPUTOP_LIBRARY_EGL] = LIBRARY("EGL", "1", GPUTOP_ENV_EGL_LIBRARY),
	LIBRARY("GLX", "0", NULL),
	LIBRARY("OpenGL", "0", NULL),
	LIBRARY("GLESv2", "2", NULL),
	LIBRARY("GLESv1_CM", "1", NULL),
};

extern const ElfW(Ehdr) own_header __asm__("__ehdr_start") __attribute__((visibility("hidden")));

enum gputop_library_file
gputop_library_read(const char *path, union gputop_library_start *start)
{
	static const char mark[] = GPUTOP_STAND_IN_MARK;
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	memset(start, 0, sizeof(*start));
	if (fd < 0)
		return GPUTOP_LIBRARY_UNREADABLE;
	ssize_t size = read(fd, start, sizeof(*start));
	close(fd);

	if (size < (ssize_t)sizeof(start->header) || strncmp(start->bytes, ELFMAG, SELFMAG) != 0)
		return GPUTOP_LIBRARY_NOT_ELF;
	if (start->header.e_ident[EI_CLASS] != own_header.e_ident[EI_CLASS] ||
	    start->header.e_machine != own_header.e_machine)
		return GPUTOP_LIBRARY_FOREIGN;
	for (size_t at = 0; at + sizeof(mark) <= (size_t)size; at += 4) {
		if (strncmp(start->bytes + at, mark, sizeof(mark)) == 0)
			return GPUTOP_LIBRARY_STAND_IN;
	}
	return GPUTOP_LIBRARY_REAL;
}

enum gputop_library_file
gputop_library_examine(const char *path)
{
	union gputop_library_start start;

	return gputop_library_read(path, &start);
}

const struct gputop_library *
gputop_library_at(const char *path)
{
	const char *name = basename(path);
	char beside[PATH_MAX];

	for (int i = 0; i < GPUTOP_LIBRARY_COUNT; i++) {
		const struct gputop_library *library = &gputop_libraries[i];

		if (strncmp(name, library->link_name, strlen(library->link_name)) == 0 &&
		    gputop_join_path(beside, path, name - path, library->soname) &&
		    gputop_same_file(path, beside))
			return library;
	}
	return NULL;
}

const char *
gputop_library_override(const struct gputop_library *library)
{
	const char *value = library->variable ? getenv(library->variable) : NULL;

	return value && *value ? value : NULL;
}

bool
gputop_audit_is_off(void)
{
	const char *value = getenv(GPUTOP_ENV_NO_AUDIT);

	return value && *value && strcmp(value, "0") != 0;
}

bool
gputop_same_file(const char *path, const char *other)
{
	struct stat a, b;

	return stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
	       a.st_ino == b.st_ino;
}

bool
gputop_join_path(char path[PATH_MAX], const char *start, size_t start_size, const char *end)
{
	size_t end_size = strlen(end) + 1;

	if (start_size + end_size > PATH_MAX)
		return false;
	if (start != path)
		memcpy(path, start, start_size);
	memcpy(path + start_size, end, end_size);
	return true;
}
