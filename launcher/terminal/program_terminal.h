/*
 * A pseudo-terminal for the program's output, so that it buffers and formats as it would without
 * us. A thread empties it, so the program never waits, even while our own terminal does.
 */
#pragma once

#include "launcher/live/live.h"
#include "tui/kit/lines.h"

#include <pthread.h>

/* If more than this comes between two collections, the older half goes. */
#define GPUTOP_PENDING_OUTPUT_BYTES (256U << 10)

/* A stretch of output, and when each piece of it came. The last piece takes any overflow. */
struct gputop_pending_output {
	char bytes[GPUTOP_PENDING_OUTPUT_BYTES];
	size_t size;
	struct {
		size_t end;
		int64_t time_ns;
	} pieces[256];
	size_t piece_count;
	bool follows_gap;
};

/* A zeroed struct is closed. */
struct gputop_program_terminal {
	bool is_open, started;
	int master;
	int stop_event;
	pthread_t thread;
	struct gputop_line_reader reader;
	int64_t heard_ns;

	pthread_mutex_t lock; /* over `filling`, and the buffer that it names */
	struct gputop_pending_output buffers[2];
	unsigned filling;
};

/* Sets those of the program's streams that would have been our terminal. */
int gputop_program_terminal_open(struct gputop_program_terminal *terminal, struct gputop_live *live,
				 struct gputop_error *error);

/* Once the program has been forked. */
int gputop_program_terminal_start(struct gputop_program_terminal *terminal,
				  struct gputop_live *live, struct gputop_error *error);

/* Adds the new lines to the session. */
void gputop_program_terminal_collect(struct gputop_program_terminal *terminal,
				     struct gputop_session *session);

/* Collects the last of them too. Does nothing if it is not open. */
void gputop_program_terminal_close(struct gputop_program_terminal *terminal,
				   struct gputop_live *live);
