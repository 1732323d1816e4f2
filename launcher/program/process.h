/* Other processes, through /proc. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

/* Reads the start of /proc/PID/NAME as text. Returns its length, or a negative errno. */
ssize_t gputop_process_read(pid_t pid, const char *name, char *text, size_t size);

/* False once it has exited, even if nobody has reaped it. */
bool gputop_process_is_alive(pid_t pid);

/* Was it started with a variable whose value begins with `start`? And was any process? */
bool gputop_process_has_setting(pid_t pid, const char *name, const char *start);
bool gputop_process_any_has_setting(const char *name, const char *start);

/* A process and its descendants. A zeroed struct is empty. */
struct gputop_family {
	pid_t *members;
	size_t count;
};

/* Adds `pid`, and whatever descends from any member by now. */
void gputop_family_add(struct gputop_family *family, pid_t pid);

/* Drops the members that have exited and signals the rest; 0 sends nothing. Returns how many. */
size_t gputop_family_signal(struct gputop_family *family, int signal_number);

void gputop_family_free(struct gputop_family *family);
