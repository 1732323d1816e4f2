#include "launcher/program/user.h"

#include "util/memory.h"

#include <grp.h>
#include <pwd.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/fsuid.h>
#include <unistd.h>

static bool
read_id(const char *variable, uint32_t *id)
{
	const char *text = getenv(variable);
	char *end;

	if (!text || !*text)
		return false;

	unsigned long long value = strtoull(text, &end, 10);
	*id = (uint32_t)value;
	return !*end && value < UINT32_MAX;
}

static void
find_invoking_user(struct gputop_user *user)
{
	uint32_t uid, gid;

	if (geteuid() != 0 || !read_id("SUDO_UID", &uid) || uid == 0)
		return;

	const struct passwd *entry = getpwuid(uid);
	if (!read_id("SUDO_GID", &gid))
		gid = entry ? entry->pw_gid : uid;
	*user = (struct gputop_user){ .under_sudo = true, .uid = uid, .gid = gid };

	/* The render and video groups are what lets the program open the GPU. */
	while (entry && getgrouplist(entry->pw_name, gid, user->groups, &user->group_count) < 0)
		user->groups = gputop_realloc(user->groups, user->group_count, sizeof(gid_t));

	/* sudo drops this, and the user's default socket is found by it. */
	char *runtime = gputop_format("/run/user/%u", uid);
	if (access(runtime, F_OK) == 0)
		setenv("XDG_RUNTIME_DIR", runtime, 0);
	free(runtime);
}

const struct gputop_user *
gputop_user(void)
{
	static struct gputop_user user;
	static bool known;

	if (!known) {
		user = (struct gputop_user){ .uid = geteuid(), .gid = getegid() };
		find_invoking_user(&user);
		known = true;
	}
	return &user;
}

void
gputop_user_environment(struct gputop_environment *environment)
{
	const struct passwd *entry =
		gputop_user()->under_sudo ? getpwuid(gputop_user()->uid) : NULL;

	if (!entry)
		return;
	gputop_environment_set(environment, "HOME", entry->pw_dir);
	gputop_environment_set(environment, "USER", entry->pw_name);
	gputop_environment_set(environment, "LOGNAME", entry->pw_name);
}

void
gputop_user_use_files(bool as_user)
{
	const struct gputop_user *user = gputop_user();

	if (!user->under_sudo)
		return;
	setfsgid(as_user ? user->gid : getegid());
	setfsuid(as_user ? user->uid : 0);
}

int
gputop_user_become(const struct gputop_user *user)
{
	if (!user->under_sudo)
		return 0;
	if (setgroups((size_t)user->group_count, user->groups) < 0 || setgid(user->gid) < 0)
		return -1;
	return setuid(user->uid);
}
