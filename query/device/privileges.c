#include "query/device/privileges.h"

#include <errno.h>
#include <grp.h>
#include <linux/capability.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool
caller_is_trusted(void)
{
	const struct group *group = getgrnam("gputop");

	return group && (getgid() == group->gr_gid || group_member(group->gr_gid));
}

/* Makes the permitted capabilities effective, or gives them all up. */
static int
set_capabilities(bool keep)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = { 0 };

	if (keep && syscall(SYS_capget, &header, sets) != 0)
		return -errno;
	for (size_t i = 0; i < _LINUX_CAPABILITY_U32S_3; i++) {
		sets[i].effective = sets[i].permitted;
		sets[i].inheritable = 0;
	}
	return syscall(SYS_capset, &header, sets) == 0 ? 0 : -errno;
}

int
gputop_privileges_settle(void)
{
	gid_t gid = getgid();
	uid_t uid = getuid();
	int result;

	if (!getauxval(AT_SECURE))
		return 0;
	/* Level Zero's loader, for one, loads whatever library a variable names. */
	if (clearenv() != 0)
		return -ENOMEM;
	/* Set-user-ID is not a supported way to install it, so that is undone for everybody. */
	if (setresgid(gid, gid, gid) != 0 || setresuid(uid, uid, uid) != 0 || chdir("/") != 0 ||
	    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0)
		return -errno;
	result = set_capabilities(caller_is_trusted());
	return result < 0 ? result : 1;
}
