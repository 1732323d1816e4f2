#include "launcher/device/settings.h"

#include "launcher/device/device.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#define MIN_INTERVAL_MS 10
#define MAX_INTERVAL_MS 3600000
/* It leaves room for the longest path in sysfs. */
#define MAX_SYSROOT_BYTES 200U

struct gputop_device_settings gputop_device_settings = { .interval_ms = 1000 };

bool
gputop_device_asks_for_list(const char *text)
{
	return text && strcmp(text, "list") == 0;
}

static int
parse_interval(const char *text, void *target, struct gputop_error *error)
{
	const int64_t *interval_ms = target;

	if (gputop_option_count(text, target, error) < 0 || *interval_ms < MIN_INTERVAL_MS ||
	    *interval_ms > MAX_INTERVAL_MS)
		return gputop_fail(error, -EINVAL,
				   "'%.40s' is not a whole number of milliseconds from %d to %d",
				   text, MIN_INTERVAL_MS, MAX_INTERVAL_MS);
	return 0;
}

static int
parse_sysroot(const char *text, void *target, struct gputop_error *error)
{
	struct stat status;

	if (stat(text, &status) != 0 || !S_ISDIR(status.st_mode))
		return gputop_fail(error, -ENOTDIR, "'%.200s' is not a folder", text);
	if (strlen(text) > MAX_SYSROOT_BYTES)
		return gputop_fail(error, -ENAMETOOLONG, "the path is longer than %u bytes",
				   MAX_SYSROOT_BYTES);
	return gputop_option_text(text, target, error);
}

#define SETTING(member) &gputop_device_settings.member

const struct gputop_option_group gputop_device_options = {
	"Devices",
	(const struct gputop_option[]){
		{ "device", 0, "ID", "only this GPU: its number, PCI id, BDF, UUID or render node",
		  gputop_option_text, SETTING(device) },
		{ "interval", 0, "MS", "time between device samples (default 1000)", parse_interval,
		  SETTING(interval_ms) },
		{ "sysroot", 0, "DIR", "read proc and sys in DIR, and open no device",
		  parse_sysroot, SETTING(sysroot) },
		{ "metrics", 'm', "SET|list", "collect a system-wide set of hardware counters",
		  gputop_option_text, SETTING(set) },
		{ "columns", 'c', "A,B|list", "only these counters of that set", gputop_option_text,
		  SETTING(counters) },
		{ NULL },
	},
};

const struct gputop_option_group gputop_device_print_options = {
	"Printing devices",
	(const struct gputop_option[]){
		{ "list", 0, NULL, "list the GPUs", gputop_option_switch, SETTING(list) },
		{ "info", 0, NULL, "print all that is known about them", gputop_option_switch,
		  SETTING(info) },
		{ "one-shot", 0, NULL, "measure over one interval, print and exit",
		  gputop_option_switch, SETTING(one_shot) },
		{ NULL },
	},
};
