/*
 * libgputop.so, for LD_PRELOAD: a whole probe that exports its hooks. A program that opens GL
 * with dlopen never binds to those, so dlsym is hooked too.
 */
#include "protocol/libraries.h"
#include "wrapper/loader/hooks.h"
#include "wrapper/loader/install.h"
#include "wrapper/loader/real.h"
#include "wrapper/loader/stubs.h"

#include <dlfcn.h>
#include <errno.h>
#include <gnu/lib-names.h>
#include <stdatomic.h>

/* The stand-in libraries look for this, and then hook nothing. */
GPUTOP_EXPORT const bool gputop_preloaded = true;

static const struct gputop_stubs stubs = GPUTOP_OWN_STUBS;

/* Handles of the GL libraries that the program has loaded. They are never closed. */
static void *_Atomic handles[GPUTOP_LIBRARY_COUNT];

/*
 * AddressSanitizer refuses to start behind a preloaded library, in case that replaces malloc: see
 * AsanCheckDynamicRTPrereqs() in compiler-rt/lib/asan/asan_linux.cpp.
 */
GPUTOP_EXPORT const char *sanitizer_options(void) __asm__("__asan_default_options");

__attribute__((no_sanitize("address"))) const char *
sanitizer_options(void)
{
	return "verify_asan_link_order=0";
}

static void *
choose_hook(void *data, const char *name)
{
	(void)data;
	return gputop_loader_find_hook(name)->function;
}

void
gputop_stubs_bind(void)
{
	gputop_stubs_fill(&stubs, choose_hook, NULL, false);
}

static int
read_load_count(struct dl_phdr_info *info, size_t size, void *count)
{
	(void)size;
	*(unsigned long *)count = (unsigned long)info->dlpi_adds;
	return 1;
}

static void
find_libraries(void)
{
	static atomic_ulong searched_at;
	unsigned long loads = 0;

	/* Asking for a library that is not loaded searches the disk. */
	dl_iterate_phdr(read_load_count, &loads);
	if (loads == searched_at)
		return;
	for (int i = 0; i < GPUTOP_LIBRARY_COUNT; i++) {
		if (!handles[i])
			handles[i] = dlopen(gputop_libraries[i].soname, RTLD_LAZY | RTLD_NOLOAD);
	}
	dlerror();
	searched_at = loads;
}

/* Returns the first GL library's function of that name; if `wanted` is given, only that one. */
static void *
search_libraries(const char *name, const void *wanted)
{
	for (int i = 0; i < GPUTOP_LIBRARY_COUNT; i++) {
		void *found = handles[i] ? gputop_lookup(handles[i], name) : NULL;

		if (found && (!wanted || found == wanted))
			return found;
	}
	return NULL;
}

/* Whether RTLD_NEXT leads to real GL. No tool hooks the functions that this looks for. */
static bool
is_global(const char *name)
{
	const char *witness = name[0] == 'e'   ? "eglWaitNative"
			      : name[2] == 'X' ? "glXWaitX"
					       : "glIsTexture";

	return gputop_lookup(RTLD_NEXT, witness) != NULL;
}

static gputop_dlsym_function *
next_dlsym(void)
{
	static gputop_dlsym_function *_Atomic next;

	if (!next)
		next = gputop_lookup(RTLD_NEXT, "dlsym");
	return next;
}

/* What the program's own dlsym() would give without us: perhaps a later tool's hook. */
static void *
search_local_libraries(const char *name)
{
	for (int i = 0; i < GPUTOP_LIBRARY_COUNT; i++) {
		if (handles[i] && gputop_lookup(handles[i], name))
			return next_dlsym()(handles[i], name);
	}
	return NULL;
}

/* By RTLD_NEXT, the next hook in line could not find a library that was opened with RTLD_LOCAL. */
static void *
search(void *place, const char *name)
{
	void *found = is_global(name) ? NULL : search_local_libraries(name);

	(void)place;
	if (!found)
		found = gputop_lookup(RTLD_NEXT, name);
	return found ? found : search_libraries(name, NULL);
}

void *
gputop_loader_real(const char *name)
{
	int saved_errno = errno;

	find_libraries();
	void *found = search(NULL, name);
	if (!found)
		found = gputop_loader_ask_driver(search, NULL, name);
	errno = saved_errno;
	return gputop_stubs_contain(&stubs, found) ? NULL : found;
}

int
gputop_loader_program(char path[PATH_MAX])
{
	return gputop_loader_program_from(GPUTOP_PRELOAD_TO_BIN, path);
}

static struct link_map *
object_at(const void *address)
{
	struct link_map *map;
	Dl_info info;

	return dladdr1(address, &info, (void **)&map, RTLD_DL_LINKMAP) ? map : NULL;
}

/* What dlsym finds in the caller's own library and in those that it depends on. */
static void *
search_from(const struct link_map *caller, const char *name)
{
	void *handle = caller && caller->l_name[0] ? dlopen(caller->l_name, RTLD_LAZY | RTLD_NOLOAD)
						   : NULL;
	void *found = handle ? gputop_lookup(handle, name) : NULL;

	if (handle)
		dlclose(handle);
	return found;
}

/* A hook that comes after ours is called by ours, so giving it ours would make a loop. */
static bool
is_later_hook(const struct link_map *caller, const char *name)
{
	for (const struct link_map *map = object_at(gputop_stubs); map; map = map->l_next) {
		if (map == caller)
			return object_at(search_from(caller, name)) == caller ||
			       object_at(next_dlsym()) == caller;
	}
	return false;
}

static void *
give_hook(void *handle, const char *name)
{
	(void)handle;
	dlerror();
	return gputop_loader_find_hook(name)->function;
}

/* Fails as dlsym does, with a message for dlerror(): the C library has no GL function. */
static void *
give_nothing(void *handle, const char *name)
{
	(void)handle;
	return gputop_libc_dlsym()(dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD), name);
}

static gputop_dlsym_function *
route_hooked(void *handle, const char *name, const struct link_map *caller)
{
	/* Our exports must not suggest that a library is loaded when it is not. */
	if (handle == RTLD_DEFAULT || gputop_stubs_contain(&stubs, gputop_lookup(handle, name))) {
		bool exists = gputop_lookup(RTLD_NEXT, name) ||
			      (handle == RTLD_DEFAULT && search_from(caller, name));
		return exists ? next_dlsym() : give_nothing;
	}

	/* Drivers and translation layers have functions of the same names: leave those alone. */
	void *found = gputop_lookup(handle, name);
	find_libraries();
	if (!found || !search_libraries(name, found) || is_later_hook(caller, name))
		return next_dlsym();
	return give_hook;
}

/* Called by dlsym.S, which then jumps to the function returned. */
gputop_dlsym_function *gputop_dlsym_route(void *handle, const char *name, const void *caller);

gputop_dlsym_function *
gputop_dlsym_route(void *handle, const char *name, const void *caller)
{
	/*
	 * A sanitizer looks strcmp up through here before strcmp works, so compare by hand: see
	 * GetFuncAddr() in compiler-rt/lib/interception/interception_linux.cpp.
	 */
	const char *stem = name[0] == 'e' ? name + 1 : name;

	if (handle == RTLD_NEXT || stem[0] != 'g' || stem[1] != 'l' || stem[2] < 'A' ||
	    stem[2] > 'Z' || !gputop_loader_find_hook(name))
		return next_dlsym();

	int saved_errno = errno;
	gputop_dlsym_function *route = route_hooked(handle, name, object_at(caller));
	errno = saved_errno;
	return route;
}
