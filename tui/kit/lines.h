/* Turns what a program sends to a terminal into plain lines. A zeroed struct is at the start. */
#pragma once

#include "model/session.h"

/* A longer line is split. */
#define GPUTOP_MAX_LINE_BYTES 1000

struct gputop_line_reader {
	char line[GPUTOP_MAX_LINE_BYTES];
	size_t length;
	int state;
	bool returned; /* after a carriage return: more text replaces the line */
};

/* Adds each finished line to the session's output, without escape sequences, and with spaces for
 * tabs. */
void gputop_lines_feed(struct gputop_line_reader *reader, struct gputop_session *session,
		       const char *bytes, size_t size);

/* Adds the unfinished line, if there is one. */
void gputop_lines_flush(struct gputop_line_reader *reader, struct gputop_session *session);
