/*
 * A pseudo-terminal for the program's output, so that it buffers and formats as it would without
 * us. A thread empties it, so the program never waits, even while our own terminal does.
 */
#pragma once

#include "launcher/live/live.h"

/* Sets those of the program's streams that would have been our terminal. */
int gputop_program_terminal_open(struct gputop_live *live, struct gputop_error *error);

/* Once the program has been forked. */
int gputop_program_terminal_start(struct gputop_live *live, struct gputop_error *error);

/* Adds the new lines to the session. */
void gputop_program_terminal_collect(struct gputop_session *session);

/* Collects the last of them too. Does nothing if it is not open. */
void gputop_program_terminal_close(struct gputop_live *live);
