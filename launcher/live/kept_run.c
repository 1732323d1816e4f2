#include "launcher/live/kept_run.h"

#include "capture/writer.h"
#include "launcher/paths.h"
#include "util/memory.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <unistd.h>

#define KEPT_RUNS 5

/* A capture that the user has renamed stays. */
static int
is_kept_run(const struct dirent *entry)
{
	return fnmatch("[0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9]-[0-9]*[0-9].gputop", entry->d_name,
		       0) == 0;
}

static void
remove_oldest(const char *folder)
{
	struct dirent **entries;
	int count = scandir(folder, &entries, is_kept_run, versionsort);

	for (int i = 0; i < count; i++) {
		char *path = gputop_format("%s/%s", folder, entries[i]->d_name);

		if (i < count - (KEPT_RUNS - 1))
			unlink(path);
		free(path);
		free(entries[i]);
	}
	if (count >= 0)
		free(entries);
}

char *
gputop_kept_run_write(const struct gputop_session *session)
{
	char *folder = gputop_cache_path("runs"), stamp[32];
	time_t now = time(NULL);
	struct gputop_error error;
	struct tm local;

	strftime(stamp, sizeof(stamp), "%Y%m%d-%H%M%S", localtime_r(&now, &local));
	gputop_make_folders(folder);
	remove_oldest(folder);

	char *path = gputop_format("%s/%s.gputop", folder, stamp);
	if (access(path, F_OK) == 0) {
		free(path);
		path = gputop_format("%s/%s_%d.gputop", folder, stamp, getpid());
	}
	free(folder);
	if (gputop_write_capture(session, path, &error) == 0)
		return path;
	gputop_log("the run is not kept: %s. Name a file with -o.", error.message);
	free(path);
	return NULL;
}
