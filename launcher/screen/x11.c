#include "launcher/screen/x11.h"

#include "util/clock.h"
#include "util/memory.h"
#include "util/thread.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <xcb/present.h>

/* An X server takes about 256 clients, and the program's must get in. */
#define MAX_CONNECTIONS 8

static atomic_int connection_count;

struct gputop_x11_watch {
	atomic_int owners; /* the viewer, and the thread while it connects */
	char *display;
	uint32_t window;
	xcb_connection_t *_Atomic connection;
	const char *_Atomic problem;
};

void
gputop_x11_watch_close(struct gputop_x11_watch *watch)
{
	if (!watch || --watch->owners)
		return;
	if (watch->connection) {
		xcb_disconnect(watch->connection);
		connection_count--;
	}
	free(watch->display);
	free(watch);
}

/* Returns the problem, or NULL. */
static const char *
select_events(xcb_connection_t *connection, uint32_t window)
{
	if (xcb_connection_has_error(connection))
		return "gputop cannot connect to the program's X server.";

	const xcb_query_extension_reply_t *present =
		xcb_get_extension_data(connection, &xcb_present_id);
	if (!present || !present->present)
		return "The X server lacks the Present extension.";

	xcb_generic_error_t *error = xcb_request_check(
		connection,
		xcb_present_select_input_checked(connection, xcb_generate_id(connection), window,
						 XCB_PRESENT_EVENT_MASK_COMPLETE_NOTIFY));
	const char *problem =
		error ? "The program does not draw to a window of its X server." : NULL;
	free(error);
	return problem;
}

/* A server that another client has grabbed does not answer, so this has a thread to itself. */
static void *
connect_to_server(void *data)
{
	struct gputop_x11_watch *watch = data;
	xcb_connection_t *connection = xcb_connect(watch->display, NULL);
	const char *problem = select_events(connection, watch->window);

	if (problem) {
		xcb_disconnect(connection);
		connection_count--;
	} else {
		watch->connection = connection;
	}
	watch->problem = problem ? problem
				 : "The X server reported none of the frames: the driver does not "
				   "use its Present extension.";
	gputop_x11_watch_close(watch);
	return NULL;
}

static bool
start_thread(struct gputop_x11_watch *watch)
{
	pthread_t thread;

	return gputop_thread_start(&thread, connect_to_server, watch) == 0 &&
	       pthread_detach(thread) == 0;
}

struct gputop_x11_watch *
gputop_x11_watch_open(const char *display, uint32_t window)
{
	struct gputop_x11_watch *watch = gputop_alloc(1, sizeof(*watch));

	watch->owners = 1;
	watch->display = gputop_strdup(display);
	watch->window = window;
	watch->problem = "The X server is on another machine, whose clock is not ours.";
	if (display[0] != ':')
		return watch;

	watch->owners++;
	watch->problem = "The X server has not answered.";
	if (++connection_count > MAX_CONNECTIONS || !start_thread(watch)) {
		watch->problem = "gputop follows only 8 X windows at a time.";
		watch->owners--;
		connection_count--;
	}
	return watch;
}

bool
gputop_x11_watch_next(struct gputop_x11_watch *watch, struct gputop_x11_completion *completion)
{
	xcb_connection_t *connection = watch->connection;

	for (xcb_present_complete_notify_event_t *event;
	     connection && (event = (void *)xcb_poll_for_event(connection)); free(event)) {
		if (event->response_type != XCB_GE_GENERIC ||
		    event->event_type != XCB_PRESENT_COMPLETE_NOTIFY ||
		    event->kind != XCB_PRESENT_COMPLETE_KIND_PIXMAP ||
		    event->ust > INT64_MAX / GPUTOP_NS_PER_US)
			continue;
		*completion = (struct gputop_x11_completion){
			event->serial,
			event->msc,
			event->mode == XCB_PRESENT_COMPLETE_MODE_SKIP
				? GPUTOP_UNKNOWN
				: (int64_t)event->ust * GPUTOP_NS_PER_US,
		};
		free(event);
		return true;
	}
	return false;
}

const char *
gputop_x11_watch_problem(const struct gputop_x11_watch *watch)
{
	return watch->problem;
}
