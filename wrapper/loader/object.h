/* Reads a loaded library's ELF tables. */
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
static inline size_t
gputop_object_value(const struct gputop_loaded_object *object, int tag)
{
	for (const ElfW(Dyn) *entry = object->dynamic; entry->d_tag != DT_NULL; entry++) {
		if (entry->d_tag == tag)
			return entry->d_un.d_val;
	}
	return 0;
}

/* The table that a dynamic tag points to, or NULL. */
static inline void *
gputop_object_table(const struct gputop_loaded_object *object, int tag)
{
	size_t value = gputop_object_value(object, tag);

	/* The dynamic linker has turned some of these offsets into addresses. */
	return value && value < (size_t)object->base ? object->base + value : (void *)value;
}

typedef void *gputop_dlsym_function(void *handle, const char *name);

/* The C library's dlsym, whatever dlsym hooks (ours or another tool's) are preloaded. */
gputop_dlsym_function *gputop_libc_dlsym(void);

/* Looks a name up with that, and leaves no error for the program's dlerror() to find. */
void *gputop_lookup(void *handle, const char *name);
