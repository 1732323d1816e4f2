#include "query/gl/timer.h"

#include "protocol/clock.h"

/* Drivers reset a GPU that hangs for far less, so a longer span is garbage. */
#define MAX_SPAN_NS (60 * GPUTOP_NS_PER_S)
#define FIRST_CALIBRATION_NS GPUTOP_NS_PER_S
#define LATER_CALIBRATION_NS (10 * GPUTOP_NS_PER_S)
#define MIN_COUNTER_BITS 24

static void
distrust(struct gputop_timer *timer)
{
	timer->trusted_from = timer->head;
	timer->clock.is_set = false;
	timer->next_calibration_ns = 0;
	gputop_output_notice(timer->output, GPUTOP_TOPIC_GPU_TIME,
			     "The driver reported a break in its timer (a change of clock or power "
			     "state), so the frames in flight at that moment have no GPU time.");
}

/* Reading the flag clears it, so remember it for the program. */
static bool
take_disjoint(struct gputop_timer *timer)
{
	bool flag = timer->gl->features & GPUTOP_GL_HAS_DISJOINT &&
		    gputop_gl_integer(timer->gl, GPUTOP_GL_GPU_DISJOINT);

	timer->owes_disjoint |= flag;
	return flag;
}

bool
gputop_timer_share_disjoint(struct gputop_timer *timer, bool flag)
{
	bool owed = timer->owes_disjoint;

	if (flag && timer->works)
		distrust(timer);
	timer->owes_disjoint = false;
	return flag || owed;
}

void
gputop_timer_start(struct gputop_timer *timer, struct gputop_objects *objects,
		   struct gputop_output *output)
{
	struct gputop_gl *gl = objects->gl;
	GLint bits = 0;

	timer->gl = gl;
	timer->objects = objects;
	timer->output = output;
	if (gl->features & GPUTOP_GL_HAS_TIMER)
		gl->GetQueryiv(GL_TIMESTAMP, GL_QUERY_COUNTER_BITS, &bits);
	if (bits < MIN_COUNTER_BITS) {
		gputop_output_notice(output, GPUTOP_TOPIC_GPU_TIME,
				     "No GPU times: this driver has no timestamp queries (%s). The "
				     "device's own load may still be available.",
				     gl->es ? "GL_EXT_disjoint_timer_query" : "GL_ARB_timer_query");
		return;
	}
	timer->works = true;
	timer->clock.bits = bits < 64 ? bits : 64;
	take_disjoint(timer);
	gputop_timer_calibrate(timer, gputop_now_ns());
}

void
gputop_timer_calibrate(struct gputop_timer *timer, int64_t now_ns)
{
	struct gputop_gl *gl = timer->gl;
	GLint64 gpu = 0;

	if (now_ns < timer->next_calibration_ns || !timer->works || gl->blocked ||
	    !(gl->features & GPUTOP_GL_HAS_GET_64))
		return;

	int64_t before_ns = gputop_now_ns();
	gl->GetInteger64v(GL_TIMESTAMP, &gpu);
	int64_t error_ns = (gputop_now_ns() - before_ns) / 2;

	timer->next_calibration_ns =
		now_ns + (timer->clock.is_set ? LATER_CALIBRATION_NS : FIRST_CALIBRATION_NS);
	gputop_gpu_clock_add_reading(&timer->clock, (struct gputop_clock_reading){
							    gpu, before_ns + error_ns, error_ns });
}

static __attribute__((cold, noinline)) uint16_t
new_object(struct gputop_timer *timer)
{
	if (timer->head - timer->tail < GPUTOP_MAX_STAMPS)
		return gputop_objects_add(timer->objects);
	gputop_output_notice(timer->output, GPUTOP_TOPIC_GPU_TIME,
			     "The GPU fell more than %u timestamps behind, so some frames have no "
			     "GPU time. gputop never waits for it.",
			     GPUTOP_MAX_STAMPS);
	return GPUTOP_NO_OBJECT;
}

static void
stamp(struct gputop_timer *timer, bool ends_work)
{
	uint16_t index = GPUTOP_NO_OBJECT;

	if (!timer->frame.spoiled && !timer->gl->blocked &&
	    timer->frame.stamp_count < GPUTOP_MAX_FRAME_STAMPS)
		index = timer->spare_count ? timer->spares[--timer->spare_count]
					   : new_object(timer);
	if (index == GPUTOP_NO_OBJECT) {
		timer->frame.spoiled = true;
		return;
	}

	struct gputop_object *object = &timer->objects->all[index];
	timer->stamps[timer->head++ % GPUTOP_MAX_STAMPS] =
		(struct gputop_stamp){ index, ends_work };
	timer->frame.stamp_count++;
	object->issued = true;
	timer->gl->QueryCounter(object->name, GL_TIMESTAMP);
}

void
gputop_timer_work(struct gputop_timer *timer)
{
	if (!timer->works)
		return;
	timer->worked = true;
	if (!timer->open) {
		timer->open = true;
		timer->span_count++;
		stamp(timer, false);
	}
}

static void
end_work(struct gputop_timer *timer)
{
	if (timer->worked) {
		timer->worked = false;
		stamp(timer, true);
	}
}

uint16_t
gputop_timer_mark(struct gputop_timer *timer)
{
	/* A group in a display list that is being compiled has no bearing on the frame's total. */
	if (timer->worked && !timer->gl->blocked)
		end_work(timer);
	return timer->frame.stamp_count;
}

void
gputop_timer_split(struct gputop_timer *timer)
{
	if (!timer->open || timer->gl->blocked)
		return;
	if (timer->span_count == GPUTOP_MAX_FRAME_SPANS) {
		timer->has_unsplit_spans = true;
		return;
	}
	end_work(timer);
	timer->open = false;
}

static __attribute__((cold, noinline)) void
explain_unsplit_spans(struct gputop_timer *timer)
{
	timer->has_unsplit_spans = false;
	gputop_output_notice(timer->output, GPUTOP_TOPIC_GPU_TIME,
			     "A frame flushed or waited more than %u times. From there on, its GPU "
			     "time includes the time in which the GPU was idle.",
			     GPUTOP_MAX_FRAME_SPANS);
}

struct gputop_timer_frame
gputop_timer_end_frame(struct gputop_timer *timer)
{
	end_work(timer);
	if (timer->has_unsplit_spans)
		explain_unsplit_spans(timer);

	struct gputop_timer_frame frame = timer->frame;
	timer->frame = (struct gputop_timer_frame){ 0 };
	timer->open = false;
	timer->span_count = 0;
	return frame;
}

bool
gputop_timer_is_ready(const struct gputop_timer *timer, struct gputop_timer_frame frame)
{
	/* Queries of one kind finish in order, so the last that we still have speaks for all. */
	for (uint64_t at = timer->tail + frame.stamp_count; at-- > timer->tail;) {
		uint16_t index = timer->stamps[at % GPUTOP_MAX_STAMPS].object;

		if (timer->objects->all[index].issued)
			return gputop_objects_is_ready(timer->objects, index);
	}
	return true;
}

bool
gputop_timer_read(struct gputop_timer *timer, struct gputop_timer_frame frame)
{
	struct gputop_stamp_result *result = timer->results;
	uint64_t first = timer->tail;
	bool valid = timer->works && !frame.spoiled;
	int64_t busy_ns = 0;
	uint64_t previous = 0;

	for (; result < timer->results + frame.stamp_count; result++) {
		struct gputop_stamp next = timer->stamps[timer->tail++ % GPUTOP_MAX_STAMPS];
		const struct gputop_object *object = &timer->objects->all[next.object];

		/* A lost context leaves the zero, and a GPU that never ran the command gives one.
		 */
		*result = (struct gputop_stamp_result){ 0, busy_ns };
		timer->spares[timer->spare_count++] = next.object;
		if (valid && object->issued)
			timer->gl->GetQueryObjectui64v(object->name, GL_QUERY_RESULT, &result->gpu);
		valid = valid && result->gpu != 0;

		if (valid && next.ends_work) {
			int64_t span_ns =
				gputop_gpu_clock_difference(&timer->clock, result->gpu, previous);

			valid = span_ns >= 0 && span_ns <= MAX_SPAN_NS;
			busy_ns += valid ? span_ns : 0;
		}
		previous = result->gpu;
	}
	result->busy_before_ns = busy_ns;

	if (frame.stamp_count && take_disjoint(timer))
		distrust(timer);
	return valid && first >= timer->trusted_from;
}

struct gputop_gpu_time
gputop_timer_between(const struct gputop_timer *timer, uint16_t from, uint16_t to, int64_t near_ns)
{
	const struct gputop_stamp_result *results = timer->results;
	struct gputop_gpu_time time = {
		GPUTOP_UNKNOWN,
		results[to].busy_before_ns - results[from].busy_before_ns,
	};

	if (from < to) {
		/* The first stamp opens a span, or else ends work that began at the one before. */
		bool opens = results[from + 1].busy_before_ns == results[from].busy_before_ns;

		time.begin_ns = gputop_gpu_clock_convert(
			&timer->clock, results[opens ? from : from - 1].gpu, near_ns);
	}
	return time;
}
