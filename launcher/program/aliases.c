#include "launcher/program/aliases.h"

#include "launcher/paths.h"
#include "util/hash.h"
#include "util/memory.h"

#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Returns the path that the library's alias needs, or NULL if the installed one will do. */
static char *
find_target(const struct gputop_library *library, const char *override)
{
	/* Only the dynamic linker knows its cache and its default folders. */
	void *found = dlopen(library->soname, RTLD_LAZY);
	struct link_map *map;

	if (!found || dlinfo(found, RTLD_DI_LINKMAP, &map) < 0)
		return override ? gputop_strdup(override) : NULL;

	char *usual = gputop_format("%s/%s", GPUTOP_SYSTEM_GL_DIR, library->soname);
	bool elsewhere = dlopen(usual, RTLD_LAZY | RTLD_NOLOAD) != found &&
			 gputop_library_examine(map->l_name) == GPUTOP_LIBRARY_REAL;

	free(usual);
	return elsewhere ? realpath(map->l_name, NULL) : NULL;
}

/* Named after its contents, so that runs share a folder and never change one. */
static char *
name_folder(char *const targets[GPUTOP_LIBRARY_COUNT])
{
	uint64_t hash = GPUTOP_HASH_START;
	char name[32];

	for (int i = 0; i < GPUTOP_LIBRARY_COUNT; i++) {
		const char *text = targets[i] ? targets[i] : "";

		hash = gputop_hash(hash, text, strlen(text) + 1);
	}
	snprintf(name, sizeof(name), "aliases-%016" PRIx64, hash);
	return gputop_cache_path(name);
}

static int
make_links(char *folder, char *const targets[GPUTOP_LIBRARY_COUNT], struct gputop_error *error)
{
	int result = 0;

	gputop_make_folders(folder);
	for (int i = 0; i < GPUTOP_LIBRARY_COUNT && result == 0; i++) {
		char *link = gputop_format("%s/%s", folder, gputop_libraries[i].alias);

		if (targets[i] && symlink(targets[i], link) < 0 &&
		    !gputop_same_file(link, targets[i]))
			result = gputop_fail(error, -EIO,
					     "cannot link %s to %s: %s; set XDG_CACHE_HOME to a "
					     "writable folder",
					     link, targets[i], strerror(errno));
		free(link);
	}
	return result;
}

int
gputop_aliases_provide(struct gputop_environment *environment,
		       char *const overrides[GPUTOP_LIBRARY_COUNT], struct gputop_error *error)
{
	char *targets[GPUTOP_LIBRARY_COUNT];
	bool needed = false;
	int result = 0;

	for (int i = 0; i < GPUTOP_LIBRARY_COUNT; i++) {
		targets[i] = find_target(&gputop_libraries[i], overrides[i]);
		needed = needed || targets[i];
	}
	if (needed) {
		char *folder = name_folder(targets);

		result = make_links(folder, targets, error);
		gputop_environment_prepend(environment, "LD_LIBRARY_PATH", folder);
		free(folder);
	}
	for (int i = 0; i < GPUTOP_LIBRARY_COUNT; i++)
		free(targets[i]);
	return result;
}
