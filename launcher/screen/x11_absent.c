/* For a build without xcb-present. */
#include "launcher/screen/x11.h"

#include <stddef.h>

struct gputop_x11_watch *
gputop_x11_watch_open(const char *display, uint32_t window)
{
	(void)display, (void)window;
	return NULL;
}

bool
gputop_x11_watch_next(struct gputop_x11_watch *watch, struct gputop_x11_completion *completion)
{
	(void)watch, (void)completion;
	return false;
}

const char *
gputop_x11_watch_problem(const struct gputop_x11_watch *watch)
{
	(void)watch;
	return "This gputop was built without xcb-present.";
}

void
gputop_x11_watch_close(struct gputop_x11_watch *watch)
{
	(void)watch;
}
