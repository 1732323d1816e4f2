/* Splits UTF-8 into what a terminal shows, the same way in every locale. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

struct gputop_character {
	uint32_t code;
	int columns; /* 0 for an accent, else 1 or 2 */
	size_t bytes;
};

/* The first character of `text`, which is not empty. Anything unsafe or invalid gives '?'. */
struct gputop_character gputop_character_at(const char *text);

void gputop_character_print(uint32_t code, FILE *out);
