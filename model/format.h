/*
 * Numbers for people, in ASCII. Unknown is "n/a". Results are returned by value, so
 * printf("%s", gputop_format_ms(x).text) is all that a caller needs.
 */
#pragma once

#include <stdint.h>

struct gputop_label {
	char text[40];
};

/* Three significant digits: "0.0123", "16.7", "1234", "12.3k", "4.56M". */
struct gputop_label gputop_format_number(double value);
/* "12.3 us", "16.7 ms", "1.25 s". */
struct gputop_label gputop_format_ms(double milliseconds);
struct gputop_label gputop_format_ns(int64_t nanoseconds);
/* "512 B", "1.50 GiB". */
struct gputop_label gputop_format_bytes(double bytes);
/* Picks among the above by a counter's unit: "75.0%", "1.00 ms", "1950 MHz". */
struct gputop_label gputop_format_value(double value, const char *unit);
