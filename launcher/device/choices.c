#include "launcher/device/choices.h"

#include "launcher/device/settings.h"
#include "model/device/match.h"
#include "util/memory.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const struct gputop_device_settings *const settings = &gputop_device_settings;

bool
gputop_choices_are_given(void)
{
	return settings->device || settings->set || settings->counters;
}

static int
refuse_without_sets(const struct gputop_devices *devices, struct gputop_error *error)
{
	gputop_fail(error, 0, "%s",
		    devices->count ? "no GPU here offers system-wide counter sets: they need an "
				     "Intel GPU, or an NVIDIA one from Hopper on, that is awake"
				   : "no GPU was found, so there are no system-wide counter sets");
	for (size_t i = 0; i < devices->sources.count; i++) {
		const struct gputop_property *source = &devices->sources.items[i];
		size_t used = strlen(error->message);

		if (*source->value)
			snprintf(error->message + used, sizeof(error->message) - used, "\n  %s: %s",
				 source->key, source->value);
	}
	return -ENOTSUP;
}

/* Without -m, each device takes its first set. */
static int
choose_sets(struct gputop_devices *devices, struct gputop_error *error)
{
	bool any_sets = false, chosen = false;

	for (size_t i = 0; i < devices->count; i++) {
		struct gputop_device *device = devices->items[i];
		const char *name;

		if (!device->sets.count)
			continue;
		any_sets = true;
		name = settings->set ? gputop_device_find_set(device, settings->set)
				     : device->sets.items[0].key;
		if (name)
			gputop_device_want_set(device, name);
		chosen |= name != NULL;
	}
	if (!any_sets)
		return refuse_without_sets(devices, error);
	if (!chosen && !gputop_device_asks_for_list(settings->set))
		return gputop_fail(error, -ENOENT,
				   "there is no counter set '%.100s'; 'gputop -m list' lists them",
				   settings->set);
	return 0;
}

/* Returns the counter's name as a device spells it, or NULL. */
static const char *
find_counter(const struct gputop_devices *devices, const char *name)
{
	for (size_t i = 0; i < devices->count; i++) {
		const struct gputop_device *device = devices->items[i];

		for (uint32_t j = 0; j < device->reading_count; j++)
			if (device->readings[j].kind == GPUTOP_READING_COUNTER &&
			    strcasecmp(device->readings[j].label, name) == 0)
				return device->readings[j].label;
	}
	return NULL;
}

/* A set's counters are known only once it has been selected. */
static int
choose_counters(struct gputop_sampler *sampler, struct gputop_error *error)
{
	struct gputop_words *chosen = &sampler->counters;
	char *list = gputop_strdup(settings->counters), *rest = list;
	const char *set = "";

	for (size_t i = 0; i < sampler->devices->count && !*set; i++)
		set = sampler->devices->items[i]->wanted_set;
	for (const char *name;
	     !gputop_device_asks_for_list(settings->counters) && (name = strsep(&rest, ","));)
		*GPUTOP_APPEND(chosen->items, chosen->count) = gputop_strdup(name);
	free(list);
	gputop_feed_keep_counters(sampler->feed, set, chosen->items, chosen->count);
	gputop_sampler_take(sampler, GPUTOP_DEVICE_HUNG_MS);
	for (size_t i = 0; i < chosen->count; i++) {
		const char *found = find_counter(sampler->devices, chosen->items[i]);

		if (!found)
			return gputop_fail(
				error, -ENOENT,
				"%s has no counter '%.100s'; 'gputop -m %s -c list' lists "
				"them",
				set, chosen->items[i], set);
		free(chosen->items[i]);
		chosen->items[i] = gputop_strdup(found);
	}
	return 0;
}

int
gputop_choices_apply(struct gputop_sampler *sampler, struct gputop_error *error)
{
	struct gputop_device *device;
	int result;

	gputop_sampler_take(sampler, GPUTOP_DEVICE_HUNG_MS);
	if (settings->device) {
		result = gputop_devices_pick(sampler->devices, settings->device, &device, error);
		if (result < 0)
			return result;
		gputop_sampler_keep_only(sampler, device);
	}
	if (!settings->set && !settings->counters)
		return 0;
	result = choose_sets(sampler->devices, error);
	if (result < 0 || gputop_device_asks_for_list(settings->set))
		return result;
	gputop_sampler_send_wishes(sampler);
	if (settings->counters)
		return choose_counters(sampler, error);
	/* A set can be slow to start, and the first interval must not begin before it runs. */
	gputop_sampler_take(sampler, GPUTOP_DEVICE_HUNG_MS);
	return 0;
}
