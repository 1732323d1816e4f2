#include "capture/csv.h"

#include <ctype.h>
#include <string.h>

const char *const gputop_csv_names[GPUTOP_CSV_COLUMN_COUNT] = {
	"pid",         "context",   "drawable",      "frame",
	"time_s",      "frame_ms",  "cpu_ms",        "wait_ms",
	"swap_ms",     "gpu_ms",    "draws",         "dispatches",
	"shader_ms",   "upload_ms", "readback_ms",   "sync_ms",
	"gpu_begin_s", "width",     "height",        "swap_interval",
	"experiments", "tid",       "process_cores", "busiest_thread_cores",
	"command",     "api",       "renderer",
};

bool
gputop_csv_needs_guard(const char *text)
{
	text += strspn(text, "' ");
	return *text && strchr("=+-@", *text);
}

bool
gputop_csv_same_name(const char *a, const char *b)
{
	static const char ignored[] = " \t_-";

	for (;; a++, b++) {
		a += strspn(a, ignored);
		b += strspn(b, ignored);
		/* Not tolower(), which a Turkish locale changes. */
		if (*a != *b && !(isascii(*a) && isalpha(*a) && (*a ^ *b) == ('a' ^ 'A')))
			return false;
		if (!*a)
			return true;
	}
}
