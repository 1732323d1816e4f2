/* The service behind -o. */
#include "capture/writer.h"
#include "launcher/files/files.h"

#include <errno.h>

/*
 * A program that cannot find a library or a display is gone within this time. An existing file
 * stays until then, unless a frame comes first.
 */
#define PROBATION_NS (700 * GPUTOP_NS_PER_MS)

struct recorder {
	struct gputop_writer *writer;
	int64_t begin_ns;
	bool started;
	bool failure_shown;
};

static int
open_recorder(void *state, struct gputop_live *live, struct gputop_error *error)
{
	struct recorder *recorder = state;

	if (!gputop_common.output)
		return 0;
	return gputop_writer_open(live->session, gputop_common.output, &recorder->writer, error);
}

static void
start(struct recorder *recorder)
{
	gputop_writer_start(recorder->writer);
	recorder->started = true;
}

static int
begin(void *state, struct gputop_live *live, __attribute__((unused)) struct gputop_error *error)
{
	struct recorder *recorder = state;

	recorder->begin_ns = gputop_now_ns();
	if (recorder->writer && !(live->program && gputop_writer_replaces(recorder->writer)))
		start(recorder);
	return 0;
}

static bool
has_frames(const struct gputop_session *session)
{
	for (size_t i = 0; i < session->context_count; i++) {
		if (session->contexts[i]->streams[0]->frames.count)
			return true;
	}
	return false;
}

static void
tick(void *state, struct gputop_live *live)
{
	struct recorder *recorder = state;
	struct gputop_error error;

	if (!recorder->writer || !live->begun)
		return;
	if (!recorder->started &&
	    (has_frames(live->session) || gputop_now_ns() - recorder->begin_ns > PROBATION_NS))
		start(recorder);
	if (!recorder->failure_shown && gputop_writer_check(recorder->writer, &error) < 0) {
		gputop_session_notice(live->session, GPUTOP_TOPIC_RUN,
				      GPUTOP_RECORDING_STOPPED "%s.", error.message);
		recorder->failure_shown = true;
	}
}

static int
close_recorder(void *state, struct gputop_live *live, struct gputop_error *error)
{
	struct recorder *recorder = state;
	struct gputop_error failure;

	if (!recorder->writer)
		return 0;
	if (live->begun && !recorder->started) {
		if (!live->program_failed || has_frames(live->session))
			start(recorder);
		else
			gputop_log("the program failed at once, so %s is left as it was",
				   gputop_common.output);
	}

	int result = gputop_writer_close(recorder->writer, &failure);
	if (result < 0)
		return gputop_fail(error, result, "%s%s", failure.message,
				   result == -ENOENT ? ""
						     : ". What was written until then is kept");
	return 0;
}

const struct gputop_service gputop_recorder_service = {
	.state_bytes = sizeof(struct recorder),
	.open = open_recorder,
	.begin = begin,
	.tick = tick,
	.close = close_recorder,
};
