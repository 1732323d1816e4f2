#include "wrapper/loader/object.h"

#include <dlfcn.h>
#include <stdatomic.h>

/*
 * dlvsym is not hooked, but it needs a version, and that of dlsym differs between processors and
 * releases. It is the version of the other dl functions, which this library was linked against.
 */
static gputop_dlsym_function *
find_libc_dlsym(void)
{
	static const struct gputop_loaded_object self = GPUTOP_OWN_OBJECT;
	const char *strings = gputop_object_table(&self, DT_STRTAB);
	const char *next_file = gputop_object_table(&self, DT_VERNEED);

	for (size_t files = gputop_object_value(&self, DT_VERNEEDNUM); files > 0; files--) {
		const ElfW(Verneed) *file = (const void *)next_file;
		const char *next_version = next_file + file->vn_aux;

		for (int versions = file->vn_cnt; versions > 0; versions--) {
			const ElfW(Vernaux) *version = (const void *)next_version;
			void *found = dlvsym(RTLD_DEFAULT, "dlsym", strings + version->vna_name);

			if (found)
				return found;
			next_version += version->vna_next;
		}
		next_file += file->vn_next;
	}
	return NULL;
}

gputop_dlsym_function *
gputop_libc_dlsym(void)
{
	static gputop_dlsym_function *_Atomic found;

	if (!found)
		found = find_libc_dlsym();
	return found;
}

void *
gputop_lookup(void *handle, const char *name)
{
	void *found = gputop_libc_dlsym()(handle, name);

	if (!found)
		dlerror();
	return found;
}
