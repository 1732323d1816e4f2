#include "wrapper/core/group_names.h"

#include "util/clock.h"
#include "util/hash.h"

#include <string.h>

#define SERIAL_STREAK 8U

/* Not the C library's, whose answers depend on the program's locale. */
static bool
is_digit(char letter)
{
	return letter >= '0' && letter <= '9';
}

/* Puts a # for each number. Returns false if there is none. */
static bool
make_pattern(const char *text, size_t length, char pattern[GPUTOP_MAX_NAME_BYTES])
{
	bool has_number = false;

	for (size_t i = 0; i < length && i < GPUTOP_MAX_NAME_BYTES - 1 && text[i]; i++) {
		has_number |= is_digit(text[i]);
		if (!is_digit(text[i]))
			*pattern++ = text[i];
		else if (i == 0 || !is_digit(text[i - 1]))
			*pattern++ = '#';
	}
	*pattern = '\0';
	return has_number;
}

/* These need no evidence. */
static bool
counts_frames(const char *pattern)
{
	return (strncmp(pattern, "Frame", 5) == 0 || strncmp(pattern, "frame", 5) == 0) &&
	       pattern[5 + strspn(pattern + 5, " :_-=#")] == '\0';
}

static struct gputop_name_pattern *
find_pattern(struct gputop_group_names *names, const char *text)
{
	uint64_t hash = gputop_hash(GPUTOP_HASH_START, text, strlen(text));
	struct gputop_name_pattern *found = names->patterns;

	for (; found < names->patterns + GPUTOP_COUNT(names->patterns); found++)
		if (found->hash == hash)
			return found;

	/* Those that have proved to be serial stay, while there is any other to replace. */
	for (size_t i = 0; i < GPUTOP_COUNT(names->patterns); i++) {
		found = &names->patterns[names->next_pattern++ % GPUTOP_COUNT(names->patterns)];
		if (found->streak < SERIAL_STREAK)
			break;
	}
	*found = (struct gputop_name_pattern){ .hash = hash };
	return found;
}

static __attribute__((noinline)) uint32_t
add_name(struct gputop_group_names *names, struct gputop_output *output, const char *text,
	 size_t length, uint64_t frame)
{
	char general[GPUTOP_MAX_NAME_BYTES] = "";

	if (!make_pattern(text, length, general))
		return gputop_output_name(output, text, length);

	struct gputop_name_pattern *pattern = find_pattern(names, general);
	if (pattern->streak >= SERIAL_STREAK || counts_frames(general))
		return gputop_output_name(output, general, SIZE_MAX);

	uint32_t name = gputop_output_name(output, text, length);
	names->pattern_of[name] = (uint8_t)(pattern - names->patterns + 1);
	if (pattern->frame != frame || pattern->streak == 0)
		*pattern = (struct gputop_name_pattern){ pattern->hash, frame, pattern->streak + 1,
							 name };
	return name;
}

uint32_t
gputop_group_name(struct gputop_group_names *names, struct gputop_output *output, const char *text,
		  size_t length, uint64_t frame)
{
	uint32_t name = gputop_output_find_name(output, text, length);

	if (name == GPUTOP_NO_NAME)
		return add_name(names, output, text, length, frame);
	if (names->pattern_of[name]) {
		struct gputop_name_pattern *pattern = &names->patterns[names->pattern_of[name] - 1];

		if (pattern->streak < SERIAL_STREAK &&
		    (pattern->frame != frame || name < pattern->first_name))
			pattern->streak = 0;
	}
	return name;
}
