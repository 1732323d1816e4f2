/* Under sudo, the program and the socket belong to the user who invoked it. */
#pragma once

#include "launcher/program/environment.h"

#include <stdbool.h>
#include <sys/types.h>

struct gputop_user {
	bool under_sudo;
	uid_t uid;
	gid_t gid;
	gid_t *groups; /* under sudo */
	int group_count;
};

/* The invoking user under sudo, and otherwise our own. */
const struct gputop_user *gputop_user(void);

/* Under sudo, gives the program that user's HOME and the like. */
void gputop_user_environment(struct gputop_environment *environment);

/* Under sudo, makes this thread use files as that user, or as root again. */
void gputop_user_use_files(bool as_user);

/* Under sudo, becomes that user for good. It is safe after fork(). Returns 0 or -1 with errno. */
int gputop_user_become(const struct gputop_user *user);
