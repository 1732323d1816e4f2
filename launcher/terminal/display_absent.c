/* For a build without ncurses. */
#include "launcher/terminal/display.h"
#include "launcher/terminal/terminal.h"

const char *
gputop_terminal_obstacle(void)
{
	return "this gputop was built without ncursesw";
}

int
gputop_display_open(__attribute__((unused)) struct gputop_display *display,
		    __attribute__((unused)) uv_loop_t *loop,
		    __attribute__((unused)) struct gputop_session *session,
		    struct gputop_error *error)
{
	return gputop_fail(error, -ENOTSUP, "%s", gputop_terminal_obstacle());
}

void
gputop_display_draw(__attribute__((unused)) struct gputop_display *display)
{
}

void
gputop_display_close(__attribute__((unused)) struct gputop_display *display)
{
}
