/* The shared probe's side of the stand-in libraries: which real library is behind each. */
#include "protocol/libraries.h"
#include "protocol/variables.h"
#include "util/log.h"
#include "wrapper/loader/hooks.h"
#include "wrapper/loader/install.h"
#include "wrapper/loader/real.h"
#include "wrapper/loader/stubs.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

struct binding {
	const struct gputop_stubs *_Atomic stubs;
	void *_Atomic real; /* a handle; NULL until the stand-in is loaded */
	atomic_bool overridden;
	atomic_bool hooked;
};

static struct binding bindings[GPUTOP_LIBRARY_COUNT];

static const char *
path_of(void *handle)
{
	struct link_map *map;

	return handle && dlinfo(handle, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : "";
}

/* Returns NULL to use the system's library instead. */
static void *
open_override(const struct gputop_library *library, const char *path, void *system)
{
	if (gputop_same_file(path, path_of(system)))
		return system;

	enum gputop_library_file file = gputop_library_examine(path);
	/* It is meant for the processes of the other word size. */
	if (file == GPUTOP_LIBRARY_FOREIGN)
		return NULL;

	void *handle = NULL;
	if (file != GPUTOP_LIBRARY_STAND_IN &&
	    !(handle = dlopen(path, RTLD_LAZY | RTLD_NODELETE))) {
		gputop_log("%s: %s; using the system's %s", library->variable, dlerror(),
			   library->soname);
	} else if (!handle || gputop_library_examine(path_of(handle)) == GPUTOP_LIBRARY_STAND_IN) {
		gputop_log("%s=%s leads back to gputop's own library; using the system's %s",
			   library->variable, path, library->soname);
		handle = NULL;
	}
	return handle;
}

/* A real library can depend on a stand-in, and dlsym searches dependencies too. */
static void *
unless_ours(const char *name, void *function)
{
	const struct gputop_loader_hook *hook = gputop_loader_find_hook(name);

	if (hook && function == hook->function)
		return NULL;
	for (int i = 0; i < GPUTOP_LIBRARY_COUNT; i++) {
		if (bindings[i].stubs && gputop_stubs_contain(bindings[i].stubs, function))
			return NULL;
	}
	return function;
}

static void *
choose_target(void *data, const char *name)
{
	struct binding *binding = data;
	void *real = binding->real ? unless_ours(name, gputop_lookup(binding->real, name)) : NULL;
	const struct gputop_loader_hook *hook =
		real && binding->hooked ? gputop_loader_find_hook(name) : NULL;

	return hook ? hook->function : real;
}

/* A preloaded probe sees the same calls already, and takes the stand-ins for real libraries. */
static bool
should_hook(void)
{
	const char *mode = getenv(GPUTOP_ENV_MODE);

	return mode && *mode && !gputop_lookup(RTLD_DEFAULT, "gputop_preloaded");
}

static int
index_of(const struct gputop_loaded_object *object)
{
	const char *strings = gputop_object_table(object, DT_STRTAB);
	const char *soname = strings + gputop_object_value(object, DT_SONAME);
	int i = 0;

	while (i < GPUTOP_LIBRARY_COUNT - 1 && strcmp(gputop_libraries[i].soname, soname) != 0)
		i++;
	return i;
}

void
gputop_probe_bind(const struct gputop_stubs *stubs, bool in_constructor)
{
	int saved_errno = errno;
	int index = index_of(&stubs->object);
	const struct gputop_library *library = &gputop_libraries[index];
	struct binding *binding = &bindings[index];

	binding->stubs = stubs;
	if (!binding->real) {
		const char *override = gputop_library_override(library);
		void *system = dlopen(library->alias, RTLD_LAZY | RTLD_NOLOAD);
		void *chosen = override ? open_override(library, override, system) : NULL;

		binding->hooked = should_hook();
		binding->overridden = chosen != NULL;
		binding->real = chosen ? chosen : system;
	}
	gputop_stubs_fill(stubs, choose_target, binding, in_constructor);
	errno = saved_errno;
}

static void *
search(void *overridden, const char *name)
{
	for (int i = 0; i < GPUTOP_LIBRARY_COUNT; i++) {
		if (!bindings[i].real || bindings[i].overridden != *(bool *)overridden)
			continue;
		void *found = unless_ours(name, gputop_lookup(bindings[i].real, name));
		if (found)
			return found;
	}
	return NULL;
}

static void *
find_in(bool overridden, const char *name)
{
	void *found = search(&overridden, name);

	return found ? found
		     : unless_ours(name, gputop_loader_ask_driver(search, &overridden, name));
}

void *
gputop_loader_real(const char *name)
{
	int saved_errno = errno;
	/* The system's GL functions cannot reach a context of a library that the user named. */
	void *found = find_in(true, name);

	if (!found && !(bindings[GPUTOP_LIBRARY_GL].overridden && strncmp(name, "glX", 3) == 0))
		found = find_in(false, name);
	errno = saved_errno;
	return found;
}

int
gputop_loader_program(char path[PATH_MAX])
{
	return gputop_loader_program_from(GPUTOP_PROBE_TO_BIN, path);
}
