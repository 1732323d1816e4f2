#include "capture/digits.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

char *
gputop_put_fixed(char *to, int64_t value, unsigned decimals)
{
	uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
	char digits[GPUTOP_DIGITS_SIZE];
	unsigned count = 0;

	for (; decimals && rest % 10 == 0; decimals--)
		rest /= 10;
	for (; rest || count <= decimals; rest /= 10)
		digits[count++] = (char)('0' + rest % 10);
	if (value < 0)
		*to++ = '-';
	while (count) {
		if (count == decimals)
			*to++ = '.';
		*to++ = digits[--count];
	}
	*to = '\0';
	return to;
}

char *
gputop_put_double(char *to, double value)
{
	if (fabs(value) < 1e15 && value == (double)(int64_t)value)
		return gputop_put_fixed(to, (int64_t)value, 0);
	if (fabs(value) < 1e9 && value == round(value * 1e6) / 1e6)
		return gputop_put_fixed(to, llround(value * 1e6), 6);
	return to + snprintf(to, GPUTOP_DIGITS_SIZE, "%.17g", value);
}
