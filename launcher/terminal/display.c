#include "launcher/terminal/display.h"

#include "launcher/terminal/terminal.h"
#include "tui/kit/keys.h"
#include "tui/kit/screen.h"
#include "tui/viewer.h"

#include <fcntl.h>
#include <termios.h>
#include <unistd.h>

static const int signal_numbers[] = { SIGWINCH, SIGTSTP, SIGCONT };

static struct gputop_viewer *viewer; /* NULL while closed */
static void (*quit_callback)(const char *why);
static uv_signal_t signals[GPUTOP_COUNT(signal_numbers)];
static uv_poll_t input;

const char *
gputop_terminal_obstacle(void)
{
	return gputop_screen_obstacle();
}

static void on_input(uv_poll_t *handle, int status, int events);

/* In the background, what is typed is not ours: so input is watched only while we can draw. */
void
gputop_display_draw(void)
{
	struct gputop_area screen;

	if (!viewer || !gputop_screen_begin(&screen))
		return;
	gputop_viewer_draw(viewer, screen);
	gputop_screen_show();
	if (!uv_is_active((uv_handle_t *)&input))
		uv_poll_start(&input, UV_READABLE, on_input);
}

static void
on_input(uv_poll_t *handle, int status, __attribute__((unused)) int events)
{
	struct termios modes;
	int key = gputop_screen_key();

	if (key == GPUTOP_KEY_NONE) {
		uv_poll_stop(handle);
		if (status < 0 || tcgetattr(STDIN_FILENO, &modes) != 0) {
			quit_callback("the terminal hung up");
			return;
		}
	}
	for (; key != GPUTOP_KEY_NONE; key = gputop_screen_key()) {
		if (!gputop_viewer_key(viewer, key)) {
			quit_callback("stopped by the user");
			return;
		}
	}
	gputop_display_draw();
}

static void
on_signal(uv_signal_t *handle, int number)
{
	if (number == SIGTSTP) {
		gputop_screen_suspend();
		uv_signal_stop(handle);
		raise(SIGTSTP);
		uv_signal_start(handle, on_signal, SIGTSTP);
	}
	gputop_screen_invalidate();
	gputop_display_draw();
}

static void
close_handles(void)
{
	for (size_t i = 0; i < GPUTOP_COUNT(signals); i++)
		uv_close((uv_handle_t *)&signals[i], NULL);
	uv_close((uv_handle_t *)&input, NULL);
}

int
gputop_display_open(uv_loop_t *loop, struct gputop_session *session, void (*quit)(const char *why),
		    struct gputop_error *error)
{
	int flags = fcntl(STDIN_FILENO, F_GETFL);
	int result = uv_poll_init(loop, &input, STDIN_FILENO);

	if (result < 0)
		return gputop_fail(error, result, "cannot watch the terminal: %s",
				   uv_strerror(result));
	/* libuv made it non-blocking, which the shell and our own output would share. */
	fcntl(STDIN_FILENO, F_SETFL, flags);
	for (size_t i = 0; i < GPUTOP_COUNT(signals); i++) {
		uv_signal_init(loop, &signals[i]);
		uv_signal_start(&signals[i], on_signal, signal_numbers[i]);
	}
	result = gputop_screen_open(error);
	if (result < 0) {
		close_handles();
		return result;
	}
	quit_callback = quit;
	viewer = gputop_viewer_new(session);
	gputop_display_draw();
	return 0;
}

void
gputop_display_close(void)
{
	if (!viewer)
		return;
	gputop_viewer_free(viewer);
	viewer = NULL;
	gputop_screen_close();
	close_handles();
}
