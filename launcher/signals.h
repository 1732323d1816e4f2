/* Signals during a live run: those meant for the program go on to it. */
#pragma once

#include <sys/types.h>
#include <uv.h>

/* Starts catching. Each signal that concerns the run, SIGCHLD included, wakes `wake`. */
void gputop_signals_catch(uv_async_t *wake);

/* Forwards signals to this process from now on; with 0, they ask the run to stop instead. */
void gputop_signals_forward_to(pid_t pid);

/* Returns the signal that asked the run to stop, or 0. */
int gputop_signals_stop_request(void);

/* Stops waking the loop. Signals stay caught, so that they cannot cut a capture short. */
void gputop_signals_detach(void);

/* Gives every signal the disposition that gputop inherited. It is safe after fork(). */
void gputop_signals_restore_for_child(void);

/* Gives back the signals that were caught. */
void gputop_signals_release(void);
