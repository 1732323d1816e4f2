#include "launcher/paths.h"

#include "util/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>

char *
gputop_installed_path(const char *folder, const char *name)
{
	char *self = realpath("/proc/self/exe", NULL);

	/* A chroot may have no /proc. */
	if (!self)
		self = realpath((const char *)getauxval(AT_EXECFN), NULL);
	if (self)
		*strrchr(self, '/') = '\0';

	char *joined = gputop_format("%s/%s", self ? self : "", folder);
	char *resolved = realpath(joined, NULL);
	char *path = gputop_format("%s%s%s", resolved ? resolved : joined, name ? "/" : "",
				   name ? name : "");
	free(self);
	free(joined);
	free(resolved);
	return path;
}

char *
gputop_cache_path(const char *name)
{
	const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");

	if (cache && cache[0] == '/')
		return gputop_format("%s/gputop/%s", cache, name);
	return gputop_format("%s/.cache/gputop/%s", home ? home : "", name);
}

void
gputop_make_folders(const char *folder)
{
	char *path = gputop_strdup(folder);

	for (char *slash = path; *path && (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(path, 0700);
		*slash = '/';
	}
	mkdir(path, 0700);
	free(path);
}
