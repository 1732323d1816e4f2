/* What a thread can be found doing, when the viewer looks at it from outside. */
#pragma once

/* Captures store these: values go only at the end. */
enum gputop_wait_kind {
	GPUTOP_WAIT_RUNNING, /* not waiting at all */
	GPUTOP_WAIT_STARVED, /* ready to run, while others had the cores */
	GPUTOP_WAIT_SLEEP,   /* this and the rest are blocked */
	GPUTOP_WAIT_IO,      /* a file, pipe, socket or child, or a page from disk */
	GPUTOP_WAIT_LOCK,    /* another thread: a mutex, condition or join */
	GPUTOP_WAIT_EVENTS,  /* poll() and the like, outside the driver */
	GPUTOP_WAIT_DRIVER,  /* any wait inside the GL or Vulkan driver, so usually for the GPU */
	GPUTOP_WAIT_DISPLAY, /* an answer from the X server or the compositor */
	GPUTOP_WAIT_OTHER,   /* stopped by a signal or debugger, or in a call of no known kind */
	GPUTOP_WAIT_KIND_COUNT,
};
