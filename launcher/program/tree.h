/*
 * The program and all that descends from it. gputop is their subreaper (see prctl(2)), so a
 * process whose parent has exited stays in the tree, and gputop keeps an ancestor's right to
 * look into it.
 */
#pragma once

#include "launcher/program/process.h"

struct gputop_member {
	struct gputop_process_status status;
	int64_t active_ns; /* when it was first seen, or last seen to have run */
	int64_t busy_ns;   /* when it was last seen working hard; 0 if never */
	bool is_marked;    /* to be stopped, as its children then are */
};

/* A zeroed struct is empty. */
struct gputop_tree {
	struct gputop_member *members; /* those alive at the last scan */
	size_t count;
	pid_t *strangers; /* children that gputop had before the program */
	size_t stranger_count;
	pid_t root; /* the program, which is left for the caller to reap */
	int64_t scanned_ns;
	size_t crashes;  /* of orphans */
	bool saw_an_end; /* the last scan reaped one, whose newest child it may have missed */
};

/* Call it before the program is forked, and then set `root`. */
void gputop_tree_open(struct gputop_tree *tree);

/* Brings the members up to date, and reaps the orphans that have exited. */
void gputop_tree_scan(struct gputop_tree *tree);

struct gputop_member *gputop_tree_find(const struct gputop_tree *tree, pid_t pid);

/* Marks a process, which becomes a member if it is none. The next scan marks its descendants. */
void gputop_tree_mark(struct gputop_tree *tree, pid_t pid);

/* Signals the marked members that still run; 0 sends nothing. Returns how many. */
size_t gputop_tree_signal(const struct gputop_tree *tree, int signal_number);

void gputop_tree_close(struct gputop_tree *tree);
