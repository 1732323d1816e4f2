/* A new file that takes the place of an old one only when its writer says so. */
#pragma once

#include "util/error.h"

#include <stdbool.h>

struct gputop_draft {
	const char *name; /* the path as the user gave it */
	char *path;       /* with links followed */
	char *temporary;  /* where the file is until it is placed; then NULL */
	int fd;
	bool replaces; /* there is a file at the path */
};

/* Creates an empty file beside `path`, unless a program is there. Close the draft even if this
 * fails. */
int gputop_draft_open(struct gputop_draft *draft, const char *path, struct gputop_error *error);

/* Fails unless the disk has room for this much. */
int gputop_draft_check_room(const struct gputop_draft *draft, int bytes,
			    struct gputop_error *error);

/* Fails with -ENOENT once the file has lost its last name. */
int gputop_draft_check_present(const struct gputop_draft *draft, struct gputop_error *error);

/* Creates an empty file to replace one that was placed. Close it even if this fails. */
int gputop_draft_open_successor(const struct gputop_draft *draft, struct gputop_draft *successor,
				struct gputop_error *error);

int gputop_draft_place(struct gputop_draft *draft, struct gputop_error *error);

/* Removes the file unless it was placed. */
void gputop_draft_close(struct gputop_draft *draft);
