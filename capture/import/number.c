#include "capture/import/number.h"

#include "capture/csv.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_NUMBER_BYTES 64
#define MINUS_SIGN "\u2212"

bool
gputop_cell_is_absent(const char *cell)
{
	static const char *const words[] = { "", "NA", "N/A", "#N/A", "NaN", "null" };

	for (size_t i = 0; i < GPUTOP_COUNT(words); i++) {
		if (gputop_csv_same_name(cell, words[i]))
			return true;
	}
	return false;
}

static size_t
count_digits(const char *text)
{
	size_t count = 0;

	while (text[count] >= '0' && text[count] <= '9')
		count++;
	return count;
}

/* Returns the size of the separator of digit groups at `text`, or 0. */
static size_t
separator_size(const char *text, char mark)
{
	const char *const separators[] = {
		mark == '.' ? "," : ".", " ", "'", "\u00a0", "\u202f", "\u2019"
	};

	for (size_t i = 0; *text && *text != mark && i < GPUTOP_COUNT(separators); i++) {
		if (strncmp(text, separators[i], strlen(separators[i])) == 0)
			return strlen(separators[i]);
	}
	return 0;
}

/* Copies the whole part without its separators. Returns what follows it. */
static const char *
copy_whole_part(const char *text, char mark, char **to)
{
	size_t digits = count_digits(text), separator;
	bool can_group = digits >= 1 && digits <= 3 && *text != '0';

	for (;;) {
		*to = mempcpy(*to, text, digits);
		text += digits;
		separator = can_group ? separator_size(text, mark) : 0;
		if (!separator || (digits = count_digits(text + separator)) != 3)
			return text;
		text += separator;
	}
}

bool
gputop_cell_number(const char *cell, char mark, double *value)
{
	char plain[MAX_NUMBER_BYTES + 1], *end = plain;

	if (strlen(cell) > MAX_NUMBER_BYTES)
		return false;
	if (*cell == '-' || *cell == '+') {
		*end++ = *cell++;
	} else if (strncmp(cell, MINUS_SIGN, strlen(MINUS_SIGN)) == 0) {
		*end++ = '-';
		cell += strlen(MINUS_SIGN);
	}
	cell = copy_whole_part(cell, mark, &end);
	if (*cell == mark) {
		size_t digits = count_digits(++cell);

		*end++ = '.';
		end = mempcpy(end, cell, digits);
		cell += digits;
	}
	if (*cell && *cell != 'e' && *cell != 'E')
		return false;
	memcpy(end, cell, strlen(cell) + 1);
	*value = strtod(plain, &end);
	return end != plain && !*end && isfinite(*value);
}

char
gputop_cell_mark(const char *cell)
{
	double value;
	bool with_point = gputop_cell_number(cell, '.', &value);

	if (with_point == gputop_cell_number(cell, ',', &value))
		return 0;
	return with_point ? '.' : ',';
}
