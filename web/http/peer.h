/* Finds the user at the other end of a TCP connection within this machine. */
#pragma once

#include <sys/types.h>

/* Returns 0, or a negative errno if no process here holds the other end open. */
int gputop_peer_user(int connection, uid_t *user);
