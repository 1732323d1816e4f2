#include "model/format.h"

#include "util/clock.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const struct gputop_label unknown = { "n/a" };

static int
decimals_for(double value)
{
	double size = fabs(value);

	if (size == 0 || size >= 99.95)
		return 0;
	if (size >= 9.995)
		return 1;
	if (size >= 0.9995)
		return 2;
	return size >= 0.09995 ? 3 : 4;
}

static struct gputop_label
with_suffix(double value, int decimals, const char *suffix)
{
	struct gputop_label label;

	if (!isfinite(value))
		return unknown;
	if (fabs(value) >= 1e9)
		snprintf(label.text, sizeof(label.text), "%.2e%s", value, suffix);
	else
		snprintf(label.text, sizeof(label.text), "%.*f%s", decimals, value, suffix);
	return label;
}

/* Divides by `step` until the value is below it, and takes the suffix that goes with that. */
static struct gputop_label
scaled(double value, double step, const char *const *suffixes)
{
	while (fabs(value) >= step - 0.5 && suffixes[1]) {
		value /= step;
		suffixes++;
	}
	return with_suffix(value, decimals_for(value), *suffixes);
}

struct gputop_label
gputop_format_number(double value)
{
	if (fabs(value) >= 9999.5)
		return scaled(value, 1000, (const char *const[]){ "", "k", "M", "G", "T", NULL });
	return with_suffix(value, value == floor(value) ? 0 : decimals_for(value), "");
}

struct gputop_label
gputop_format_ms(double milliseconds)
{
	if (milliseconds == 0)
		return with_suffix(0, 0, " ms");
	return scaled(milliseconds * 1e6, 1000,
		      (const char *const[]){ " ns", " us", " ms", " s", NULL });
}

struct gputop_label
gputop_format_ns(int64_t nanoseconds)
{
	return nanoseconds == GPUTOP_UNKNOWN ? unknown
					     : gputop_format_ms((double)nanoseconds / 1e6);
}

struct gputop_label
gputop_format_bytes(double bytes)
{
	if (fabs(bytes) < 1023.5)
		return with_suffix(bytes, 0, " B");
	return scaled(bytes, 1024,
		      (const char *const[]){ " B", " KiB", " MiB", " GiB", " TiB", NULL });
}

struct gputop_label
gputop_format_value(double value, const char *unit)
{
	static const struct {
		const char *unit;
		double ms;
	} times[] = { { "ns", 1e-6 }, { "us", 1e-3 }, { "ms", 1 }, { "s", 1e3 } };

	for (size_t i = 0; i < GPUTOP_COUNT(times); i++) {
		if (!strcmp(unit, times[i].unit))
			return gputop_format_ms(value * times[i].ms);
	}
	if (!strcmp(unit, "%"))
		return with_suffix(value, 1, "%");
	if (!strcmp(unit, "B"))
		return gputop_format_bytes(value);
	if (!strcmp(unit, "Hz"))
		return scaled(value, 1000,
			      (const char *const[]){ " Hz", " kHz", " MHz", " GHz", NULL });

	struct gputop_label label = gputop_format_number(value);
	size_t length = strlen(label.text);
	if (*unit && isfinite(value) && length + 1 + strlen(unit) < sizeof(label.text))
		snprintf(label.text + length, sizeof(label.text) - length, " %s", unit);
	return label;
}
