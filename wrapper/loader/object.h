/* Reads a loaded library's own ELF tables. */
#pragma once

#include <link.h>
#include <stdbool.h>
#include <stddef.h>

#define GPUTOP_HIDDEN __attribute__((visibility("hidden")))
#define GPUTOP_EXPORT __attribute__((visibility("default")))

struct gputop_loaded_object {
	char *base;
	const ElfW(Dyn) * dynamic;
};

/* The linker defines these two in each library. */
extern char gputop_own_base[] __asm__("__ehdr_start") GPUTOP_HIDDEN;
#define GPUTOP_OWN_OBJECT                                                                          \
	{                                                                                          \
		gputop_own_base, _DYNAMIC                                                          \
	}

/* The value of a dynamic tag, or 0. */
size_t gputop_object_value(const struct gputop_loaded_object *object, int tag);

/* The table that a dynamic tag points to, or NULL. */
void *gputop_object_table(const struct gputop_loaded_object *object, int tag);

typedef void *gputop_dlsym_function(void *handle, const char *name);

/* The C library's dlsym, whatever dlsym hooks (ours or another tool's) are preloaded. */
gputop_dlsym_function *gputop_libc_dlsym(void);

/* Looks a name up with that, and leaves no error for the program's dlerror() to find. */
void *gputop_lookup(void *handle, const char *name);
