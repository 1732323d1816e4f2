/* Folders in /sys and /proc, and why a file there cannot be read. */
#pragma once

#include "query/device/backend.h"
#include "util/files.h"

/* Says why `path` could not be read, and what to do about it. */
void gputop_explain_file(struct gputop_problem *problem, const char *path, int error);

typedef void gputop_file_visitor(const char *path, const char *name, void *data);

/* Visits a folder's entries that match a shell pattern, in natural order. */
void gputop_visit_files(const char *folder, const char *pattern, gputop_file_visitor *visit,
			void *data);
