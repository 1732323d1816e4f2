/* The web server that GPUTOP_MODE=remote needs when no launcher has started one. */
#pragma once

#include <limits.h>
#include <stdbool.h>

/* Each probe supplies this: the path of its install's gputop. Returns 0 or a negative errno. */
int gputop_loader_program(char path[PATH_MAX]);

/*
 * Only the process's first call counts. If `is_needed`, it starts `gputop --remote` as a daemon
 * that the program cannot see: no child, no SIGCHLD, no shared descriptor.
 */
void gputop_server_start_once(bool is_needed);
