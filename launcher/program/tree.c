#include "launcher/program/tree.h"

#include "launcher/program/child.h"
#include "util/clock.h"
#include "util/memory.h"

#include <dirent.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* A process is busy if it uses over this part of a core. */
#define BUSY_DIVISOR 5

/* After the last, this closes the folder and returns 0. */
static pid_t
next_process(DIR *proc)
{
	for (const struct dirent *entry; proc && (entry = readdir(proc));) {
		pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);

		if (pid > 0)
			return pid;
	}
	if (proc)
		closedir(proc);
	return 0;
}

static size_t
list_processes(struct gputop_process_status **list)
{
	DIR *proc = opendir("/proc");
	struct gputop_process_status status;
	size_t count = 0;

	*list = NULL;
	for (pid_t pid; (pid = next_process(proc));) {
		if (gputop_process_status(pid, &status))
			*GPUTOP_APPEND(*list, count) = status;
	}
	return count;
}

void
gputop_tree_open(struct gputop_tree *tree)
{
	DIR *proc = opendir("/proc");
	siginfo_t unused;

	/* The program waits for this, and asking is much faster than reading each one's status. */
	for (pid_t pid; (pid = next_process(proc));) {
		if (waitid(P_PID, (id_t)pid, &unused, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0)
			*GPUTOP_APPEND(tree->strangers, tree->stranger_count) = pid;
	}
	prctl(PR_SET_CHILD_SUBREAPER, 1);
}

struct gputop_member *
gputop_tree_find(const struct gputop_tree *tree, pid_t pid)
{
	for (size_t i = 0; i < tree->count; i++) {
		if (tree->members[i].status.pid == pid)
			return &tree->members[i];
	}
	return NULL;
}

static bool
is_own_child(const struct gputop_tree *tree, const struct gputop_process_status *status, pid_t self)
{
	for (size_t i = 0; i < tree->stranger_count; i++) {
		if (tree->strangers[i] == status->pid)
			return false;
	}
	return status->parent == self;
}

static void
update(struct gputop_member *member, const struct gputop_process_status *status, int64_t since_ns,
       int64_t now_ns)
{
	int64_t used_ns = status->cpu_ns - member->status.cpu_ns;
	/* On a loaded machine, a process that wants a core or the disk may get neither. */
	bool is_held_up = status->state == 'R' || status->state == 'D';

	if (!member->active_ns || used_ns > 0 || is_held_up)
		member->active_ns = now_ns;
	if (member->status.pid && (used_ns > (now_ns - since_ns) / BUSY_DIVISOR || is_held_up))
		member->busy_ns = now_ns;
	member->status = *status;
}

static void
reap(struct gputop_tree *tree, pid_t pid)
{
	int status;

	if (pid == tree->root || waitpid(pid, &status, WNOHANG) != pid)
		return;
	tree->crashes += gputop_child_has_crashed(status);
	tree->saw_an_end = true;
}

/* Moves processes from `list` into the tree. Returns whether there were any. */
static bool
take_members(struct gputop_tree *tree, const struct gputop_tree *before,
	     struct gputop_process_status *list, size_t count)
{
	pid_t self = getpid();
	bool took = false;

	for (struct gputop_process_status *status = list; status < list + count; status++) {
		const struct gputop_member *known = gputop_tree_find(before, status->pid);
		const struct gputop_member *parent = gputop_tree_find(tree, status->parent);

		if (known && known->status.start_ticks != status->start_ticks)
			known = NULL;
		if (!status->pid || !(known || parent || is_own_child(tree, status, self)))
			continue;

		struct gputop_member member = known ? *known : (struct gputop_member){ 0 };
		update(&member, status, before->scanned_ns, tree->scanned_ns);
		if (status->is_alive)
			*GPUTOP_APPEND(tree->members, tree->count) = member;
		else if (status->parent == self)
			reap(tree, status->pid);
		status->pid = 0;
		took = true;
	}
	return took;
}

static bool
mark_children(struct gputop_tree *tree)
{
	bool marked = false;

	for (size_t i = 0; i < tree->count; i++) {
		struct gputop_member *member = &tree->members[i];
		const struct gputop_member *parent = gputop_tree_find(tree, member->status.parent);

		if (!member->is_marked && parent && parent->is_marked)
			marked = member->is_marked = true;
	}
	return marked;
}

void
gputop_tree_scan(struct gputop_tree *tree)
{
	struct gputop_tree before = *tree;
	struct gputop_process_status *list;
	size_t count = list_processes(&list);

	tree->members = NULL;
	tree->count = 0;
	tree->saw_an_end = false;
	tree->scanned_ns = gputop_now_ns();
	/* Children mostly have higher numbers, so one pass finds them all. */
	while (take_members(tree, &before, list, count))
		continue;
	while (mark_children(tree))
		continue;
	free(before.members);
	free(list);
}

void
gputop_tree_mark(struct gputop_tree *tree, pid_t pid)
{
	struct gputop_member *member = gputop_tree_find(tree, pid);
	struct gputop_process_status status;

	if (member)
		member->is_marked = true;
	else if (gputop_process_status(pid, &status))
		*GPUTOP_APPEND(tree->members, tree->count) =
			(struct gputop_member){ .status = status, .is_marked = true };
}

size_t
gputop_tree_signal(const struct gputop_tree *tree, int signal_number)
{
	size_t alive = 0;

	for (size_t i = 0; i < tree->count; i++) {
		const struct gputop_member *member = &tree->members[i];
		struct gputop_process_status now;

		alive += member->is_marked && gputop_process_status(member->status.pid, &now) &&
			 now.is_alive && now.start_ticks == member->status.start_ticks &&
			 kill(now.pid, signal_number) == 0;
	}
	return alive;
}

void
gputop_tree_close(struct gputop_tree *tree)
{
	prctl(PR_SET_CHILD_SUBREAPER, 0);
	free(tree->members);
	free(tree->strangers);
	*tree = (struct gputop_tree){ 0 };
}
