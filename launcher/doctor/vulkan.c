#include "launcher/doctor/vulkan.h"

#include "launcher/doctor/checks.h"
#include "launcher/doctor/driver_query.h"
#include "launcher/program/vulkan.h"
#include "model/summary.h"

static void
describe(const struct gputop_context *context)
{
	struct gputop_stream_summary summary;

	gputop_summarize_stream_run(context->streams[0], &summary);
	gputop_doctor_line(summary.frames ? GPUTOP_CHECK_OK : GPUTOP_CHECK_FAILED, "%s on %s, %s",
			   summary.frames ? "frames are seen" : "no frame was seen",
			   gputop_context_info(context, GPUTOP_INFO_RENDERER, "an unknown device"),
			   gputop_context_info(context, GPUTOP_INFO_VERSION, "version unknown"));
	if (!summary.metrics[GPUTOP_METRIC_GPU].count)
		gputop_doctor_line(GPUTOP_CHECK_FAILED, "GPU time: no timestamp gave a result");
	else if (!gputop_context_trusts_gpu_time(context))
		gputop_doctor_line(
			GPUTOP_CHECK_NOTE,
			"GPU time: this driver's timestamps are not frame times. Install "
			"your GPU's Vulkan driver for real ones.");
	else
		gputop_doctor_line(GPUTOP_CHECK_OK, "GPU time: timestamps work");
	gputop_stream_summary_free(&summary);
}

void
gputop_doctor_vulkan(void)
{
	const char *obstacle = gputop_vulkan_obstacle();
	struct gputop_error error;

	gputop_doctor_heading("Vulkan");
	if (obstacle) {
		gputop_doctor_line(GPUTOP_CHECK_FAILED, "%s", obstacle);
		return;
	}

	struct gputop_session *session = gputop_driver_query_own("vulkan", &error);
	if (session)
		describe(session->contexts[0]);
	else
		gputop_doctor_line(GPUTOP_CHECK_FAILED,
				   "%s. It needs libvulkan (Debian: libvulkan1) and a driver.",
				   error.message);
	gputop_session_free(session);
}
