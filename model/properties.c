#include "model/properties.h"

#include "model/text.h"
#include "util/memory.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static struct gputop_property *
find(const struct gputop_properties *properties, const char *key)
{
	for (size_t i = 0; i < properties->count; i++) {
		if (!strcmp(properties->items[i].key, key))
			return &properties->items[i];
	}
	return NULL;
}

void
gputop_properties_set(struct gputop_properties *properties, const char *key, const char *value)
{
	struct gputop_property *property = find(properties, key);
	char *copy = gputop_text_clean(value, SIZE_MAX);

	if (!property) {
		property = GPUTOP_APPEND(properties->items, properties->count);
		property->key = gputop_text_clean(key, SIZE_MAX);
	}
	free(property->value);
	property->value = copy;
}

const char *
gputop_properties_get(const struct gputop_properties *properties, const char *key,
		      const char *fallback)
{
	const struct gputop_property *property = find(properties, key);

	return property ? property->value : fallback;
}

void
gputop_properties_free(struct gputop_properties *properties)
{
	for (size_t i = 0; i < properties->count; i++) {
		free(properties->items[i].key);
		free(properties->items[i].value);
	}
	free(properties->items);
	*properties = (struct gputop_properties){ 0 };
}
