/*
 * The LD_AUDIT module (see rtld-audit(7)). It lets the dynamic linker find the GL library that the
 * program would have had without gputop, by whatever route, and then puts the stand-in in front
 * of that very file. The dynamic linker holds its lock around every call.
 */
#include "protocol/libraries.h"
#include "protocol/variables.h"
#include "wrapper/loader/object.h"
#include "wrapper/loader/static_tls.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PROBE_SONAME "libgputop-probe.so"
#define MODULE_NAME "libgputop-audit.so"
#define BY_PLATFORM "platform/$PLATFORM/"
#ifdef GPUTOP_SECOND_ABI
#define ABI_FOLDER "32/"
#else
#define ABI_FOLDER ""
#endif

/*
 * A swap's paths have this before the file's name. It keeps a later dlopen of the plain path from
 * matching the real library by name, and tells a second copy of this module to leave them be.
 */
#define SWAPPED ".//"

struct swap {
	char found[PATH_MAX]; /* the path that the stand-in was swapped for */
	char real[PATH_MAX];
	char stand_in[PATH_MAX];
	char plain_stand_in[PATH_MAX];
	bool bound; /* the stand-in has asked for its real library */
	struct link_map *map;
	char *original_name;
};

static char folder[PATH_MAX];
static struct swap swaps[GPUTOP_LIBRARY_COUNT];
static bool has_started; /* the libraries that the program links to are loaded */

static bool
ends_with(const char *start, const char *end, const char *suffix)
{
	size_t size = strlen(suffix);

	return (size_t)(end - start) >= size && strncmp(end - size, suffix, size) == 0;
}

/* The dynamic linker does not tell a module its own path, but LD_AUDIT has it. */
static bool
find_named_folder(void)
{
	for (const char *entry = getenv("LD_AUDIT"), *end; entry; entry = *end ? end + 1 : NULL) {
		end = strchrnul(entry, ':');
		if (entry[0] != '/' || !ends_with(entry, end, "/" MODULE_NAME))
			continue;
		size_t size = end - entry - strlen(MODULE_NAME);

		if (ends_with(entry, entry + size, BY_PLATFORM))
			return gputop_join_path(folder, entry, size - strlen(BY_PLATFORM),
						ABI_FOLDER);
		return gputop_join_path(folder, entry, size, "");
	}
	return false;
}

static bool
installed(char path[PATH_MAX], const char *name)
{
	return gputop_join_path(path, folder, strlen(folder), name) &&
	       gputop_library_examine(path) != GPUTOP_LIBRARY_UNREADABLE;
}

/*
 * pressure-vessel names a link to this module in a folder of its own (see --ld-audit in
 * pressure-vessel-adverb(1)). Few files are mapped this early, and one of them is the true path.
 */
static bool
find_mapped_folder(void)
{
	static char maps[16384];
	int fd = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
	size_t size = 0;

	for (ssize_t got; (got = read(fd, maps + size, sizeof(maps) - 1 - size)) > 0;)
		size += (size_t)got;
	close(fd);
	for (const char *line = maps, *end; *(end = strchrnul(line, '\n')); line = end + 1) {
		const char *path = strchrnul(line, '/');

		if (ends_with(line, end, "/" MODULE_NAME))
			return gputop_join_path(folder, path, end - path - strlen(MODULE_NAME), "");
	}
	return false;
}

static bool
find_folder(void)
{
	char probe[PATH_MAX];

	return (find_named_folder() && installed(probe, PROBE_SONAME)) || find_mapped_folder();
}

static bool
mark_swapped(char marked[PATH_MAX], const char *path)
{
	const char *name = basename(path);

	return gputop_join_path(marked, path, name - path, SWAPPED) &&
	       gputop_join_path(marked, marked, strlen(marked), name);
}

/* The stand-in itself reports an override that cannot be used. */
static const char *
usable_override(const struct gputop_library *library)
{
	const char *path = gputop_library_override(library);

	return path && basename(path) != path && gputop_library_examine(path) == GPUTOP_LIBRARY_REAL
		       ? path
		       : NULL;
}

/* Returns the file to load in place of `path`. */
static const char *
put_in_front(const struct gputop_library *library, const char *path)
{
	struct swap *swap = &swaps[library - gputop_libraries];

	/* A second library of one kind may be what the first is built on. */
	if (swap->bound)
		return gputop_same_file(path, swap->real) ? swap->stand_in : path;

	const char *override = usable_override(library);

	if (!installed(swap->plain_stand_in, library->soname) ||
	    !mark_swapped(swap->stand_in, swap->plain_stand_in) ||
	    !mark_swapped(swap->real, override ? override : path) ||
	    !gputop_join_path(swap->found, "", 0, path))
		return path;
	return swap->stand_in;
}

static const char *
consider_file(const char *path, bool searching)
{
	const struct gputop_library *library = gputop_library_at(path);

	if (!library || ends_with(path, basename(path), SWAPPED))
		return path;
	switch (gputop_library_examine(path)) {
	case GPUTOP_LIBRARY_REAL:
		return put_in_front(library, path);
	case GPUTOP_LIBRARY_STAND_IN:
		/* Only a missing file is sure to send the search on to the next folder. */
		return searching ? "" : path;
	default:
		return path;
	}
}

static const char *
consider_name(const char *name)
{
	static char probe[PATH_MAX];

	/* After a swap, $ORIGIN in the stand-in is the real library's folder. */
	if (strcmp(name, PROBE_SONAME) == 0)
		return installed(probe, name) ? probe : name;

	for (int i = 0; i < GPUTOP_LIBRARY_COUNT; i++) {
		const struct gputop_library *library = &gputop_libraries[i];

		if (strcmp(name, library->alias) == 0) {
			swaps[i].bound = true;
			return swaps[i].real[0] ? swaps[i].real : name;
		}
		if (strcmp(name, library->soname) == 0 || strcmp(name, library->link_name) == 0) {
			const char *override = usable_override(library);

			return override ? put_in_front(library, override) : name;
		}
	}
	return name;
}

GPUTOP_EXPORT unsigned int
la_version(unsigned int version)
{
	const char *mode = getenv(GPUTOP_ENV_MODE);

	/* For 0, the dynamic linker unloads the module without a word. */
	if (!mode || !*mode || gputop_audit_is_off() || !find_folder())
		return 0;
	return version < LAV_CURRENT ? version : LAV_CURRENT;
}

GPUTOP_EXPORT char *
la_objsearch(const char *name, uintptr_t *cookie, unsigned int flag)
{
	(void)cookie;
	if (flag == LA_SER_ORIG && basename(name) == name)
		return (char *)consider_name(name);
	return (char *)consider_file(name, flag != LA_SER_ORIG);
}

GPUTOP_EXPORT void
la_activity(uintptr_t *cookie, unsigned int flag)
{
	(void)cookie;
	has_started |= flag == LA_ACT_CONSISTENT;
}

/*
 * A library that is swapped in mid-search is listed under the path that was found. A debugger
 * would take its symbols from that file, and put breakpoints in the wrong places.
 * See open_path() and open_verify() in glibc's elf/dl-load.c.
 */
GPUTOP_EXPORT unsigned int
la_objopen(struct link_map *map, Lmid_t lmid, uintptr_t *cookie)
{
	(void)cookie;
	if (!has_started && lmid == LM_ID_BASE)
		gputop_static_tls_make_room(map);
	for (struct swap *swap = swaps; swap < swaps + GPUTOP_LIBRARY_COUNT; swap++) {
		if (swap->map || !swap->found[0] ||
		    (strcmp(map->l_name, swap->found) != 0 &&
		     strcmp(map->l_name, swap->stand_in) != 0))
			continue;
		swap->map = map;
		swap->original_name = map->l_name;
		map->l_name = swap->plain_stand_in;
	}
	return 0;
}

/* A stand-in is unloaded only when its real library fails to load. Its name is then freed. */
GPUTOP_EXPORT unsigned int
la_objclose(uintptr_t *cookie)
{
	for (struct swap *swap = swaps; swap < swaps + GPUTOP_LIBRARY_COUNT; swap++) {
		if (swap->map && (uintptr_t)swap->map == *cookie) {
			swap->map->l_name = swap->original_name;
			swap->map = NULL;
			swap->bound = false;
			swap->found[0] = swap->real[0] = '\0';
		}
	}
	return 0;
}
