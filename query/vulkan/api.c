#include "query/vulkan/api.h"

#include "util/clock.h"

#include <stddef.h>
#include <stdio.h>
#include <string.h>

/*
 * An extension's form comes first. It exists only if it is enabled, whereas drivers also hand out
 * core functions that are newer than the program's version of Vulkan.
 */
static const char *const suffixes[] = { "KHR", "EXT", "AMD", "" };

#define ROW(name, ...) { "vk" #name, offsetof(struct gputop_vk_api, name) },
static const struct {
	const char *name;
	size_t offset;
} functions[] = { GPUTOP_VK_FUNCTIONS(ROW) GPUTOP_VK_NEWER_FUNCTIONS(ROW) };

void
gputop_vk_api_load(struct gputop_vk_api *api, VkDevice device, PFN_vkGetDeviceProcAddr next)
{
	api->device = device;
	for (size_t i = 0; i < GPUTOP_COUNT(functions); i++) {
		PFN_vkVoidFunction function = NULL;
		char name[64];

		for (size_t form = 0; !function && form < GPUTOP_COUNT(suffixes); form++) {
			snprintf(name, sizeof(name), "%s%s", functions[i].name, suffixes[form]);
			function = next(device, name);
		}
		memcpy((char *)api + functions[i].offset, &function, sizeof(function));
	}
}

bool
gputop_vk_is_form_of(const char *name, const char *base)
{
	size_t length = strlen(base);

	if (strncmp(name, base, length) != 0)
		return false;
	for (size_t form = 0; form < GPUTOP_COUNT(suffixes); form++) {
		if (strcmp(name + length, suffixes[form]) == 0)
			return true;
	}
	return false;
}
