/* Tells which device a GL context, or a user, means. */
#include "model/device/match.h"

#include "model/frames/context.h"
#include "model/text.h"
#include "util/clock.h"
#include "util/memory.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef bool device_test(const struct gputop_device *device, const char *text);

static const char *
fact(const struct gputop_device *device, const char *key)
{
	return gputop_properties_get(&device->info, key, "");
}

static bool
has_node(const struct gputop_device *device, const char *node)
{
	const char *paths[] = { fact(device, GPUTOP_DEVICE_RENDER_NODE),
				fact(device, GPUTOP_DEVICE_CARD_NODE),
				fact(device, GPUTOP_DEVICE_ACCEL_NODE) };

	for (size_t i = 0; i < GPUTOP_COUNT(paths); i++) {
		const char *name = strrchr(paths[i], '/');

		if (name && (strcmp(paths[i], node) == 0 || strcmp(name + 1, node) == 0))
			return true;
	}
	return false;
}

/* Dashes, case and NVIDIA's prefix make no difference. */
static bool
has_uuid(const struct gputop_device *device, const char *uuid)
{
	const char *own = fact(device, GPUTOP_DEVICE_UUID);

	if (!*own)
		return false;
	if (strncasecmp(uuid, "GPU-", 4) == 0)
		uuid += 4;
	for (;; own++, uuid++) {
		own += strspn(own, "-");
		uuid += strspn(uuid, "-");
		if (tolower((unsigned char)*own) != tolower((unsigned char)*uuid))
			return false;
		if (!*own)
			return true;
	}
}

/* Reads up to four hex numbers, divided by colons or dots. Returns how many, or 0. */
static size_t
parse_groups(const char *text, unsigned long groups[4])
{
	for (size_t count = 0; count < 4 && isxdigit((unsigned char)*text);) {
		char *end;

		groups[count++] = strtoul(text, &end, 16);
		if (!*end)
			return count;
		if (*end != ':' && *end != '.')
			break;
		text = end + 1;
	}
	return 0;
}

/* Do the groups of `text`, at least `least` of them, end those of `own`? */
static bool
ends_with_groups(const char *own, const char *text, size_t least)
{
	unsigned long ours[4], theirs[4];
	size_t our_count = parse_groups(own, ours), count = parse_groups(text, theirs);

	return count >= least && count <= our_count &&
	       memcmp(ours + our_count - count, theirs, count * sizeof(*ours)) == 0;
}

static bool
has_pci_id(const struct gputop_device *device, const char *id)
{
	return ends_with_groups(fact(device, GPUTOP_DEVICE_PCI_ID), id, 2);
}

static bool
has_id(const struct gputop_device *device, const char *id)
{
	char number[16];

	snprintf(number, sizeof(number), "%u", device->number);
	return strcmp(id, number) == 0 || strcasecmp(id, device->key) == 0 ||
	       ends_with_groups(fact(device, GPUTOP_DEVICE_BDF), id, 3) || has_pci_id(device, id) ||
	       has_uuid(device, id) || has_node(device, id);
}

/* As in "NVIDIA H100 80GB HBM3/PCIe/SSE2". */
static bool
is_in_renderer(const struct gputop_device *device, const char *renderer)
{
	return strstr(renderer, gputop_device_name(device)) != NULL;
}

/* Returns how many devices pass, and the last of them. */
static size_t
count_passing(const struct gputop_devices *devices, device_test *test, const char *text,
	      struct gputop_device **last)
{
	size_t count = 0;

	for (size_t i = 0; text && i < devices->count; i++) {
		if (test(devices->items[i], text)) {
			*last = devices->items[i];
			count++;
		}
	}
	return count;
}

struct gputop_device *
gputop_devices_match(const struct gputop_devices *devices, const struct gputop_context *context)
{
	static const struct {
		enum gputop_info key;
		device_test *test;
	} clues[] = {
		{ GPUTOP_INFO_DEVICE_NODE, has_node },
		{ GPUTOP_INFO_DEVICE_UUID, has_uuid },
		{ GPUTOP_INFO_PCI_ID, has_pci_id },
		{ GPUTOP_INFO_RENDERER, is_in_renderer },
	};
	struct gputop_device *found = NULL;
	size_t users = 0;

	if (gputop_context_is_software(context))
		return NULL;
	for (size_t i = 0; i < sizeof(clues) / sizeof(clues[0]); i++)
		if (count_passing(devices, clues[i].test,
				  gputop_context_info(context, clues[i].key, NULL), &found) == 1)
			return found;
	/* Among identical cards, the one that the process has open. */
	for (size_t i = 0; i < devices->count; i++) {
		if (gputop_device_find_process(devices->items[i], context->pid)) {
			found = devices->items[i];
			users++;
		}
	}
	return users == 1 ? found : NULL;
}

char *
gputop_device_line(const struct gputop_device *device)
{
	char *line = gputop_format(
		"%-2u %-9s  %-12s  %-8s %s%s%s%s", device->number,
		gputop_properties_get(&device->info, GPUTOP_DEVICE_PCI_ID, "-"), device->key,
		gputop_properties_get(&device->info, GPUTOP_DEVICE_DRIVER, "-"),
		gputop_device_name(device), device->state == GPUTOP_DEVICE_ACTIVE ? "" : " (",
		device->state == GPUTOP_DEVICE_ACTIVE ? ""
						      : gputop_device_state_names[device->state],
		device->state == GPUTOP_DEVICE_ACTIVE ? "" : ")");
	char *printable = gputop_text_printable(line);

	free(line);
	return printable;
}

int
gputop_devices_pick(const struct gputop_devices *devices, const char *id,
		    struct gputop_device **found, struct gputop_error *error)
{
	size_t count = count_passing(devices, has_id, id, found);

	if (count == 1)
		return 0;
	gputop_fail(error, 0, "%s '%.100s'; %s",
		    count ? "more than one device matches" : "no device matches", id,
		    devices->count ? "these are the devices:" : "no GPU was found");
	for (size_t i = 0; i < devices->count; i++) {
		char *line = gputop_device_line(devices->items[i]);
		size_t used = strlen(error->message);

		snprintf(error->message + used, sizeof(error->message) - used, "\n  %s", line);
		free(line);
	}
	return -ENODEV;
}

const char *
gputop_device_find_set(const struct gputop_device *device, const char *name)
{
	for (size_t i = 0; i < device->sets.count; i++)
		if (strcasecmp(device->sets.items[i].key, name) == 0)
			return device->sets.items[i].key;
	return NULL;
}
