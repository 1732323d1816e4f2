/*
 * Reading a sensor wakes a GPU and restarts its autosuspend timer, so a monitor that merely skips
 * sleeping GPUs still keeps one up for ever once something else has woken it. An idle GPU that is
 * able to sleep therefore gets a rest, a little longer than that timer.
 */
#include "query/device/roster.h"

#include "query/device/files.h"
#include "query/device/gpus.h"
#include "query/device/quirks.h"
#include "util/clock.h"

#include <string.h>

#define IDLE_BEFORE_REST_NS (3 * GPUTOP_NS_PER_S)
/* After a rest that ended without sleep: something else keeps the GPU up. */
#define IDLE_BETWEEN_RESTS_NS (60 * GPUTOP_NS_PER_S)
#define REST_MARGIN_MS 2000
/* NVIDIA's driver keeps its timer to itself. */
#define UNKNOWN_DELAY_MS 20000

static void
visit_connector(const char *path, __attribute__((unused)) const char *name, void *data)
{
	char enabled[16];

	gputop_read_text(enabled, sizeof(enabled), "%s/enabled", path);
	*(bool *)data |= strcmp(enabled, "enabled") == 0;
}

/* Runtime power management is on, has worked before, and no display prevents it. */
static bool
can_sleep(const struct gputop_gpu *gpu, const char *sysroot)
{
	char text[GPUTOP_PATH_BYTES];
	bool drives_display = false;

	gputop_read_text(text, sizeof(text), "%s/power/control", gpu->sysfs);
	if (gpu->quirks & GPUTOP_DRIVER_NAPS || strcmp(text, "auto") != 0 ||
	    !(gputop_read_number("%s/power/runtime_suspended_time", gpu->sysfs) > 0))
		return false;
	gputop_visit_files(GPUTOP_PRINT(text, "%s/sys/class/drm/card%d", sysroot, gpu->card),
			   "card*-*", visit_connector, &drives_display);
	return !drives_display;
}

static void
note_activity(struct gputop_roster_entry *entry)
{
	entry->rest_from_ns = gputop_now_ns() + IDLE_BEFORE_REST_NS;
	entry->rest_until_ns = 0;
}

static bool
is_resting(struct gputop_roster_entry *entry, const struct gputop_gpu *gpu, const char *sysroot)
{
	int64_t now_ns = gputop_now_ns();

	if (now_ns >= entry->rest_from_ns && can_sleep(gpu, sysroot)) {
		double delay_ms = gputop_read_number("%s/power/autosuspend_delay_ms", gpu->sysfs);

		if (!(delay_ms >= 0 && delay_ms < UNKNOWN_DELAY_MS))
			delay_ms = UNKNOWN_DELAY_MS;
		entry->rest_until_ns =
			now_ns + ((int64_t)delay_ms + REST_MARGIN_MS) * GPUTOP_NS_PER_MS;
		entry->rest_from_ns = entry->rest_until_ns + IDLE_BETWEEN_RESTS_NS;
	}
	return now_ns < entry->rest_until_ns;
}

static size_t
find(const struct gputop_roster *roster, const char *key)
{
	size_t at = 0;

	while (at < roster->count && strcmp(roster->gpus[at].key, key) != 0)
		at++;
	return at;
}

static void
take_attendance(struct gputop_roster *roster)
{
	struct gputop_gpu present[GPUTOP_MAX_DEVICES];
	size_t count = gputop_gpus_find(roster->sysroot, present);

	for (size_t i = 0; i < roster->count; i++)
		roster->entries[i].state = GPUTOP_DEVICE_LOST;
	for (size_t i = 0; i < count; i++) {
		size_t at = find(roster, present[i].key);
		char status[16];

		if (at == GPUTOP_MAX_DEVICES)
			continue;
		if (at == roster->count)
			note_activity(&roster->entries[roster->count++]);
		/* A driver that is loading adds its nodes one by one. */
		roster->entries[at].described &= roster->gpus[at].card == present[i].card &&
						 roster->gpus[at].render == present[i].render;
		roster->gpus[at] = present[i];
		gputop_read_text(status, sizeof(status), "%s/power/runtime_status",
				 present[i].sysfs);
		roster->entries[at].state =
			strncmp(status, "suspend", strlen("suspend")) == 0 &&
					!(present[i].quirks & GPUTOP_DRIVER_NAPS)
				? GPUTOP_DEVICE_ASLEEP
				: GPUTOP_DEVICE_ACTIVE;
	}
}

/* Returns why the GPU is to be left alone, or NULL. */
static const char *
reason_to_skip(struct gputop_roster *roster, size_t at, bool keep_awake)
{
	struct gputop_roster_entry *entry = &roster->entries[at];

	if (keep_awake || entry->state != GPUTOP_DEVICE_ACTIVE)
		note_activity(entry);
	if (entry->state == GPUTOP_DEVICE_LOST)
		return "The kernel no longer lists this GPU. Its log (dmesg) may say why.";
	if (entry->state == GPUTOP_DEVICE_ASLEEP)
		return "The GPU is asleep, and reading it would wake it. Readings return when a "
		       "program uses it.";
	if (*roster->only && strcmp(roster->only, roster->gpus[at].key) != 0)
		return "Another device was chosen.";
	if (is_resting(entry, &roster->gpus[at], roster->sysroot))
		return "The GPU is idle, and is left alone for a few seconds so that it can sleep.";
	return NULL;
}

void
gputop_roster_update(struct gputop_roster *roster, bool keep_awake, struct gputop_report *report)
{
	take_attendance(roster);
	for (size_t i = 0; i < roster->count; i++) {
		const char *why = reason_to_skip(roster, i, keep_awake);

		roster->gpus[i].leave_alone = why != NULL;
		gputop_report_unread_device(report, roster->gpus[i].key, roster->entries[i].state,
					    why);
		if (!roster->entries[i].described)
			gputop_gpu_describe(&roster->gpus[i], roster->sysroot, report);
		roster->entries[i].described = true;
	}
}

void
gputop_roster_observe(struct gputop_roster *roster, const struct gputop_report *answer)
{
	const struct gputop_device_record *record = NULL;
	size_t at = roster->count;

	while ((record = gputop_report_next(answer, record))) {
		if (record->header.type == GPUTOP_DEVICE_RECORD_DEVICE)
			at = find(roster, record->texts);
		else if (at < roster->count &&
			 record->header.type == GPUTOP_DEVICE_RECORD_READING &&
			 record->header.value == GPUTOP_READING_BUSY && record->reading.value > 0)
			note_activity(&roster->entries[at]);
	}
}

bool
gputop_roster_has_sleeper(const struct gputop_roster *roster, uint16_t vendor_id)
{
	for (size_t i = 0; i < roster->count; i++)
		if (roster->gpus[i].vendor_id == vendor_id && roster->gpus[i].accel < 0 &&
		    roster->entries[i].state == GPUTOP_DEVICE_ASLEEP)
			return true;
	return false;
}
