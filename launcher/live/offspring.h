/* Follows the processes of a launched program for as long as one of them may draw. */
#pragma once

#include "launcher/live/live.h"
#include "launcher/program/tree.h"

struct gputop_offspring {
	struct gputop_tree tree;
	int64_t watched_ns; /* when the program last ran, or a context was last alive */
	bool has_told;      /* the user, whom the run waits for */
};

/* Keeps the tree fresh enough, and notes in the run what its processes show. True if it scanned. */
bool gputop_offspring_watch(struct gputop_offspring *offspring, struct gputop_live *live,
			    bool child_has_exited);

/* Once the program has exited: should the run go on? */
bool gputop_offspring_may_draw(struct gputop_offspring *offspring, struct gputop_live *live);

/* Asks the program's processes to end, and those that draw. Helpers that it detached stay. */
void gputop_offspring_stop(struct gputop_offspring *offspring, struct gputop_live *live,
			   bool program_runs);

/* Names in a notice the processes that outlive the run. */
void gputop_offspring_leave(struct gputop_offspring *offspring, struct gputop_live *live);
