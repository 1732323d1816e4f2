#include "launcher/screen/overlay.h"

#include "launcher/live/request.h"
#include "tui/overlay/picture.h"
#include "util/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define REDRAW_NS (250 * GPUTOP_NS_PER_MS)
/* What its figures and its verdict cover. */
#define RECENT_NS (2 * GPUTOP_NS_PER_S)

static struct settings {
	bool is_on;
	uint32_t corner;
} requested;

static int
parse_corner(const char *text, void *target, struct gputop_error *error)
{
	static const char *const corners[] = {
		[0] = "top-left",
		[GPUTOP_OVERLAY_RIGHT] = "top-right",
		[GPUTOP_OVERLAY_BOTTOM] = "bottom-left",
		[GPUTOP_OVERLAY_BOTTOM | GPUTOP_OVERLAY_RIGHT] = "bottom-right",
	};

	for (uint32_t i = 0; i < GPUTOP_COUNT(corners); i++) {
		if (!text || !strcmp(text, corners[i])) {
			*(struct settings *)target = (struct settings){ true, i };
			return 0;
		}
	}
	return gputop_fail(error, -EINVAL, "top-left, top-right, bottom-left or bottom-right");
}

const struct gputop_option_group gputop_overlay_options = {
	"Overlay",
	(const struct gputop_option[]){
		{ "overlay", 0, "[=CORNER]", "show the figures in the program's own window",
		  parse_corner, &requested },
		{ NULL },
	},
};

static int
set_environment(struct gputop_environment *environment, struct gputop_error *error)
{
	(void)error;
	if (requested.is_on)
		gputop_environment_set(environment, GPUTOP_ENV_OVERLAY, "1");
	return 0;
}

static int
open_overlay(void *state, struct gputop_live *live, struct gputop_error *error)
{
	(void)live, (void)error;
	*(struct settings *)state = requested;
	return 0;
}

static int
take_request(void *state, struct gputop_live *live, const struct gputop_run_request *request,
	     struct gputop_error *reply)
{
	struct settings *settings = state;

	(void)live, (void)reply;
	if (strcmp(request->verb, "overlay") != 0)
		return 0;
	settings->is_on = strcmp(request->text, "toggle") == 0 ? !settings->is_on
							       : strcmp(request->text, "on") == 0;
	return 1;
}

const struct gputop_service gputop_overlay_service = {
	.state_bytes = sizeof(struct settings),
	.environment = set_environment,
	.open = open_overlay,
	.request = take_request,
};

static int
run(const struct gputop_words *operands, struct gputop_error *error)
{
	const char *word = operands->count == 1 ? operands->items[0] : "";

	if (strcmp(word, "on") != 0 && strcmp(word, "off") != 0 && strcmp(word, "toggle") != 0)
		return gputop_fail(error, -EINVAL, "overlay needs one word: on, off or toggle");

	int result = gputop_request_send("overlay", word, error);
	if (result == 0)
		return gputop_fail(error, -ESRCH, "no gputop is running, so there is no overlay");
	return result < 0 ? result : 0;
}

const struct gputop_command gputop_overlay_command = {
	.name = "overlay",
	.usage = "on|off|toggle",
	.summary = "show or hide the running gputop's overlay",
	.groups = (const struct gputop_option_group *const[]){ NULL },
	.run = run,
};

/* The one that drew last. */
static const struct gputop_stream *
shown_stream(const struct gputop_context *context, int64_t *end_ns)
{
	const struct gputop_stream *shown = NULL;

	for (size_t i = 0; i < context->stream_count; i++) {
		const struct gputop_stream *stream = context->streams[i];
		const struct gputop_frame *last =
			stream->frames.count ? gputop_stream_frame(stream, stream->frames.count - 1)
					     : NULL;

		if (last && (!shown || last->end_ns > *end_ns)) {
			shown = stream;
			*end_ns = last->end_ns;
		}
	}
	return shown;
}

/* A frame's cause is known only once its results have arrived. */
static void
remember_hitch(struct gputop_overlay_feed *feed, const struct gputop_stream_summary *summary)
{
	const struct gputop_stream *stream = summary->stream;

	for (size_t i = 0; i < summary->hitch_count; i++) {
		const struct gputop_hitch *hitch = &summary->hitches[i];
		int64_t end_ns = hitch->begin_ns + hitch->duration_ns;

		if (hitch->loading || end_ns < feed->last_hitch_ns ||
		    gputop_stream_search(stream, end_ns) >= stream->frames.fresh)
			continue;
		free(feed->last_hitch);
		feed->last_hitch = gputop_overlay_describe_hitch(stream->context, hitch);
		feed->last_hitch_ns = end_ns;
	}
}

static void
hide(struct gputop_overlay_feed *feed, struct gputop_overlay *overlay)
{
	if (overlay && feed->drawn_ns)
		overlay->drawn_ns = feed->drawn_ns = 0;
}

void
gputop_overlay_update(struct gputop_overlay_feed *feed, const struct gputop_live *live,
		      const struct gputop_context *context, const struct gputop_channel *channel)
{
	const struct settings *settings = gputop_live_service_state(live, &gputop_overlay_service);
	struct gputop_overlay *overlay = gputop_channel_overlay(channel);
	int64_t now_ns = gputop_now_ns(), end_ns = 0;

	if (!overlay || !settings || !settings->is_on) {
		hide(feed, overlay);
		return;
	}

	const struct gputop_stream *stream = shown_stream(context, &end_ns);
	if (!stream || now_ns - feed->drawn_ns < REDRAW_NS)
		return;
	/* With no new frame, the old picture only has to stay alive. */
	if (end_ns > feed->drawn_ns - REDRAW_NS) {
		struct gputop_stream_summary summary;

		gputop_summarize_stream(
			stream, (struct gputop_range){ end_ns - RECENT_NS, end_ns + 1 }, &summary);
		remember_hitch(feed, &summary);
		overlay->version |= 1;
		gputop_overlay_draw(overlay, &summary, feed->last_hitch,
				    now_ns - feed->last_hitch_ns);
		overlay->corner = settings->corner;
		overlay->version++;
		gputop_stream_summary_free(&summary);
	}
	overlay->drawn_ns = feed->drawn_ns = now_ns;
}

void
gputop_overlay_close(struct gputop_overlay_feed *feed, const struct gputop_channel *channel)
{
	hide(feed, gputop_channel_overlay(channel));
	free(feed->last_hitch);
}
