#include "wrapper/gl/contexts.h"

#include "wrapper/core/settings.h"
#include "wrapper/gl/groups.h"
#include "wrapper/gl/lifetime.h"

#include <errno.h>
#include <pthread.h>

/* Each takes one of the program's file descriptors. */
#define MAX_CONTEXTS 256U

GPUTOP_THREAD_LOCAL struct gputop_current gputop_current;
static GPUTOP_THREAD_LOCAL bool is_in_outer_call;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct gputop_probe *contexts;
static uint32_t live_count;
static uint32_t missed_count, explained_count;
static _Atomic uint32_t created_count;
static pthread_key_t thread_end_key;
static bool has_thread_end_key;

/* Another thread may be drawing with a context that is current there. */
static bool
may_touch(const struct gputop_probe *probe)
{
	return probe->bindings == 0 || probe == gputop_current.probe;
}

/* Call before the thread touches another context, or loses this one. */
static inline void
take_back_allowances(void)
{
	struct gputop_probe *probe = gputop_current.probe;

	if (!probe)
		return;
	gputop_probe_unready(probe);
	gputop_probe_count_uploads(probe);
	if (probe->shaders.is_quick)
		gputop_shaders_end_run(probe);
	if (probe->targets.has_groups)
		gputop_groups_catch_up(probe);
}

/*
 * GLX_MESA_multithread_makecurrent lets a context be current on two threads that take turns. This
 * one has just lost its own, so it can settle in the other's place.
 */
static void
take_back_from_other_thread(struct gputop_probe *probe)
{
	struct gputop_current *other = probe->borrower;

	gputop_current = *other;
	*other = (struct gputop_current){ other->probe };
	take_back_allowances();
	probe->shaders.quick_draws = 0;
}

/* A context that is not profiled has no channel, so any that this thread may touch says it. */
static void
explain_missed(bool with_count)
{
	struct gputop_probe *probe = contexts;

	while (probe && (!may_touch(probe) || probe->writer.output.inherited ||
			 probe->writer.is_turned_away))
		probe = probe->next;
	if (!probe || missed_count == explained_count)
		return;
	if (with_count) {
		gputop_output_notice(
			&probe->writer.output, GPUTOP_TOPIC_RUN,
			"%u of the program's GL contexts are missing, with all their work.",
			missed_count);
		explained_count = missed_count;
	} else if (live_count == MAX_CONTEXTS) {
		gputop_output_notice(
			&probe->writer.output, GPUTOP_TOPIC_RUN,
			"The program has over %u GL contexts at once; further ones are "
			"not profiled.",
			MAX_CONTEXTS);
	} else {
		gputop_output_notice(
			&probe->writer.output, GPUTOP_TOPIC_RUN,
			"A GL context is not profiled, as the program has no memory or "
			"file descriptor to spare for it.");
	}
}

/* That, find(), free_unused(), release() and add() need the lock. */
static struct gputop_probe *
find(const struct gputop_window_system *system, const void *handle)
{
	for (struct gputop_probe *probe = contexts; probe; probe = probe->next)
		if (probe->handle == handle && probe->system == system && !probe->is_destroyed)
			return probe;
	return NULL;
}

static void
free_unused(void)
{
	for (struct gputop_probe **link = &contexts, *probe; (probe = *link);) {
		if (!probe->is_destroyed || probe->bindings > 0) {
			link = &probe->next;
			continue;
		}
		missed_count += !gputop_frame_writer_hand_over(&probe->writer);
		if (live_count == 1)
			explain_missed(true);
		*link = probe->next;
		live_count--;
		take_back_allowances();
		gputop_probe_free(probe);
	}
}

static void
release(struct gputop_probe *probe)
{
	probe->bindings--;
	if (probe->borrower == &gputop_current)
		probe->borrower = NULL;
	if (probe->is_destroyed)
		free_unused();
}

static void
take_lock(void)
{
	pthread_mutex_lock(&lock);
}

static void
drop_lock(void)
{
	pthread_mutex_unlock(&lock);
}

static void
thread_ended(__attribute__((unused)) void *value)
{
	struct gputop_probe *probe = gputop_current.probe;

	if (!probe)
		return;
	take_back_allowances();
	gputop_current.probe = NULL;
	probe->gl.blocked |= GPUTOP_GL_ABSENT;
	if (probe->has_started)
		gputop_boundary_leave(probe);
	probe->gl.blocked &= ~GPUTOP_GL_ABSENT;
	take_lock();
	release(probe);
	drop_lock();
}

/* The child may go on using a context. If it does, that gets a channel and frames of its own. */
static void
forked(void)
{
	gputop_thread_id_forget();
	for (struct gputop_probe *probe = contexts; probe; probe = probe->next) {
		if (probe->borrower != &gputop_current)
			probe->borrower = NULL;
		gputop_frame_writer_after_fork(&probe->writer);
		probe->frame_count = 0;
		gputop_results_drop_all(&probe->results);
		if (probe->messages)
			gputop_messages_after_fork(probe->messages);
	}
	if (gputop_current.probe)
		gputop_frame_writer_set_thread(&gputop_current.probe->writer);
	drop_lock();
}

static void
watch_threads_and_forks(void)
{
	has_thread_end_key = pthread_key_create(&thread_end_key, thread_ended) == 0;
	pthread_atfork(take_lock, drop_lock, forked);
}

static __attribute__((destructor)) void
process_ended(void)
{
	if (pthread_mutex_trylock(&lock) != 0)
		return;
	for (struct gputop_probe *probe = contexts; probe; probe = probe->next)
		if (may_touch(probe))
			missed_count += !gputop_frame_writer_hand_over(&probe->writer);
	explain_missed(true);
	take_back_allowances();
	for (struct gputop_probe *probe = contexts; probe; probe = probe->next)
		if (may_touch(probe))
			gputop_probe_conclude(probe);
	drop_lock();
}

static struct gputop_probe *
add(const struct gputop_window_system *system, void *display, const void *handle, const void *share)
{
	if (live_count == MAX_CONTEXTS)
		return NULL;

	struct gputop_probe *probe = gputop_probe_new(system, display, handle, ++created_count,
						      share ? find(system, share) : NULL);
	if (probe) {
		probe->next = contexts;
		contexts = probe;
		live_count++;
	}
	return probe;
}

unsigned
gputop_gl_context_count(void)
{
	return created_count;
}

static void
lock_for_adding(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, watch_threads_and_forks);
	take_lock();
}

void
gputop_contexts_created(const struct gputop_window_system *system, void *display,
			const void *handle, const void *share, bool forced_debug)
{
	int saved_errno = errno;

	if (!handle || !gputop_settings()->enabled || is_in_outer_call)
		return;

	/* A handle comes again when its context went unseen, as in XCloseDisplay(). */
	gputop_contexts_destroyed(system, display, handle);
	lock_for_adding();
	struct gputop_probe *probe = add(system, display, handle, share);
	if (probe) {
		probe->forced_debug = forced_debug;
	} else {
		if (missed_count++ == 0 && live_count == MAX_CONTEXTS)
			gputop_log(
				"over %u GL contexts exist at once; further ones are not profiled",
				MAX_CONTEXTS);
		explain_missed(false);
	}
	drop_lock();
	errno = saved_errno;
}

void
gputop_contexts_destroyed(const struct gputop_window_system *system, const void *display,
			  const void *handle)
{
	int saved_errno = errno;

	take_lock();
	for (struct gputop_probe *probe = contexts; probe; probe = probe->next)
		if (probe->system == system &&
		    (handle ? probe->handle == handle : probe->display == display))
			probe->is_destroyed = true;
	free_unused();
	drop_lock();
	errno = saved_errno;
}

/* Closing its display takes a GLX context away. Asking is a system call, so not without need. */
static bool
has_vanished(const struct gputop_probe *probe)
{
	bool matters = probe->is_destroyed || probe->timer.open || probe->counters.backend ||
		       gputop_results_count(&probe->results) > 0;

	return matters && probe->system->is_current && !probe->system->is_current(probe->handle);
}

struct gputop_probe *
gputop_contexts_before_destroy(const struct gputop_window_system *system, const void *handle)
{
	take_lock();
	struct gputop_probe *probe = find(system, handle);
	if (probe)
		probe->bindings++;
	drop_lock();

	/* Its display may be closed next, with no release before. */
	if (probe && probe == gputop_current.probe && !has_vanished(probe)) {
		gputop_probe_split(probe);
		gputop_counters_pause(&probe->counters);
	}
	return probe;
}

void
gputop_contexts_after_destroy(struct gputop_probe *probe, bool succeeded)
{
	int saved_errno = errno;

	if (!probe)
		return;
	take_lock();
	if (succeeded)
		probe->is_destroyed = true;
	release(probe);
	drop_lock();
	errno = saved_errno;
}

static struct gputop_outer_call
enter(void)
{
	struct gputop_outer_call call = { gputop_current.probe, !is_in_outer_call };

	take_back_allowances();
	gputop_current.probe = NULL;
	is_in_outer_call = true;
	return call;
}

/* Returns false if there is nothing more to do. */
static bool
leave(const struct gputop_outer_call *call)
{
	gputop_current.probe = call->probe;
	is_in_outer_call = !call->is_outermost;
	return call->is_outermost;
}

static bool
is_same_context(const struct gputop_probe *probe, const struct gputop_binding *binding)
{
	return probe && probe->system == binding->system && probe->handle == binding->handle;
}

struct gputop_outer_call
gputop_contexts_before_bind(const struct gputop_binding *binding)
{
	struct gputop_outer_call call = enter();
	struct gputop_probe *probe = call.probe;

	if (!probe || probe->system != binding->system)
		return call;
	if (has_vanished(probe)) {
		gputop_current.probe = probe;
		thread_ended(NULL);
		call.probe = NULL;
	} else if (!is_same_context(probe, binding) || probe->drawable != binding->drawable) {
		/* The switch flushes, and it may be the last chance for results. */
		gputop_probe_split(probe);
		if (!is_same_context(probe, binding)) {
			gputop_counters_pause(&probe->counters);
			gputop_boundary_leave(probe);
		}
		if (!binding->handle)
			gputop_results_collect(probe, gputop_now_ns());
	}
	return call;
}

/* Returns the probe that the thread has from now on, if any. */
static struct gputop_probe *
switch_to(struct gputop_probe *old, const struct gputop_binding *binding)
{
	struct gputop_probe *probe = NULL;

	lock_for_adding();
	if (old)
		release(old);
	if (binding->handle && !(probe = find(binding->system, binding->handle)))
		probe = add(binding->system, binding->display, binding->handle, NULL);
	if (probe && probe->borrower)
		take_back_from_other_thread(probe);
	if (probe)
		probe->borrower =
			probe->bindings++ == 0 && has_thread_end_key ? &gputop_current : NULL;
	drop_lock();

	if (probe && has_thread_end_key)
		pthread_setspecific(thread_end_key, probe);
	return probe;
}

static void
bound(const struct gputop_binding *binding)
{
	struct gputop_probe *probe = gputop_current.probe;

	probe->display = binding->display;
	probe->drawable = binding->drawable;
	if (!probe->has_started && !gputop_probe_start(probe)) {
		thread_ended(NULL);
		return;
	}
	gputop_frame_writer_set_thread(&probe->writer);
	gputop_drawables_bound(probe);
	gputop_windows_bound(probe);
	probe->boundary.awaits_work |= probe->boundary.piece_begin_ns == 0;
	if (probe->frame_count == 0)
		gputop_boundary_check_in(probe);
}

void
gputop_contexts_after_bind(struct gputop_outer_call call, const struct gputop_binding *binding,
			   bool succeeded)
{
	int saved_errno = errno;

	/* Releasing one window system's context leaves the other's alone. */
	if (!leave(&call) || !succeeded || !gputop_settings()->enabled ||
	    (!binding->handle && (!call.probe || call.probe->system != binding->system)))
		return;
	if (!is_same_context(call.probe, binding))
		gputop_current.probe = switch_to(call.probe, binding);
	if (gputop_current.probe)
		bound(binding);
	errno = saved_errno;
}

struct gputop_outer_call
gputop_contexts_before_swap(const struct gputop_window_system *system, uint64_t drawable)
{
	struct gputop_outer_call call = enter();

	if (!call.probe || call.probe->system != system) {
		call.begin_ns = gputop_now_ns();
		return call;
	}
	call.ends_frame = gputop_boundary_before_swap(call.probe);
	if (GPUTOP_RARELY(call.probe->windows.has_work_at_swap))
		gputop_windows_before_swap(call.probe, drawable, call.ends_frame);
	return call;
}

/* GLX can swap with no context current. The frame is that of the context that drew there last. */
static __attribute__((cold, noinline)) void
swapped_without_context(const struct gputop_window_system *system, uint64_t drawable,
			int64_t begin_ns)
{
	take_lock();
	for (struct gputop_probe *probe = contexts; probe; probe = probe->next) {
		if (probe->system != system || probe->drawable != drawable || probe->bindings > 0 ||
		    !probe->has_started)
			continue;
		probe->gl.blocked |= GPUTOP_GL_ABSENT;
		gputop_frame_writer_set_thread(&probe->writer);
		bool ends_frame = gputop_boundary_before_swap(probe);
		if (ends_frame && begin_ns > probe->writer.record.swap_end_ns)
			probe->writer.record.swap_begin_ns = begin_ns;
		gputop_boundary_after_swap(probe, ends_frame, drawable, true);
		probe->gl.blocked &= ~GPUTOP_GL_ABSENT;
		break;
	}
	drop_lock();
}

void
gputop_contexts_after_swap(const struct gputop_outer_call *call,
			   const struct gputop_window_system *system, uint64_t drawable,
			   bool succeeded)
{
	if (!leave(call))
		return;
	if (call->probe && call->probe->system == system) {
		gputop_boundary_after_swap(call->probe, call->ends_frame, drawable, succeeded);
		if (GPUTOP_RARELY(call->probe->windows.has_work_at_swap) && succeeded)
			gputop_windows_swapped(call->probe, drawable);
	} else if (succeeded && gputop_settings()->enabled) {
		swapped_without_context(system, drawable, call->begin_ns);
	}
}
