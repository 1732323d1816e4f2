/* The GL libraries that gputop stands in for, as the launcher and the stand-ins both know them. */
#pragma once

#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <stddef.h>

/* Text in a note at the start of each stand-in's file. */
#define GPUTOP_STAND_IN_MARK "gputop stand-in"

enum {
	GPUTOP_LIBRARY_GL,
	GPUTOP_LIBRARY_EGL,
	GPUTOP_LIBRARY_COUNT = 6,
};

struct gputop_library {
	const char *soname;
	const char *link_name; /* the soname without its version */
	const char *alias;     /* the name by which the stand-in depends on the real library */
	const char *variable;  /* names another real library; NULL if there is no such variable */
};

extern const struct gputop_library gputop_libraries[GPUTOP_LIBRARY_COUNT];

enum gputop_library_file {
	GPUTOP_LIBRARY_UNREADABLE, /* errno says why */
	GPUTOP_LIBRARY_NOT_ELF,
	GPUTOP_LIBRARY_FOREIGN, /* for another processor or word size than the caller's */
	GPUTOP_LIBRARY_STAND_IN,
	GPUTOP_LIBRARY_REAL,
};

union gputop_library_start {
	ElfW(Ehdr) header;
	char bytes[2048];
};

/* These look at a file without loading it. The first also gives its start, padded with zeros. */
enum gputop_library_file gputop_library_read(const char *path, union gputop_library_start *start);
enum gputop_library_file gputop_library_examine(const char *path);

/*
 * Says which library a path is, or NULL. Another name than the soname (libGL.so, libGL.so.1.7.0)
 * counts only if the soname beside it is the same file. That leaves out the libEGL.so that
 * Chromium and Electron bring, which is itself a client of the system's GL.
 */
const struct gputop_library *gputop_library_at(const char *path);

/* The value of the library's variable, or NULL if it is unset or empty. */
const char *gputop_library_override(const struct gputop_library *library);

/* Whether GPUTOP_NO_AUDIT is set. */
bool gputop_audit_is_off(void);

bool gputop_same_file(const char *path, const char *other);

/* Writes the first bytes of `start`, which may be `path`, and then `end`. False if too long. */
bool gputop_join_path(char path[PATH_MAX], const char *start, size_t start_size, const char *end);
