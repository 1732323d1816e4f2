#include "wrapper/loader/hooks.h"

#include <stdlib.h>
#include <string.h>

static int
compare_name(const void *name, const void *hook)
{
	return strcmp(name, ((const struct gputop_loader_hook *)hook)->name);
}

const struct gputop_loader_hook *
gputop_loader_find_hook(const char *name)
{
	return bsearch(name, gputop_loader_hooks, gputop_loader_hooks_end - gputop_loader_hooks,
		       sizeof(*gputop_loader_hooks), compare_name);
}

static void *
ask(gputop_loader_search *search, void *place, const char *getter, const char *name)
{
	void *(*get_proc_address)(const char *) = search(place, getter);

	return get_proc_address ? get_proc_address(name) : NULL;
}

void *
gputop_loader_ask_driver(gputop_loader_search *search, void *place, const char *name)
{
	void *found = NULL;

	if (strncmp(name, "egl", 3) != 0)
		found = ask(search, place, "glXGetProcAddressARB", name);
	if (!found && strncmp(name, "glX", 3) != 0)
		found = ask(search, place, "eglGetProcAddress", name);
	return found;
}
