/* For a build without ncurses. */
#include "launcher/terminal/display.h"
#include "launcher/terminal/terminal.h"

const char *
gputop_terminal_obstacle(void)
{
	return "this gputop was built without ncursesw";
}

int
gputop_display_open(__attribute__((unused)) uv_loop_t *loop,
		    __attribute__((unused)) struct gputop_session *session,
		    __attribute__((unused)) void (*quit)(const char *why),
		    struct gputop_error *error)
{
	return gputop_fail(error, -ENOTSUP, "%s", gputop_terminal_obstacle());
}

void
gputop_display_draw(void)
{
}

void
gputop_display_close(void)
{
}
