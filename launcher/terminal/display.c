#include "launcher/terminal/display.h"

#include "launcher/terminal/terminal.h"
#include "tui/kit/keys.h"
#include "tui/kit/screen.h"
#include "tui/viewer.h"

#include <fcntl.h>
#include <termios.h>
#include <unistd.h>

static const int signal_numbers[] = { SIGWINCH, SIGTSTP, SIGCONT };

const char *
gputop_terminal_obstacle(void)
{
	return gputop_screen_obstacle();
}

static void on_input(uv_poll_t *handle, int status, int events);

/* In the background, what is typed is not ours: so input is watched only while we can draw. */
void
gputop_display_draw(struct gputop_display *display)
{
	struct gputop_area screen;

	if (!display->viewer || !gputop_screen_begin(&screen))
		return;
	gputop_viewer_draw(display->viewer, screen);
	gputop_screen_show();
	if (!uv_is_active((uv_handle_t *)&display->input))
		uv_poll_start(&display->input, UV_READABLE, on_input);
}

static void
on_input(uv_poll_t *handle, int status, __attribute__((unused)) int events)
{
	struct gputop_display *display = handle->data;
	struct termios modes;
	int key = gputop_screen_key();

	if (key == GPUTOP_KEY_NONE) {
		uv_poll_stop(handle);
		if (status < 0 || tcgetattr(STDIN_FILENO, &modes) != 0) {
			display->quit(display->data, "the terminal hung up");
			return;
		}
	}
	for (; key != GPUTOP_KEY_NONE; key = gputop_screen_key()) {
		if (!gputop_viewer_key(display->viewer, key)) {
			display->quit(display->data, "stopped by the user");
			return;
		}
	}
	gputop_display_draw(display);
}

static void
on_signal(uv_signal_t *handle, int number)
{
	struct gputop_display *display = handle->data;

	if (number == SIGTSTP) {
		gputop_screen_suspend();
		uv_signal_stop(handle);
		raise(SIGTSTP);
		uv_signal_start(handle, on_signal, SIGTSTP);
	}
	gputop_screen_invalidate();
	gputop_display_draw(display);
}

static void
close_handles(struct gputop_display *display)
{
	for (size_t i = 0; i < GPUTOP_COUNT(display->signals); i++)
		uv_close((uv_handle_t *)&display->signals[i], NULL);
	uv_close((uv_handle_t *)&display->input, NULL);
}

int
gputop_display_open(struct gputop_display *display, uv_loop_t *loop, struct gputop_session *session,
		    struct gputop_error *error)
{
	int flags = fcntl(STDIN_FILENO, F_GETFL);
	int result = uv_poll_init(loop, &display->input, STDIN_FILENO);

	if (result < 0)
		return gputop_fail(error, result, "cannot watch the terminal: %s",
				   uv_strerror(result));
	/* uv_poll_init() is documented to make it non-blocking, which the shell would share. */
	fcntl(STDIN_FILENO, F_SETFL, flags);
	display->input.data = display;
	for (size_t i = 0; i < GPUTOP_COUNT(display->signals); i++) {
		uv_signal_init(loop, &display->signals[i]);
		display->signals[i].data = display;
		uv_signal_start(&display->signals[i], on_signal, signal_numbers[i]);
	}
	result = gputop_screen_open(error);
	if (result < 0) {
		close_handles(display);
		return result;
	}
	display->viewer = gputop_viewer_new(session);
	gputop_display_draw(display);
	return 0;
}

void
gputop_display_close(struct gputop_display *display)
{
	if (!display->viewer)
		return;
	gputop_viewer_free(display->viewer);
	display->viewer = NULL;
	gputop_screen_close();
	close_handles(display);
}
