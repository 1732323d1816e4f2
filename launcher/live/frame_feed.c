#include "launcher/live/feeds.h"
#include "launcher/live/process_load.h"
#include "launcher/screen/feedback.h"
#include "launcher/screen/overlay.h"
#include "model/frames/decoder.h"
#include "model/frames/experiment.h"
#include "util/memory.h"

#include <stdlib.h>

/* How long a program at its frame limit gets to deliver the last GPU results. */
#define LAST_RESULTS_NS (500 * GPUTOP_NS_PER_MS)

struct frame_feed {
	struct gputop_live *live;
	struct gputop_frame_decoder decoder;
	struct gputop_controls sent;
	struct gputop_channel *channel;
	struct gputop_feedback feedback;
	struct gputop_overlay_feed overlay;
	struct gputop_process_load load;
	int64_t loaded_ns; /* the end of the last frame when the load was read */
	int32_t wanted_experiments;
	int64_t experiments_began_ns;
	int64_t limit_reached_ns;
};

static void *
open_feed(struct gputop_live *live, struct gputop_channel *channel, pid_t pid)
{
	struct frame_feed *feed = gputop_alloc(1, sizeof(*feed));
	struct gputop_session *session = live->session;
	int64_t created_ns = channel->header->created_ns;

	if (created_ns < 0 || created_ns > gputop_now_ns())
		created_ns = gputop_now_ns();
	feed->live = live;
	feed->channel = channel;
	feed->decoder.assembler.context =
		gputop_session_add_context(session, pid, channel->header->id, created_ns);
	feed->feedback.context = feed->decoder.assembler.context;
	feed->sent = feed->decoder.assembler.context->controls;
	feed->decoder.assembler.window = (struct gputop_frame_window){
		.range = { live->program ? INT64_MIN : session->start_ns, live->deadline_ns },
		.last_frame = live->frame_limit ? live->frame_limit : INT64_MAX,
		.joined_late =
			!live->program && (live->keeps_backlog || created_ns < session->start_ns),
	};
	return feed;
}

static void
read_record(const struct gputop_record *record, void *state)
{
	struct frame_feed *feed = state;

	if (!gputop_feedback_read(&feed->feedback, record))
		gputop_frame_decoder_read(record, &feed->decoder);
}

static void
send_controls(struct frame_feed *feed, struct gputop_controls wanted)
{
	if (wanted.counter_set != feed->sent.counter_set)
		atomic_store(&feed->channel->header->counter_set, wanted.counter_set);
	if (wanted.experiments != feed->sent.experiments)
		atomic_store(&feed->channel->header->experiments, wanted.experiments);
	if (wanted.draw_requests != feed->sent.draw_requests)
		atomic_fetch_add(&feed->channel->header->draw_requests, 1);
	feed->sent = wanted;
}

static void
check_frame_limit(struct frame_feed *feed)
{
	const struct gputop_assembler *assembler = &feed->decoder.assembler;

	if ((int64_t)assembler->last_frame < assembler->window.last_frame)
		return;
	feed->live->passed_frame_limit |=
		(int64_t)assembler->last_frame > assembler->window.last_frame;
	if (!feed->limit_reached_ns)
		feed->limit_reached_ns = gputop_now_ns();
	if (gputop_assembler_is_complete(assembler) ||
	    gputop_now_ns() - feed->limit_reached_ns > LAST_RESULTS_NS)
		gputop_live_stop(feed->live, "stopped at the frame limit");
}

/* Puts a reading on the frame that has just arrived, if one is due. */
static void
read_load(struct frame_feed *feed)
{
	const struct gputop_context *context = feed->decoder.assembler.context;

	/* A first reading only starts the count, and would slow a viewer that is behind already. */
	if (!feed->loaded_ns && atomic_load(&feed->channel->header->closed))
		return;
	for (size_t i = 0; i < context->stream_count; i++) {
		const struct gputop_series *frames = &context->streams[i]->frames;

		if (frames->fresh == frames->count)
			continue;

		struct gputop_frame *frame = gputop_series_at(frames, frames->count - 1);
		if (frame->end_ns > feed->loaded_ns) {
			feed->loaded_ns = frame->end_ns;
			gputop_process_load_read(&feed->load, context->pid, frame);
		}
	}
}

/* Leaves out, every other turn, the experiments that alternate. */
static struct gputop_controls
controls_for_this_turn(struct frame_feed *feed)
{
	struct gputop_controls controls = feed->decoder.assembler.context->controls;
	int64_t now_ns = gputop_now_ns();

	if (controls.experiments != feed->wanted_experiments)
		feed->experiments_began_ns = now_ns;
	feed->wanted_experiments = controls.experiments;
	if (controls.experiments <= 0 ||
	    (now_ns - feed->experiments_began_ns) / GPUTOP_EXPERIMENT_TURN_NS % 2 == 0)
		return controls;
	for (int i = 0; i < GPUTOP_EXPERIMENT_COUNT; i++) {
		if (gputop_experiments[i].alternates)
			controls.experiments &= ~(int32_t)gputop_experiments[i].bit;
	}
	return controls;
}

static void
on_drained(void *state, struct gputop_channel *channel, int64_t lost_bytes)
{
	struct frame_feed *feed = state;
	struct gputop_assembler *assembler = &feed->decoder.assembler;

	/* Lost frames show as gaps in their numbers. */
	(void)lost_bytes;
	assembler->window.range.end_ns = feed->live->deadline_ns;
	if (feed->live->duration_ns)
		atomic_store(&channel->header->deadline_ns, feed->live->deadline_ns);
	send_controls(feed, controls_for_this_turn(feed));
	feed->live->session->read_ns = feed->live->drained_ns;
	read_load(feed);
	gputop_feedback_poll(&feed->feedback);
	gputop_overlay_update(&feed->overlay, feed->live, assembler->context, channel);
	check_frame_limit(feed);
}

static void
explain_held_frames(const struct frame_feed *feed)
{
	uint32_t count = atomic_load(&feed->channel->header->held_frames);

	if (count > 0)
		gputop_session_notice(
			feed->live->session, GPUTOP_TOPIC_RUN,
			"The run ended in pid %d's first seconds without a swap, so %u frames are "
			"lost. gputop holds those back, as loading looks the same. To keep them, "
			"give --frame finish, readpixels or flush.",
			feed->decoder.assembler.context->pid, count);
}

static void
close_feed(void *state)
{
	struct frame_feed *feed = state;

	explain_held_frames(feed);
	/* A program that outlives its viewer must not be left with a 1x1 scissor. */
	send_controls(feed, (struct gputop_controls){ GPUTOP_CONTROL_UNSET, GPUTOP_CONTROL_UNSET,
						      feed->sent.draw_requests });
	gputop_overlay_close(&feed->overlay, feed->channel);
	gputop_feedback_close(&feed->feedback);
	gputop_frame_decoder_finish(&feed->decoder);
	gputop_process_load_free(&feed->load);
	free(feed);
}

const struct gputop_decoder gputop_frame_feed_decoder = {
	.kind = GPUTOP_CHANNEL_FRAMES,
	.open = open_feed,
	.record = read_record,
	.drained = on_drained,
	.close = close_feed,
};
