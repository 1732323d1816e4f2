#include "launcher/live/offspring.h"

#include "model/text.h"
#include "util/memory.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MIN_SCAN_INTERVAL_NS (50 * GPUTOP_NS_PER_MS)
#define MAX_SCAN_INTERVAL_NS (2 * GPUTOP_NS_PER_S)
/* A process that has done nothing for this long waits for events, as helpers do. */
#define QUIET_NS (1 * GPUTOP_NS_PER_S)
#define QUIET_IN_EMPTY_RUN_NS (3 * GPUTOP_NS_PER_S)
/* With no context alive: how long a script gets to start a program, and that to load. */
#define STARTING_NS (10 * GPUTOP_NS_PER_S)
#define LOADING_NS (120 * GPUTOP_NS_PER_S)
#define TELL_AFTER_NS (4 * GPUTOP_NS_PER_S)
#define MAX_NAMED 5

static bool
has_drawn(const struct gputop_live *live)
{
	return live->session->context_count > 0;
}

bool
gputop_offspring_watch(struct gputop_offspring *offspring, struct gputop_live *live,
		       bool child_has_exited)
{
	struct gputop_tree *tree = &offspring->tree;
	int64_t now_ns = gputop_now_ns(), unscanned_ns = now_ns - tree->scanned_ns;
	/* A scan reads all of /proc, so a program that never draws gets them ever more rarely. */
	bool is_due = !has_drawn(live) && (unscanned_ns > (now_ns - live->session->start_ns) / 4 ||
					   unscanned_ns > MAX_SCAN_INTERVAL_NS);

	if (unscanned_ns < MIN_SCAN_INTERVAL_NS || !(is_due || child_has_exited))
		return false;
	gputop_tree_scan(tree);
	live->crashes += tree->crashes;
	tree->crashes = 0;
	for (size_t i = 0; i < tree->count && !has_drawn(live); i++) {
		live->saw_offspring |= tree->members[i].status.pid != live->pid;
		gputop_sighting_update(&live->sighting, &tree->members[i].status, live->socket);
	}
	return true;
}

/* A process outside the tree can be the program's too, if it asked a service to start that. */
static bool
is_drawing(const struct gputop_offspring *offspring, const struct gputop_live *live,
	   const struct gputop_context *context)
{
	return !context->ended && context->pid > 0 &&
	       (live->private_socket || gputop_tree_find(&offspring->tree, context->pid)) &&
	       gputop_process_is_alive(context->pid);
}

static bool
may_start_drawing(struct gputop_member *member, const struct gputop_live *live, int64_t waited_ns,
		  int64_t now_ns)
{
	int64_t quiet_ns = has_drawn(live) ? QUIET_NS : QUIET_IN_EMPTY_RUN_NS;
	pid_t pid = member->status.pid;

	/* With no script above it, nothing follows a sleep. */
	if (!strcmp(member->status.name, "sleep") && member->status.parent == getpid())
		return false;
	if (waited_ns < live->wait_ns ||
	    (waited_ns < LOADING_NS && member->busy_ns && now_ns - member->busy_ns < quiet_ns))
		return true;
	/* It may be showing a dialog. After a program that drew, it is more likely its helper. */
	if (!has_drawn(live) && gputop_process_has_graphics(pid))
		return true;
	if (waited_ns >= STARTING_NS)
		return false;

	/* A short sleep counts as activity, or we could give up just as it ends. */
	int64_t sleep_ns = gputop_process_sleep_ns(pid);
	if (sleep_ns != GPUTOP_UNKNOWN && sleep_ns < STARTING_NS)
		member->active_ns = now_ns;
	return now_ns - member->active_ns < quiet_ns;
}

static void
tell_whom(struct gputop_offspring *offspring, const struct gputop_member *member)
{
	char *name = gputop_text_printable(member->status.name);

	gputop_log("the program has exited; waiting to see whether its process %s (%d) draws", name,
		   member->status.pid);
	offspring->has_told = true;
	free(name);
}

enum prospect {
	ALL_ARE_IDLE,
	ONE_HAS_ENDED,
	ONE_MAY_DRAW,
};

static enum prospect
look_at_members(struct gputop_offspring *offspring, const struct gputop_live *live,
		int64_t waited_ns, int64_t now_ns)
{
	enum prospect prospect = ALL_ARE_IDLE;

	for (size_t i = 0; i < offspring->tree.count; i++) {
		struct gputop_member *member = &offspring->tree.members[i];

		if (!gputop_process_is_alive(member->status.pid)) {
			prospect = ONE_HAS_ENDED;
		} else if (may_start_drawing(member, live, waited_ns, now_ns)) {
			if (waited_ns > TELL_AFTER_NS && !offspring->has_told && !live->has_screen)
				tell_whom(offspring, member);
			return ONE_MAY_DRAW;
		}
	}
	return prospect;
}

bool
gputop_offspring_may_draw(struct gputop_offspring *offspring, struct gputop_live *live)
{
	const struct gputop_session *session = live->session;
	struct gputop_tree *tree = &offspring->tree;
	int64_t now_ns = gputop_now_ns();

	for (size_t i = 0; i < session->context_count; i++) {
		if (is_drawing(offspring, live, session->contexts[i])) {
			offspring->watched_ns = now_ns;
			return true;
		}
	}
	if (!offspring->watched_ns)
		offspring->watched_ns = now_ns;
	gputop_offspring_watch(offspring, live, true);

	int64_t waited_ns = now_ns - offspring->watched_ns;
	if (look_at_members(offspring, live, waited_ns, now_ns) == ONE_MAY_DRAW)
		return true;

	/* A process can hand over to its child at any time, so look at a fresh tree too. */
	gputop_tree_scan(tree);
	enum prospect prospect = look_at_members(offspring, live, waited_ns, now_ns);
	if (prospect == ONE_MAY_DRAW)
		return true;
	/* One that ended during that look may have left a child which is not on the list. */
	return (prospect == ONE_HAS_ENDED || tree->saw_an_end) && waited_ns < STARTING_NS;
}

void
gputop_offspring_stop(struct gputop_offspring *offspring, struct gputop_live *live,
		      bool program_runs)
{
	const struct gputop_session *session = live->session;
	struct gputop_tree *tree = &offspring->tree;

	gputop_tree_scan(tree);
	if (program_runs)
		gputop_tree_mark(tree, live->pid);
	for (size_t i = 0; i < session->context_count; i++) {
		if (is_drawing(offspring, live, session->contexts[i]))
			gputop_tree_mark(tree, session->contexts[i]->pid);
	}
	gputop_tree_scan(tree);
	gputop_tree_signal(tree, SIGTERM);
	gputop_tree_signal(tree, SIGCONT);
}

void
gputop_offspring_leave(struct gputop_offspring *offspring, struct gputop_live *live)
{
	struct gputop_tree *tree = &offspring->tree;
	char names[MAX_NAMED * 32 + 32] = "", *end = names;

	gputop_tree_scan(tree);
	live->crashes += tree->crashes;
	if (!tree->count)
		return;
	for (size_t i = 0; i < tree->count && i < MAX_NAMED; i++)
		end += sprintf(end, "%s%s (%d)", i ? ", " : "", tree->members[i].status.name,
			       tree->members[i].status.pid);
	if (tree->count > MAX_NAMED)
		sprintf(end, " and %zu more", tree->count - MAX_NAMED);
	gputop_session_notice(live->session, GPUTOP_TOPIC_RUN,
			      "Left running, and not drawing: %s.%s", names,
			      live->wait_ns ? "" : " To wait for such processes, add --wait S.");
}
