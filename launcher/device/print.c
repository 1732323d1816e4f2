/* The modes that print devices, with no program and no screen. */
#include "tui/device/print.h"
#include "capture/device/csv.h"
#include "capture/device/json.h"
#include "capture/json.h"
#include "launcher/commands/run_options.h"
#include "launcher/device/choices.h"
#include "launcher/device/device.h"
#include "launcher/device/settings.h"
#include "util/clock.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static const struct gputop_device_settings *const settings = &gputop_device_settings;

static bool
only_describes(void)
{
	return settings->list || settings->info || gputop_device_asks_for_list(settings->set) ||
	       gputop_device_asks_for_list(settings->counters);
}

bool
gputop_device_prints(bool has_program, bool has_screen)
{
	bool wants_rows = settings->set || settings->counters;

	if (only_describes() || settings->one_shot)
		return true;
	if (has_program || gputop_common.output)
		return false;
	/* A duration with nothing to stream is a run that ends in a report. */
	return gputop_common.json ||
	       (!has_screen && (wants_rows || gputop_run_options_duration_ns() <= 0));
}

/* Standard output holds only data, so these go to standard error, each once. */
static void
tell_notices(const struct gputop_session *session, size_t *told)
{
	for (; *told < session->notice_count; ++*told)
		gputop_log("%s", session->notices[*told].text);
}

static void
print_json(const struct gputop_devices_summary *summary, bool as_line)
{
	json_t *json = gputop_json_machine(summary);

	if (!as_line) {
		gputop_json_print(json, stdout);
		return;
	}
	json_dumpf(json, stdout, GPUTOP_JSON_FLAGS | JSON_COMPACT);
	putchar('\n');
	json_decref(json);
}

static void
describe(const struct gputop_devices *devices)
{
	struct gputop_devices_summary *summary = gputop_devices_summarize_latest(devices);

	if (gputop_common.json && gputop_device_asks_for_list(settings->set))
		gputop_json_print(gputop_json_device_sets(devices), stdout);
	else if (gputop_common.json)
		print_json(summary, false);
	else if (gputop_device_asks_for_list(settings->set))
		gputop_devices_print_sets(devices, stdout);
	else if (gputop_device_asks_for_list(settings->counters))
		gputop_devices_print_counters(devices, stdout);
	else if (settings->info)
		gputop_devices_print_info(summary, stdout);
	else
		gputop_devices_print_list(devices, stdout);
	gputop_devices_summary_free(summary);
}

/* Counters that were asked for by name have to run somewhere. */
static int
check_sets(const struct gputop_devices *devices, struct gputop_error *error)
{
	const struct gputop_device *refused = NULL;

	for (size_t i = 0; i < devices->count; i++) {
		if (*devices->items[i]->set_problem)
			refused = devices->items[i];
		else if (*devices->items[i]->set)
			return 0;
	}
	return refused ? gputop_fail(error, -EBUSY, "cannot collect %s: %s", refused->set,
				     refused->set_problem)
		       : 0;
}

static void
print_sample(struct gputop_sampler *sampler, struct gputop_device_csv *csv)
{
	struct gputop_devices_summary *summary = gputop_devices_summarize_latest(sampler->devices);

	if (gputop_common.json)
		print_json(summary, !settings->one_shot);
	else if (csv)
		gputop_device_csv_write(csv, sampler->devices, stdout);
	else
		gputop_devices_print_readings(summary, stdout);
	gputop_devices_summary_free(summary);
}

static void
sleep_until(int64_t time_ns)
{
	struct timespec time = { (time_t)(time_ns / GPUTOP_NS_PER_S),
				 (long)(time_ns % GPUTOP_NS_PER_S) };

	while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, NULL) == EINTR)
		continue;
}

static int
measure(struct gputop_sampler *sampler, size_t *told, struct gputop_error *error)
{
	struct gputop_session *session = sampler->devices->session;
	bool counters = settings->set || settings->counters;
	bool as_csv = counters && !(settings->one_shot && isatty(STDOUT_FILENO));
	bool repeats = !settings->one_shot && (gputop_common.json || counters);
	struct gputop_device_csv csv = { 0 };
	int64_t duration_ns = gputop_run_options_duration_ns();
	int64_t begin_ns = gputop_now_ns(), due_ns = begin_ns;
	int result = 0;

	for (size_t i = 0; i < sampler->counters.count; i++)
		gputop_index_add(&csv.columns, sampler->counters.items[i],
				 strlen(sampler->counters.items[i]));
	for (bool first = true; result == 0 && (first || repeats); first = false) {
		due_ns += settings->interval_ms * GPUTOP_NS_PER_MS;
		if (due_ns < gputop_now_ns())
			due_ns = gputop_now_ns();
		sleep_until(due_ns);
		gputop_sampler_take(sampler,
				    first ? GPUTOP_DEVICE_HUNG_MS : settings->interval_ms / 2);
		if (first && (result = check_sets(sampler->devices, error)) < 0)
			break;
		print_sample(sampler, as_csv ? &csv : NULL);
		gputop_session_commit(session);
		if (fflush(stdout) != 0)
			result = gputop_fail(error, -errno, "cannot write: %s", strerror(errno));
		tell_notices(session, told);
		repeats &=
			!sampler->failed && (duration_ns <= 0 || due_ns - begin_ns < duration_ns);
	}
	gputop_index_free(&csv.columns);
	return result;
}

int
gputop_device_print(bool has_program, struct gputop_error *error)
{
	struct gputop_session *session;
	struct gputop_sampler sampler;
	size_t told = 0;
	int result;

	if (has_program || gputop_common.output)
		return gputop_fail(error, -EINVAL,
				   "--list, --info, --one-shot, '-m list' and '-c list' run no "
				   "program and write no capture");
	session = gputop_session_new(&gputop_retain_totals);
	session->start_ns = gputop_now_ns();
	gputop_sampler_start(&sampler, session->devices);
	sampler.keep_awake = settings->one_shot;
	result = gputop_choices_apply(&sampler, error);
	if (result == 0 && !sampler.failed && only_describes())
		describe(session->devices);
	else if (result == 0 && !sampler.failed)
		result = measure(&sampler, &told, error);
	if (result == 0 && sampler.failed)
		result = gputop_fail(
			error, -EIO, "gputop-sampler: %s",
			gputop_properties_get(&session->devices->sources, "gputop-sampler", ""));
	if (result == 0 && fflush(stdout) != 0)
		result = gputop_fail(error, -errno, "cannot write: %s", strerror(errno));
	if (result == 0)
		tell_notices(session, &told);
	gputop_sampler_stop(&sampler);
	gputop_session_free(session);
	return result;
}

int
gputop_device_survey(struct gputop_session *session, struct gputop_error *error)
{
	struct gputop_sampler sampler;
	int result;

	gputop_sampler_start(&sampler, session->devices);
	result = gputop_choices_apply(&sampler, error);
	gputop_sampler_stop(&sampler);
	return result;
}
