/* Looks at a library's structures without trusting any pointer in them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Where a library is mapped. */
struct gputop_image {
	size_t count;
	struct gputop_segment {
		uintptr_t start;
		size_t size;
		bool executable;
	} segments[8];
};

/* Finds the library that holds `function`. */
void gputop_image_find(struct gputop_image *image, const void *function);

bool gputop_image_has_text(const struct gputop_image *image, const char *text);
bool gputop_image_has_code(const struct gputop_image *image, const void *function);

/* As memcpy, but false where that would crash. */
bool gputop_copy_if_mapped(void *target, uintptr_t source, size_t size);
