#include "query/device/files.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

void
gputop_explain_file(struct gputop_problem *problem, const char *path, int error)
{
	gputop_problem_set(problem, 0, "Cannot read %s: %s. %s", path, strerror(error),
			   error == EACCES || error == EPERM
				   ? GPUTOP_PRIVILEGE_REMEDY
				   : "The kernel's log (dmesg) may say why.");
}

void
gputop_visit_files(const char *folder, const char *pattern, gputop_file_visitor *visit, void *data)
{
	struct dirent **entries = NULL;
	int count = scandir(folder, &entries, NULL, versionsort);

	for (int i = 0; i < count; i++) {
		const char *name = entries[i]->d_name;
		char path[GPUTOP_PATH_BYTES];

		if (fnmatch(pattern, name, FNM_PERIOD | FNM_EXTMATCH) == 0)
			visit(GPUTOP_PRINT(path, "%s/%s", folder, name), name, data);
		free(entries[i]);
	}
	free(entries);
}
