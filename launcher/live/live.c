#include "launcher/live/live.h"

#include "launcher/command.h"
#include "launcher/live/offspring.h"
#include "launcher/live/platform.h"
#include "launcher/live/signals.h"
#include "launcher/program/child.h"
#include "launcher/program/container.h"
#include "launcher/program/user.h"
#include "protocol/variables.h"
#include "util/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/wait.h>

#define TICK_MS 100
#define STOPPING_TICK_MS 10
/* How long a program that we stop gets to end by itself. */
#define GRACE_NS (2 * GPUTOP_NS_PER_S)

struct gputop_live_state {
	const struct gputop_service *const *services;
	void **states; /* one for each service */
	size_t count;
	size_t opened;
	uv_timer_t ticker;
	uv_async_t wake;
	bool program_runs;
	int status;
	bool child_has_exited; /* perhaps, since the tree was last scanned */
	int64_t stopped_ns;    /* 0 until the run is told to stop */
	struct gputop_offspring offspring;
};

const struct gputop_service gputop_no_service;

void
gputop_live_init(struct gputop_live *live, char **program)
{
	*live = (struct gputop_live){
		.session = gputop_session_new(&gputop_retain_live),
		.program = program && *program ? program : NULL,
		.program_streams = { -1, -1, -1 },
		.deadline_ns = INT64_MAX,
	};
	live->session->live = true;
	live->session->start_ns = live->session->end_ns = gputop_now_ns();
	gputop_platform_describe(live->session, live->program);
}

int
gputop_live_environment(const struct gputop_service *const *services,
			struct gputop_environment *environment, struct gputop_error *error)
{
	int result = 0;

	for (; *services && result >= 0; services++) {
		if ((*services)->environment)
			result = (*services)->environment(environment, error);
	}
	return result;
}

void *
gputop_live_service_state(const struct gputop_live *live, const struct gputop_service *service)
{
	for (size_t i = 0; i < live->state->count; i++) {
		if (live->state->services[i] == service)
			return live->state->states[i];
	}
	return NULL;
}

int
gputop_live_request(struct gputop_live *live, const struct gputop_run_request *request,
		    struct gputop_error *reply)
{
	const struct gputop_live_state *state = live->state;
	int result = 0;

	for (size_t i = 0; i < state->count && result == 0; i++) {
		if (state->services[i]->request)
			result =
				state->services[i]->request(state->states[i], live, request, reply);
	}
	return result;
}

static void
reap_program(struct gputop_live *live)
{
	struct gputop_live_state *state = live->state;
	int status;

	if (!state->program_runs || waitpid(live->pid, &status, WNOHANG) != live->pid)
		return;
	gputop_signals_forward_to(0);
	state->program_runs = false;
	if (state->stopped_ns)
		return;

	char *ending = gputop_child_describe_ending(status);
	gputop_session_set(live->session, GPUTOP_RUN_ENDING, ending);
	free(ending);
	state->status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
	live->program_ended_itself = true;
	live->program_failed = state->status != 0;
	live->program_status = state->status;
	live->crashes += gputop_child_has_crashed(status);
}

static bool
is_over(struct gputop_live *live)
{
	struct gputop_live_state *state = live->state;

	if (!state->stopped_ns)
		return live->program && !state->program_runs &&
		       !gputop_offspring_may_draw(&state->offspring, live);

	/* A process that the kernel cannot kill must not hold the capture hostage. */
	int64_t waited_ns = gputop_now_ns() - state->stopped_ns;
	size_t alive =
		gputop_tree_signal(&state->offspring.tree, waited_ns > GRACE_NS ? SIGKILL : 0);
	return (!alive && !state->program_runs) || waited_ns > 2 * GRACE_NS;
}

static void
check_ending(struct gputop_live *live)
{
	reap_program(live);
	if (gputop_signals_stop_request() && !live->state->program_runs)
		gputop_live_stop(live, "stopped by a signal");
	if (gputop_now_ns() >= live->deadline_ns)
		gputop_live_stop(live, "stopped at the time limit");
	if (is_over(live))
		uv_stop(&live->loop);
}

static void
on_wake(uv_async_t *wake)
{
	struct gputop_live *live = wake->data;

	live->state->child_has_exited = true;
	check_ending(live);
}

static void
commit(struct gputop_live *live)
{
	live->session->end_ns = gputop_now_ns();
	gputop_session_commit(live->session);
}

static void
on_tick(uv_timer_t *ticker)
{
	struct gputop_live *live = ticker->data;
	struct gputop_live_state *state = live->state;

	if (live->program &&
	    gputop_offspring_watch(&state->offspring, live, state->child_has_exited))
		state->child_has_exited = false;
	for (size_t i = 0; i < state->count; i++) {
		if (state->services[i]->catch_up)
			state->services[i]->catch_up(state->states[i], live);
	}
	commit(live);
	for (size_t i = 0; i < state->count; i++) {
		if (state->services[i]->tick)
			state->services[i]->tick(state->states[i], live);
	}
	check_ending(live);
}

void
gputop_live_stop(struct gputop_live *live, const char *why)
{
	struct gputop_live_state *state = live->state;

	reap_program(live);
	if (state->stopped_ns)
		return;
	state->stopped_ns = gputop_now_ns();
	if (!gputop_properties_get(&live->session->run, GPUTOP_RUN_ENDING, NULL))
		gputop_session_set(live->session, GPUTOP_RUN_ENDING, why);

	if (live->program)
		gputop_offspring_stop(&state->offspring, live, state->program_runs);
	uv_timer_start(&state->ticker, on_tick, 0, STOPPING_TICK_MS);
}

static int
open_services(struct gputop_live *live, struct gputop_error *error)
{
	struct gputop_live_state *state = live->state;

	for (; state->services[state->opened]; state->opened++) {
		const struct gputop_service *service = state->services[state->opened];
		int result = service->open
				     ? service->open(state->states[state->opened], live, error)
				     : 0;

		if (result < 0)
			return result;
	}
	return 0;
}

/* Returns 0, a shell's status for a program that cannot run, or a negative errno. */
static int
launch(struct gputop_live *live, struct gputop_error *error)
{
	struct gputop_live_state *state = live->state;
	struct gputop_environment environment = { 0 };
	struct gputop_child child = { 0 };
	int result = gputop_live_environment(state->services, &environment, error);

	if (live->socket)
		gputop_environment_set(&environment, GPUTOP_ENV_SOCKET, live->socket);
	gputop_user_environment(&environment);
	gputop_tree_open(&state->offspring.tree);

	struct gputop_words command =
		gputop_container_prepare(&environment, live->program, live->socket);
	if (result >= 0)
		result = gputop_child_fork(&child, command.items, &environment,
					   live->program_streams, error);
	gputop_container_free(&command);
	gputop_environment_free(&environment);
	if (result < 0)
		return result;

	live->pid = state->offspring.tree.root = child.pid;
	for (size_t i = 0; i < state->count && result >= 0; i++) {
		if (state->services[i]->forked)
			result = state->services[i]->forked(state->states[i], live, error);
	}
	if (result < 0) {
		gputop_child_abandon(&child);
		return result;
	}

	gputop_signals_forward_to(child.pid);
	if (gputop_signals_stop_request())
		kill(child.pid, gputop_signals_stop_request());
	result = gputop_child_release(&child, live->program[0], error);
	state->program_runs = result == 0;
	return result;
}

static int
run_loop(struct gputop_live *live, struct gputop_error *error)
{
	struct gputop_live_state *state = live->state;
	int result = 0;

	*error = (struct gputop_error){ "" };
	live->begun = true;
	if (live->duration_ns)
		live->deadline_ns = gputop_now_ns() + live->duration_ns;
	uv_update_time(&live->loop);
	uv_timer_start(&state->ticker, on_tick, TICK_MS, TICK_MS);
	for (size_t i = 0; i < state->count && result >= 0; i++) {
		if (state->services[i]->begin)
			result = state->services[i]->begin(state->states[i], live, error);
	}
	if (result < 0)
		gputop_live_stop(live, "stopped by an error in gputop");

	uv_run(&live->loop, UV_RUN_DEFAULT);
	uv_timer_stop(&state->ticker);
	gputop_signals_detach();
	if (live->program)
		gputop_offspring_leave(&state->offspring, live);
	for (size_t i = 0; i < state->count; i++) {
		if (state->services[i]->finish)
			state->services[i]->finish(state->states[i], live);
	}
	/* A fast program can end between two reads, after we should have stopped it. */
	if (live->passed_frame_limit) {
		gputop_session_set(live->session, GPUTOP_RUN_ENDING, "stopped at the frame limit");
		state->status = 0;
	}
	commit(live);
	live->session->live = false;
	return result < 0 ? result : state->status;
}

static void
close_handle(uv_handle_t *handle, void *unused)
{
	(void)unused;
	if (!uv_is_closing(handle))
		uv_close(handle, NULL);
}

static int
close_services(struct gputop_live *live, int status)
{
	struct gputop_live_state *state = live->state;

	gputop_signals_detach();
	while (state->opened--) {
		const struct gputop_service *service = state->services[state->opened];
		struct gputop_error error;

		if (service->close &&
		    service->close(state->states[state->opened], live, &error) < 0) {
			gputop_log("%s", error.message);
			status = status < 0 ? status : GPUTOP_EXIT_USAGE;
		}
	}
	uv_walk(&live->loop, close_handle, NULL);
	uv_run(&live->loop, UV_RUN_DEFAULT);
	return status;
}

int
gputop_live_run(struct gputop_live *live, const struct gputop_service *const *services,
		struct gputop_error *error)
{
	struct gputop_live_state state = { .services = services };
	int status = uv_loop_init(&live->loop);

	if (status < 0 || (status = uv_async_init(&live->loop, &state.wake, on_wake)) < 0)
		return gputop_fail(error, status, "cannot start: %s", uv_strerror(status));
	uv_timer_init(&live->loop, &state.ticker);
	state.wake.data = state.ticker.data = live;
	live->state = &state;
	for (; *services; services++)
		*GPUTOP_APPEND(state.states, state.count) =
			gputop_alloc(1, (*services)->state_bytes);
	gputop_signals_catch(&state.wake);

	status = open_services(live, error);
	if (status == 0 && live->program)
		status = launch(live, error);
	if (status == 0)
		status = run_loop(live, error);
	status = close_services(live, status);

	uv_loop_close(&live->loop);
	gputop_signals_release();
	gputop_tree_close(&state.offspring.tree);
	while (state.count)
		free(state.states[--state.count]);
	free(state.states);
	live->state = NULL;
	return status;
}
