/* How objects are described. Nothing here depends on the program's locale. */
#include "util/clock.h"
#include "util/log.h"
#include "wrapper/core/objects_board.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const char *const units[] = { "B", "KiB", "MiB", "GiB", "TiB" };

static GPUTOP_PRINTF(2, 3) void append(char text[GPUTOP_OBJECT_TEXT_BYTES], const char *format, ...)
{
	size_t length = strlen(text);
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text + length, GPUTOP_OBJECT_TEXT_BYTES - length, format, arguments);
	va_end(arguments);
}

/* The largest unit of which there are at least two. */
static int
unit_of(int64_t bytes)
{
	int unit = 0;

	while (bytes >> 10 * unit >= 2048 && unit + 1 < (int)GPUTOP_COUNT(units))
		unit++;
	return unit;
}

static void
append_image(char text[GPUTOP_OBJECT_TEXT_BYTES], enum gputop_object_kind kind,
	     const struct gputop_shape *shape)
{
	append(text, "%ux%u", shape->width, shape->height);
	if (shape->form == GPUTOP_SHAPE_VOLUME)
		append(text, "x%u", shape->depth);
	if (shape->format)
		append(text, " %s", shape->format);
	if (kind == GPUTOP_OBJECT_RENDERBUFFER)
		append(text, " renderbuffer");
	if (shape->form == GPUTOP_SHAPE_CUBE)
		append(text, " cube");
	if (shape->form == GPUTOP_SHAPE_ARRAY)
		append(text, " array of %u", shape->depth);
	else if (shape->form == GPUTOP_SHAPE_CUBE && shape->depth > 6)
		append(text, " array of %u", shape->depth / 6);
	if (shape->samples > 1)
		append(text, " with %u samples", shape->samples);
	if (shape->has_mipmaps)
		append(text, " with mipmaps");
}

void
gputop_shape_words(char text[GPUTOP_OBJECT_TEXT_BYTES], enum gputop_object_kind kind,
		   const struct gputop_shape *shape, int64_t limit_bytes)
{
	int unit = unit_of(limit_bytes);

	*text = '\0';
	if (shape->form != GPUTOP_SHAPE_PLAIN)
		append_image(text, kind, shape);
	else if (limit_bytes == GPUTOP_UNKNOWN)
		append(text, "%s of any size", gputop_object_noun(kind));
	else if (limit_bytes > 0)
		append(text, "%s of %d to %d %s", gputop_object_noun(kind),
		       (int)(limit_bytes >> (10 * unit + 1)), (int)(limit_bytes >> 10 * unit),
		       units[unit]);
	else if (kind <= GPUTOP_OBJECT_RENDERBUFFER)
		append(text, "%s with no storage", gputop_object_noun(kind));
	else
		append(text, "%s", gputop_object_noun(kind));
}

void
gputop_shape_describe(char text[GPUTOP_OBJECT_TEXT_BYTES], enum gputop_object_kind kind,
		      const struct gputop_shape *shape, int64_t bytes, const char *label)
{
	int unit = unit_of(bytes);

	*text = '\0';
	if (shape->form != GPUTOP_SHAPE_PLAIN)
		append_image(text, kind, shape);
	else if (bytes > 0)
		append(text, "%d %s %s",
		       (int)((bytes + (INT64_C(1) << 10 * unit) / 2) >> 10 * unit), units[unit],
		       gputop_object_noun(kind));
	else
		append(text, "%s", gputop_object_noun(kind));
	if (*label)
		append(text, " '%s'", label);
}
