#include "wrapper/gl/table.h"

#include "wrapper/core/settings.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static atomic_bool is_found[GPUTOP_HOOK_COUNT];

gputop_function *
gputop_real_look_up(unsigned index)
{
	if (is_found[index])
		return gputop_real(index);

	int saved_errno = errno;
	gputop_function *real = (gputop_function *)gputop_loader_real(gputop_hooks[index].name);

	if (real) {
		gputop_reals[index] = real;
		is_found[index] = true;
	}
	errno = saved_errno;
	return real;
}

static int
compare_name(const void *name, const void *hook)
{
	return strcmp(name, ((const struct gputop_hook *)hook)->name);
}

gputop_function *
gputop_substitute(const char *name, gputop_function *found)
{
	if (!found || !name || !gputop_settings()->enabled)
		return found;

	const struct gputop_hook *hook =
		bsearch(name, gputop_hooks, GPUTOP_HOOK_COUNT, sizeof(*hook), compare_name);
	return hook && gputop_real_look_up((unsigned)(hook - gputop_hooks)) ? hook->function
									    : found;
}
