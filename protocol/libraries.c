#include "protocol/libraries.h"

#include "protocol/variables.h"

#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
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
gputop_library_examine(const char *path)
{
	union {
		ElfW(Ehdr) header;
		char bytes[2048];
	} start;
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	if (fd < 0)
		return GPUTOP_LIBRARY_UNREADABLE;
	ssize_t size = read(fd, &start, sizeof(start));
	close(fd);

	if (size < (ssize_t)sizeof(start.header) || memcmp(start.bytes, ELFMAG, SELFMAG) != 0)
		return GPUTOP_LIBRARY_NOT_ELF;
	if (start.header.e_ident[EI_CLASS] != own_header.e_ident[EI_CLASS] ||
	    start.header.e_machine != own_header.e_machine)
		return GPUTOP_LIBRARY_FOREIGN;
	if (memmem(start.bytes, size, GPUTOP_STAND_IN_MARK, sizeof(GPUTOP_STAND_IN_MARK)))
		return GPUTOP_LIBRARY_STAND_IN;
	return GPUTOP_LIBRARY_REAL;
}

const struct gputop_library *
gputop_library_at(const char *path)
{
	const char *name = basename(path);

	for (int i = 0; i < GPUTOP_LIBRARY_COUNT; i++) {
		const struct gputop_library *library = &gputop_libraries[i];
		char beside[PATH_MAX];

		if (strncmp(name, library->link_name, strlen(library->link_name)) != 0)
			continue;
		snprintf(beside, sizeof(beside), "%.*s%s", (int)(name - path), path,
			 library->soname);
		return gputop_same_file(path, beside) ? library : NULL;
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
