/*
 * A live run: one event loop, one session, perhaps a program, and the services that feed or show
 * the session. A service is one constant table, and one line in each command that uses it.
 */
#pragma once

#include "launcher/options.h"
#include "launcher/program/environment.h"
#include "launcher/program/sighting.h"
#include "model/session.h"
#include "protocol/channel.h"

#include <sys/types.h>
#include <uv.h>

struct gputop_live;
struct gputop_run_request;

/* Every entry is optional. Services are called in the order listed, and closed in reverse. */
struct gputop_service {
	/* The run gives each entry this much zeroed `state`, which outlives the loop's handles. */
	size_t state_bytes;
	/* Adds to the program's environment. `gputop env` and --dry-run call only this. */
	int (*environment)(struct gputop_environment *environment, struct gputop_error *error);
	/* Before the program exists. A failure ends the run, and no program is started. */
	int (*open)(void *state, struct gputop_live *live, struct gputop_error *error);
	/* The program's process exists, and is held just before its exec. */
	int (*forked)(void *state, struct gputop_live *live, struct gputop_error *error);
	/* The exec worked, or there is no program: the run has begun. */
	int (*begin)(void *state, struct gputop_live *live, struct gputop_error *error);
	/* Ten times a second, before each commit. */
	void (*catch_up)(void *state, struct gputop_live *live);
	/* Ten times a second, after each commit. */
	void (*tick)(void *state, struct gputop_live *live);
	/* Returns 0 for a request that is not its own, else 1 or a failure, with a `reply` to
	 * print. */
	int (*request)(void *state, struct gputop_live *live,
		       const struct gputop_run_request *request, struct gputop_error *reply);
	/* The run is over: add what is left to the session. The last commit follows. */
	void (*finish)(void *state, struct gputop_live *live);
	/*
	 * Called for each service that opened, even if the run never began. Handles still open on
	 * the loop afterwards are closed for it. A failure is printed, and gives status 2.
	 */
	int (*close)(void *state, struct gputop_live *live, struct gputop_error *error);
};

/* Stands in a list for a service that this run does without. */
extern const struct gputop_service gputop_no_service;

/* Reads one kind of channel into the session: one constant table, and one line in feeds.c. */
struct gputop_decoder {
	enum gputop_channel_kind kind;
	/* `pid` is the sender's, as gputop sees it. Returns the decoder's state, or NULL to refuse.
	 */
	void *(*open)(struct gputop_live *live, struct gputop_channel *channel, pid_t pid);
	gputop_record_handler *record;
	/* Optional: after each read of the channel, with the bytes that were overwritten unread. */
	void (*drained)(void *state, struct gputop_channel *channel, int64_t lost_bytes);
	void (*close)(void *state);
};

struct gputop_live {
	uv_loop_t loop;
	struct gputop_session *session;
	char **program;         /* its arguments, or NULL */
	pid_t pid;              /* of the program, launched or attached to; else 0 */
	int program_streams[3]; /* -1 passes ours through; a service can set these in open() */
	bool begun;
	const char *socket;         /* where the run listens, or NULL */
	const char *private_socket; /* set if only the program and its offspring can connect */
	bool passed_frame_limit;
	bool program_ended_itself;
	bool program_failed;             /* by itself, with a signal or a status other than 0 */
	int program_status;              /* as a shell gives it, if it ended by itself */
	size_t crashes;                  /* of the program, and of the orphans that it left */
	bool saw_offspring;              /* before any context appeared */
	struct gputop_sighting sighting; /* the most telling one, from that time too */
	bool has_screen;                 /* a service has the terminal, so nothing may be printed */
	int64_t drained_ns;              /* what programs wrote before this has been read */

	/* The command sets these; 0 is no limit. */
	int64_t frame_limit;
	int64_t duration_ns;
	int64_t wait_ns;     /* for any process that outlives the program */
	int64_t deadline_ns; /* from the duration, once the run has begun */
	bool keeps_backlog;  /* take frames from before the run began, too */
	struct gputop_live_state *state;
};

/* Begins the notice that tells a live view of what will be the run's error at its end. */
#define GPUTOP_RECORDING_STOPPED "Recording has stopped: "

/* Gives a run with a new session and no limits. `program` may be NULL. */
void gputop_live_init(struct gputop_live *live, char **program);

/* Collects what the services add to the program's environment. */
int gputop_live_environment(const struct gputop_service *const *services,
			    struct gputop_environment *environment, struct gputop_error *error);

/* Runs to the end, and leaves the session to the caller.
 * `services` ends with NULL. Returns as a command's run() does. */
int gputop_live_run(struct gputop_live *live, const struct gputop_service *const *services,
		    struct gputop_error *error);

/* Returns the state of one of the run's services, for its decoder or for another service. */
void *gputop_live_service_state(const struct gputop_live *live,
				const struct gputop_service *service);

/* Offers a request to the services, and returns as the one that takes it does; else 0. */
int gputop_live_request(struct gputop_live *live, const struct gputop_run_request *request,
			struct gputop_error *reply);

/* Ends the run with status 0, and with it a launched program. `why` goes into the capture. */
void gputop_live_stop(struct gputop_live *live, const char *why);
