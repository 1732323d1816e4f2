#include "launcher/paths.h"

#include "util/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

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
