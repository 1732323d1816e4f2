#include "launcher/doctor/checks.h"

#include "launcher/cpu/cpu.h"
#include "launcher/device/device.h"
#include "launcher/doctor/driver_query.h"
#include "launcher/help.h"
#include "launcher/paths.h"
#include "model/device/devices.h"
#include "model/summary.h"
#include "util/files.h"

#include <glob.h>
#include <grp.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

#define INDENT 8
#define SAMPLER_CAPABILITIES "cap_perfmon,cap_dac_read_search,cap_sys_ptrace=p"

void
gputop_doctor_heading(const char *title)
{
	static bool is_first = true;

	printf("%s%s\n", is_first ? "" : "\n", title);
	is_first = false;
}

void
gputop_doctor_line(enum gputop_doctor_result result, const char *format, ...)
{
	static const char *const marks[] = { "ok", "no", "note" };
	char text[4096];

	GPUTOP_FORMAT_ARGUMENTS(text, format);
	printf("  %-*s", INDENT - 2, marks[result]);
	gputop_print_wrapped(text, INDENT, INDENT);
	fflush(stdout);
}

static void
describe_context(const char *label, const struct gputop_session *session)
{
	const struct gputop_context *context = session->contexts[0];
	struct gputop_stream_summary summary;

	gputop_summarize_stream_run(context->streams[0], &summary);
	gputop_doctor_line(
		summary.frames ? GPUTOP_CHECK_OK : GPUTOP_CHECK_FAILED, "%s: %s on %s, %s", label,
		summary.frames ? "frames are seen" : "no frame was seen",
		gputop_context_info(context, GPUTOP_INFO_RENDERER, "an unknown renderer"),
		gputop_context_info(context, GPUTOP_INFO_VERSION, "version unknown"));
	gputop_stream_summary_free(&summary);
}

/* One driver nearly always serves every API, so its extensions are listed once. */
static void
describe_extensions(const struct gputop_session *session)
{
	const struct gputop_context *context = session->contexts[0];
	struct gputop_stream_summary summary;

	gputop_summarize_stream_run(context->streams[0], &summary);
	if (!summary.metrics[GPUTOP_METRIC_GPU].count)
		gputop_doctor_line(GPUTOP_CHECK_FAILED, "GPU time: no timer query gave a result");
	else if (gputop_context_is_software(context))
		gputop_doctor_line(
			GPUTOP_CHECK_NOTE,
			"GPU time: this is a software renderer, whose timers are not frame "
			"times. Install your GPU's driver for real ones.");
	else
		gputop_doctor_line(GPUTOP_CHECK_OK, "GPU time: timer queries work");
	gputop_stream_summary_free(&summary);

	for (uint32_t first = 0, i = 1; first < context->set_count; i++) {
		if (i < context->set_count &&
		    !strcmp(context->sets[i].source, context->sets[first].source))
			continue;
		gputop_doctor_line(GPUTOP_CHECK_OK, "%s: %u counter set%s",
				   context->sets[first].source, i - first,
				   i - first == 1 ? "" : "s");
		first = i;
	}
	for (size_t i = 0; i < session->notice_count; i++)
		gputop_doctor_line(GPUTOP_CHECK_NOTE, "%s", session->notices[i].text);
}

void
gputop_doctor_gl(void)
{
	struct gputop_session *first = NULL;

	gputop_doctor_heading("OpenGL");
	for (const struct gputop_driver_query_api *api = gputop_driver_query_apis; api->name;
	     api++) {
		struct gputop_error error;
		struct gputop_session *session = gputop_driver_query_own(api->name, &error);

		if (session)
			describe_context(api->label, session);
		else
			gputop_doctor_line(GPUTOP_CHECK_FAILED, "%s: %s. It needs %s.", api->label,
					   error.message, api->needs);
		if (first)
			gputop_session_free(session);
		else
			first = session;
	}
	if (first)
		describe_extensions(first);
	gputop_session_free(first);
}

static void
describe_device(const struct gputop_device *device)
{
	gputop_doctor_line(GPUTOP_CHECK_OK, "GPU %u: %s (%s)", device->number,
			   gputop_device_name(device), gputop_device_state_names[device->state]);
	for (uint32_t i = 0; i < GPUTOP_MAIN_READINGS && i < device->reading_count; i++) {
		const struct gputop_device_reading *reading = &device->readings[i];

		if (*reading->problem)
			gputop_doctor_line(GPUTOP_CHECK_NOTE, "GPU %u has no %s reading: %s",
					   device->number, reading->counter.name, reading->problem);
	}
}

void
gputop_doctor_devices(void)
{
	struct gputop_session *session = gputop_session_new(&gputop_retain_live);
	const struct gputop_devices *devices = session->devices;
	struct gputop_error error;

	gputop_doctor_heading("Devices");
	if (gputop_device_survey(session, &error) < 0)
		gputop_doctor_line(GPUTOP_CHECK_FAILED, "%s", error.message);
	for (size_t i = 0; i < devices->sources.count; i++) {
		const struct gputop_property *source = &devices->sources.items[i];

		gputop_doctor_line(*source->value ? GPUTOP_CHECK_FAILED : GPUTOP_CHECK_OK, "%s: %s",
				   source->key, *source->value ? source->value : "works");
	}
	for (size_t i = 0; i < devices->count; i++)
		describe_device(devices->items[i]);
	gputop_session_free(session);
}

static void
check_perf_events(void)
{
	char *obstacle = gputop_cpu_perf_obstacle();

	gputop_doctor_line(obstacle ? GPUTOP_CHECK_FAILED : GPUTOP_CHECK_OK,
			   "perf events for --cpu: %s", obstacle ? obstacle : "allowed");
	free(obstacle);
}

static void
check_oa_sysctl(const char *name, const char *path)
{
	double value = gputop_read_number("%s", path);

	if (isnan(value))
		gputop_doctor_line(GPUTOP_CHECK_NOTE, "%s: absent, as its driver is not loaded",
				   name);
	else if (value == 0 || geteuid() == 0)
		gputop_doctor_line(GPUTOP_CHECK_OK, "%s is %g: %s can use Intel's OA counters",
				   name, value, value == 0 ? "every user" : "only root");
	else
		gputop_doctor_line(
			GPUTOP_CHECK_FAILED,
			"%s is %g, which hides Intel's OA counters. Fix: sudo sysctl %s=0", name,
			value, name);
}

static void
check_render_nodes(void)
{
	glob_t nodes = { 0 };

	glob("/dev/dri/renderD*", 0, NULL, &nodes);
	for (size_t i = 0; i < nodes.gl_pathc; i++) {
		if (access(nodes.gl_pathv[i], R_OK | W_OK) < 0)
			gputop_doctor_line(GPUTOP_CHECK_FAILED,
					   "%s: you cannot open it. Fix: sudo adduser $USER render",
					   nodes.gl_pathv[i]);
	}
	globfree(&nodes);
}

static void
check_capabilities(void)
{
	char *sampler = gputop_installed_path(GPUTOP_BIN_TO_LIBEXEC, "gputop-sampler");
	const struct group *group = getgrnam("gputop");

	if (geteuid() == 0)
		gputop_doctor_line(GPUTOP_CHECK_OK, "capabilities: root needs none");
	else if (getxattr(sampler, "security.capability", NULL, 0) <= 0)
		gputop_doctor_line(
			GPUTOP_CHECK_NOTE,
			"capabilities: the sampler has none, so other users' processes and "
			"Intel's engine counters are hidden. Fix: join a group named gputop, "
			"then sudo setcap " SAMPLER_CAPABILITIES " %s",
			sampler);
	else if (!group || !group_member(group->gr_gid))
		gputop_doctor_line(
			GPUTOP_CHECK_FAILED,
			"capabilities: the sampler keeps them only for the gputop group. Fix: "
			"sudo adduser $USER gputop, and log in again");
	else
		gputop_doctor_line(GPUTOP_CHECK_OK, "capabilities: the sampler has them");
	free(sampler);
}

void
gputop_doctor_permissions(void)
{
	gputop_doctor_heading("Permissions");
	check_perf_events();
	check_oa_sysctl("dev.i915.perf_stream_paranoid", "/proc/sys/dev/i915/perf_stream_paranoid");
	check_oa_sysctl("dev.xe.observation_paranoid", "/proc/sys/dev/xe/observation_paranoid");
	check_render_nodes();
	check_capabilities();
}
