/* Signals during a live run: those meant for the program go on to it. */
#pragma once

#include <sys/types.h>
#include <uv.h>

/* Starts catching. Each signal that concerns the run, SIGCHLD included, wakes `wake`. */
void gputop_signals_catch(uv_async_t *wake);

/* Forwards signals to this process from now on; to none for 0. */
void gputop_signals_forward_to(pid_t pid);

/* Returns the last signal that asked for an end, or 0. The program has had it, if it was running.
 */
int gputop_signals_stop_request(void);

/* Stops waking the loop. Signals stay caught, so that they cannot cut a capture short. */
void gputop_signals_detach(void);

/* Gives every signal the disposition that gputop inherited. It is safe after fork(). */
void gputop_signals_restore_for_child(void);

/* Gives back the signals that were caught. */
void gputop_signals_release(void);
