/* Serves gputop's requests: asks every source, and passes on the answers that come in time. */
#pragma once

/*
 * Reads requests from standard input and writes records to standard output, until either closes.
 * `notice` is optional, and goes to the user. Returns the exit status.
 */
int gputop_rounds_serve(const char *sysroot, const char *notice);
