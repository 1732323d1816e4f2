/* A small font of printable ASCII. */
#pragma once

#include <stdbool.h>

#define GPUTOP_GLYPH_WIDTH 5
#define GPUTOP_GLYPH_HEIGHT 9 /* the last two rows are below the line */

/* Any other character is drawn as '?'. */
bool gputop_glyph_has_dot(char character, int column, int row);
