/* Builds a run from descriptions of its frames. */
#pragma once

#include "model/cpu/waits.h"
#include "model/summary.h"
#include "tests/harness/unit.h"

#define MS(ms) ((int64_t)((ms)*1e6))

/* Times are in milliseconds, and the frame takes cpu + wait + swap. */
struct scripted_frame {
	double cpu, wait, swap;
	double gpu; /* negative: unknown */
	double gpu_lag;
	double cores, busiest; /* 0: not read */
	double other, ready;   /* read with `busiest` if either is set */
	/* If it has a kind, the thread is seen there whenever it does not run. */
	struct gputop_wait_place place;
	int8_t swap_interval;
	uint8_t experiments;
	const char *call;
	enum gputop_call_class call_class;
	double call_ms;
};

#define FRAME(...) ((struct scripted_frame){ __VA_ARGS__ })
#define CALL(name, class, ms) .call = (name), .call_class = GPUTOP_CALL_##class, .call_ms = (ms)
#define SCRIPT_PID 100

struct script {
	struct gputop_session *session;
	struct gputop_context *context;
	struct gputop_stream *stream;
	int64_t number, now_ns;
	struct gputop_summary *summary;
};

/* Starts with a first frame, which has no times. */
struct script script_begin(const char *renderer, const struct gputop_retention *retention);

/* Adds `count` such frames. Returns the last. */
struct gputop_frame *script_add(struct script *script, int count, struct scripted_frame frame);

/* Has the thread seen at `place` for so long, with no frame. */
void script_look(struct script *script, struct gputop_wait_place place, double ms);

/* Commits, and returns the run's summary, which lasts until the script ends. */
const struct gputop_stream_summary *script_summarize(struct script *script);

void script_end(struct script *script);
