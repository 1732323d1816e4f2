#include "launcher/program/vulkan.h"

#include "util/memory.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

/* These three are as in the layer's manifest. */
#define LAYER_NAME "VK_LAYER_GPUTOP_native"
#define ENABLE_VARIABLE "GPUTOP_VULKAN"
#define DISABLE_VARIABLE "GPUTOP_NO_VULKAN"

/*
 * The layer is an implicit one, found through XDG_DATA_DIRS. That works with every loader, beside
 * the user's own VK_LAYER_PATH, and in Steam's container, which imports layers from there.
 */
void
gputop_vulkan_enable(struct gputop_environment *environment, const char *wrappers)
{
#ifdef HAVE_VULKAN
	const char *folders = getenv("XDG_DATA_DIRS");
	char *share = gputop_format("%s/share", wrappers);

	/* The default no longer applies once it is set, and the drivers are found there too. */
	if (!folders || !*folders)
		gputop_environment_set(environment, "XDG_DATA_DIRS", "/usr/local/share:/usr/share");
	gputop_environment_prepend(environment, "XDG_DATA_DIRS", share);
	gputop_environment_set(environment, ENABLE_VARIABLE, "1");
	free(share);
#else
	(void)environment, (void)wrappers;
#endif
}

/* The loader's filters are lists of names, with a star at either end, or of these two words. */
static bool
filter_matches(const char *variable)
{
	char *list = gputop_strdup(getenv(variable) ? getenv(variable) : "");
	bool matches = false;

	for (char *rest, *item = strtok_r(list, ",", &rest); item;
	     item = strtok_r(NULL, ",", &rest))
		matches |= !strcmp(item, "~all~") || !strcmp(item, "~implicit~") ||
			   fnmatch(item, LAYER_NAME, FNM_CASEFOLD) == 0;
	free(list);
	return matches;
}

const char *
gputop_vulkan_obstacle(void)
{
#ifndef HAVE_VULKAN
	return "this gputop was built without its Vulkan layer (see configure's summary)";
#endif
	if (getenv(DISABLE_VARIABLE))
		return DISABLE_VARIABLE " switches gputop's Vulkan layer off; unset it";
	if (filter_matches("VK_LOADER_LAYERS_DISABLE") &&
	    !filter_matches("VK_LOADER_LAYERS_ALLOW") && !filter_matches("VK_LOADER_LAYERS_ENABLE"))
		return "VK_LOADER_LAYERS_DISABLE hides gputop's Vulkan layer; unset it";
	if (getenv("VK_IMPLICIT_LAYER_PATH"))
		return "VK_IMPLICIT_LAYER_PATH hides gputop's Vulkan layer from newer loaders; use "
		       "VK_ADD_IMPLICIT_LAYER_PATH instead";
	return NULL;
}
