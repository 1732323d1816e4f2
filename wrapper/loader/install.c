#include "wrapper/loader/install.h"

#include "wrapper/loader/object.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int
gputop_loader_program_from(const char *to_bindir, char *path)
{
	char own[PATH_MAX];
	Dl_info info;

	if (!dladdr(gputop_own_base, &info) || !realpath(info.dli_fname, own))
		return -ENOENT;
	int size = snprintf(path, PATH_MAX, "%.*s%s/%s", (int)(basename(own) - own), own, to_bindir,
			    GPUTOP_PROGRAM_NAME);
	return size < PATH_MAX ? 0 : -ENAMETOOLONG;
}
