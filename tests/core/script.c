#include "tests/core/script.h"

struct script
script_begin(const char *renderer, const struct gputop_retention *retention)
{
	struct script script = { .session = gputop_session_new(retention), .number = 1 };

	script.context = gputop_session_add_context(script.session, SCRIPT_PID, 1, 0);
	gputop_context_set_info(script.context, GPUTOP_INFO_RENDERER, renderer);
	script.stream = gputop_context_stream(script.context, 1);
	gputop_stream_add_frame(script.stream, 1, 0);
	return script;
}

void
script_look(struct script *script, struct gputop_wait_place place, double ms)
{
	struct gputop_cpu *cpu = script->session->cpu;

	place.stack = GPUTOP_NONE;
	for (int64_t left_ns = MS(ms); left_ns > 0; left_ns -= MS(100)) {
		int64_t step_ns = left_ns < MS(100) ? left_ns : MS(100);

		script->now_ns += step_ns;
		assert_true(gputop_waits_add_look(
			cpu, &(struct gputop_look){ script->now_ns - 1, SCRIPT_PID, SCRIPT_PID,
						    (uint32_t)step_ns,
						    gputop_waits_add_place(cpu, place) }));
	}
}

struct gputop_frame *
script_add(struct script *script, int count, struct scripted_frame frame)
{
	int64_t frame_ns = MS(frame.cpu) + MS(frame.wait) + MS(frame.swap);

	while (count--) {
		struct gputop_frame *added = gputop_stream_add_frame(
			script->stream, ++script->number, script->now_ns + frame_ns);

		added->frame_ns = frame_ns;
		added->cpu_ns = MS(frame.cpu);
		added->wait_ns = MS(frame.wait);
		added->swap_ns = MS(frame.swap);
		added->gpu_ns = frame.gpu < 0 ? GPUTOP_UNKNOWN : MS(frame.gpu);
		added->gpu_begin_ns = script->now_ns + MS(frame.gpu_lag);
		added->process_cores = frame.cores > 0 ? (float)frame.cores : NAN;
		added->busiest_thread_cores = frame.busiest > 0 ? (float)frame.busiest : NAN;
		if (frame.other > 0 || frame.ready > 0) {
			added->other_thread_cores = (float)frame.other;
			added->ready_share = (float)frame.ready;
		}
		added->tid = SCRIPT_PID;
		added->swap_interval = frame.swap_interval;
		added->experiments = frame.experiments;
		if (frame.call)
			*gputop_frame_add_call(added) = (struct gputop_frame_call){
				.name = gputop_context_add_name(script->context, frame.call),
				.call_class = frame.call_class,
				.count = 1,
				.total_ns = MS(frame.call_ms),
				.bytes = frame.call_class == GPUTOP_CALL_UPLOAD ? 100
										: GPUTOP_UNKNOWN,
				.longest_begin_ns = script->now_ns,
				.longest_ns = MS(frame.call_ms),
			};
		if (frame.place.kind) {
			script_look(script, frame.place, frame.wait);
			script_look(script, (struct gputop_wait_place){ 0 },
				    frame.cpu + frame.swap);
		}
		script->now_ns = added->end_ns;
	}
	return gputop_stream_frame(script->stream, script->stream->frames.count - 1);
}

const struct gputop_stream_summary *
script_summarize(struct script *script)
{
	gputop_summary_free(script->summary);
	gputop_session_commit(script->session);
	script->summary = gputop_summarize_run(script->session);
	return &script->summary->streams[0];
}

void
script_end(struct script *script)
{
	gputop_summary_free(script->summary);
	gputop_session_free(script->session);
}
