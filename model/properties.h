/* Facts as ordered pairs of key and text. A zeroed struct is empty. */
#pragma once

#include <stddef.h>

struct gputop_property {
	char *key;
	char *value;
};

struct gputop_properties {
	struct gputop_property *items;
	size_t count;
};

/* Copies both as valid UTF-8, replacing any earlier value of the key. */
void gputop_properties_set(struct gputop_properties *properties, const char *key,
			   const char *value);

/* Returns `fallback`, which may be NULL, if the key is absent. */
const char *gputop_properties_get(const struct gputop_properties *properties, const char *key,
				  const char *fallback);

void gputop_properties_free(struct gputop_properties *properties);
