#include "wrapper/core/frame_writer.h"

#include "wrapper/core/program.h"
#include "wrapper/core/server.h"
#include "wrapper/core/settings.h"

#include <errno.h>
#include <string.h>

#define CHECK_IN_NS GPUTOP_NS_PER_S
/* A server that we have started needs a moment before it listens. */
#define EAGER_CHECK_IN_NS (50 * GPUTOP_NS_PER_MS)
#define EAGER_FOR_NS (3 * GPUTOP_NS_PER_S)

bool
gputop_frame_writer_open(struct gputop_frame_writer *writer, const char *api, uint32_t number)
{
	static atomic_flag has_explained = ATOMIC_FLAG_INIT;
	int error = gputop_output_open(&writer->output, number);
	char name[GPUTOP_MAX_NAME_BYTES];

	if (error < 0) {
		if (!atomic_flag_test_and_set(&has_explained))
			gputop_log("cannot set up shared memory, so a context is not profiled: %s",
				   strerror(-error));
		return false;
	}
	writer->record.header =
		(struct gputop_record){ GPUTOP_RECORD_FRAME, sizeof(writer->record), 0 };
	writer->created_ns = gputop_now_ns();
	gputop_program_name(name, sizeof(name));
	gputop_output_info(&writer->output, GPUTOP_INFO_COMMAND, name);
	gputop_output_info(&writer->output, GPUTOP_INFO_API, api);
	gputop_frame_writer_check_in(writer, writer->created_ns);
	return true;
}

static void
offer(struct gputop_frame_writer *writer, int64_t now_ns)
{
	int error = gputop_output_offer(&writer->output, gputop_settings()->socket);

	writer->is_turned_away = error == -EAGAIN || error == -ETOOMANYREFS;
	if (!gputop_settings()->remote)
		return;
	gputop_server_start_once(error == -ENOENT || error == -ECONNREFUSED);
	if (error < 0 && now_ns - writer->created_ns < EAGER_FOR_NS)
		writer->next_check_in_ns = now_ns + EAGER_CHECK_IN_NS;
}

void
gputop_frame_writer_check_in(struct gputop_frame_writer *writer, int64_t now_ns)
{
	int saved_errno = errno;

	writer->next_check_in_ns = now_ns + CHECK_IN_NS;
	if (writer->output.inherited || !gputop_channel_is_watched(&writer->output.channel))
		offer(writer, now_ns);
	errno = saved_errno;
}

bool
gputop_frame_writer_hand_over(struct gputop_frame_writer *writer)
{
	static atomic_flag has_explained = ATOMIC_FLAG_INIT;

	if (!writer->is_turned_away || writer->output.inherited)
		return true;
	writer->is_turned_away = false;
	gputop_frame_writer_check_in(writer, gputop_now_ns());
	if (writer->is_turned_away && !atomic_flag_test_and_set(&has_explained))
		gputop_log(
			"the viewer is too far behind to take more contexts, so some are missing");
	return !writer->is_turned_away;
}

void
gputop_frame_writer_set_thread(struct gputop_frame_writer *writer)
{
	if (writer->record.header.value == gputop_thread_id())
		return;
	writer->record.header.value = gputop_thread_id();
	writer->cpu_clock = (struct gputop_cpu_clock){ 0 };
}

void
gputop_frame_writer_after_fork(struct gputop_frame_writer *writer)
{
	gputop_thread_id_forget();
	writer->output.inherited = true;
	writer->output.held_bytes = 0;
	writer->record.frame = 0;
	writer->next_check_in_ns = 0;
}
