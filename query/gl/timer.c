#include "query/gl/timer.h"

#include "util/clock.h"

#include <sys/param.h>

/* Drivers reset a GPU that hangs for far less, so a longer span is garbage. */
#define MAX_SPAN_NS (60 * GPUTOP_NS_PER_S)
#define FIRST_CALIBRATION_NS GPUTOP_NS_PER_S
#define LATER_CALIBRATION_NS (10 * GPUTOP_NS_PER_S)
#define MIN_COUNTER_BITS 24
#define SLOW_ANSWER_NS (15 * GPUTOP_NS_PER_US)
#define MAX_NEW_OBJECTS 64U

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
gputop_timer_start(struct gputop_timer *timer, struct gputop_query_pool *pool,
		   struct gputop_output *output)
{
	struct gputop_gl *gl = pool->gl;
	GLint bits = 0;

	timer->gl = gl;
	timer->pool = pool;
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
	if (gl->quirks & GPUTOP_QUIRK_POLL_WAITS && !(gl->features & GPUTOP_GL_HAS_GET_64)) {
		gputop_output_notice(output, GPUTOP_TOPIC_GPU_TIME,
				     "No GPU times: asking this driver for one would make the "
				     "program wait, unless the context has fences (OpenGL ES 3).");
		return;
	}
	if (gl->quirks & GPUTOP_QUIRK_STAMP_SUBMITS)
		gputop_output_notice(output, GPUTOP_TOPIC_PASSES, "%s",
				     gputop_quirk_consequence(GPUTOP_QUIRK_STAMP_SUBMITS));
	if (gl->quirks & GPUTOP_QUIRK_LAST_TILE)
		gputop_output_info(output, GPUTOP_INFO_GPU_TIME_DOUBT,
				   gputop_quirk_consequence(GPUTOP_QUIRK_LAST_TILE));
	timer->works = true;
	timer->clock.bits = gl->quirks & GPUTOP_QUIRK_36_BITS ? 36 : bits < 64 ? bits : 64;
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

bool
gputop_timer_answers_slowly(struct gputop_timer *timer)
{
	int64_t begin_ns = gputop_now_ns();
	GLint bits;

	if (timer->works && !timer->gl->blocked)
		timer->gl->GetQueryiv(GL_TIMESTAMP, GL_QUERY_COUNTER_BITS, &bits);
	return gputop_now_ns() - begin_ns > SLOW_ANSWER_NS;
}

/* Several at once, since making any of them waits for a threaded driver. */
static void
add_spares(struct gputop_timer *timer)
{
	uint64_t waiting = timer->head - timer->tail;
	uint64_t wanted = MIN(MIN(1 + waiting / 2, MAX_NEW_OBJECTS), GPUTOP_MAX_STAMPS - waiting);

	if (wanted == 0)
		gputop_output_notice(
			timer->output, GPUTOP_TOPIC_GPU_TIME,
			"The GPU fell more than %u timestamps behind, so some frames have "
			"no GPU time. gputop never waits for it.",
			GPUTOP_MAX_STAMPS);
	while (timer->spare_count < wanted) {
		uint16_t index = gputop_query_pool_add(timer->pool);

		if (index == GPUTOP_NO_QUERY)
			return;
		timer->spares[timer->spare_count++] = index;
	}
}

/* The quickest counts: at the others, a driver may do work that the program's next call saves. */
static __attribute__((cold, noinline)) void
stamp_metered(struct gputop_timer *timer, GLuint name)
{
	int64_t begin_ns = gputop_now_ns();

	timer->gl->QueryCounter(name, GL_TIMESTAMP);

	int64_t stamp_ns = gputop_now_ns() - begin_ns;
	if (timer->quickest_stamp_ns == 0 || stamp_ns < timer->quickest_stamp_ns)
		timer->quickest_stamp_ns = stamp_ns;
	timer->metered_stamps--;
}

static inline void
issue(struct gputop_timer *timer, uint16_t index, bool ends_work)
{
	struct gputop_pooled_query *object = &timer->pool->all[index];

	timer->stamps[timer->head++ % GPUTOP_MAX_STAMPS] =
		(struct gputop_stamp){ index, ends_work };
	timer->frame.stamp_count++;
	object->issued = true;
	if (timer->metered_stamps)
		stamp_metered(timer, object->name);
	else
		timer->gl->QueryCounter(object->name, GL_TIMESTAMP);
}

static __attribute__((cold, noinline)) void
stamp_with_new_object(struct gputop_timer *timer, bool ends_work)
{
	add_spares(timer);
	if (timer->spare_count)
		issue(timer, timer->spares[--timer->spare_count], ends_work);
	else
		timer->frame.spoiled = true;
}

void
gputop_timer_stamp(struct gputop_timer *timer, bool ends_work)
{
	if (timer->frame.spoiled || timer->gl->blocked ||
	    timer->frame.stamp_count >= GPUTOP_MAX_FRAME_STAMPS)
		timer->frame.spoiled = true;
	else if (timer->spare_count)
		issue(timer, timer->spares[--timer->spare_count], ends_work);
	else
		stamp_with_new_object(timer, ends_work);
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
	gputop_timer_end_work(timer);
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
	gputop_timer_end_work(timer);
	if (timer->has_unsplit_spans)
		explain_unsplit_spans(timer);

	struct gputop_timer_frame frame = timer->frame;
	timer->frame = (struct gputop_timer_frame){ 0 };
	timer->open = false;
	timer->span_count = 0;
	return frame;
}

GLsync
gputop_timer_fence(struct gputop_timer *timer)
{
	const struct gputop_gl *gl = timer->gl;

	return timer->works && !gl->blocked ? gl->FenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0)
					    : NULL;
}

bool
gputop_timer_has_passed(struct gputop_timer *timer, GLsync *fence)
{
	if (timer->gl->ClientWaitSync(*fence, 0, 0) == GL_TIMEOUT_EXPIRED)
		return false;
	timer->gl->DeleteSync(*fence);
	*fence = NULL;
	return true;
}

static const struct gputop_pooled_query *
object_at(const struct gputop_timer *timer, uint64_t place)
{
	return &timer->pool->all[timer->stamps[place % GPUTOP_MAX_STAMPS].object];
}

bool
gputop_timer_is_ready(struct gputop_timer *timer, struct gputop_timer_frame frame)
{
	uint32_t count = frame.stamp_count;

	/* Queries of one kind finish in order, so the last that we still have speaks for all. */
	while (count > 0 && !object_at(timer, timer->tail + count - 1)->issued)
		count--;
	timer->last_result = 0;
	if (count == 0)
		return true;

	uint16_t index = timer->stamps[(timer->tail + count - 1) % GPUTOP_MAX_STAMPS].object;
	if (!(timer->gl->features & GPUTOP_GL_HAS_QUERY_BUFFER) || count < frame.stamp_count ||
	    timer->gl->quirks & GPUTOP_QUIRK_FREE_POLLS)
		return gputop_query_pool_is_ready(timer->pool, index);

	/* That extension can ask and fetch in one call. */
	timer->last_result = UINT64_MAX;
	timer->gl->GetQueryObjectui64v(timer->pool->all[index].name, GL_QUERY_RESULT_NO_WAIT,
				       &timer->last_result);
	return timer->last_result != UINT64_MAX;
}

/* A result of 0 is none: the object has moved, the context is lost, or the GPU never ran it. */
static void
fetch(struct gputop_timer *timer, uint32_t count)
{
	if (timer->last_result)
		timer->results[--count].gpu = timer->last_result;
	while (count-- > 0) {
		const struct gputop_pooled_query *object = object_at(timer, timer->tail + count);

		timer->results[count].gpu = 0;
		if (object->issued)
			timer->gl->GetQueryObjectui64v(object->name, GL_QUERY_RESULT,
						       &timer->results[count].gpu);
	}
}

/* Returns whether the results make sense. The stamps' objects are free again afterwards. */
static bool
add_up(struct gputop_timer *timer, uint32_t count)
{
	struct gputop_stamp_result *results = timer->results;
	uint16_t *spares = timer->spares + timer->spare_count;
	uint64_t tail = timer->tail;
	int64_t busy_ns = 0;
	bool valid = true;

	for (uint32_t i = 0; i < count; i++) {
		struct gputop_stamp next = timer->stamps[(tail + i) % GPUTOP_MAX_STAMPS];

		spares[i] = next.object;
		results[i].busy_before_ns = busy_ns;
		if (!next.ends_work)
			continue;

		int64_t span_ns = gputop_gpu_clock_difference(&timer->clock, results[i].gpu,
							      results[i - 1].gpu);
		if (span_ns < 0 || span_ns > MAX_SPAN_NS || !results[i].gpu || !results[i - 1].gpu)
			valid = false;
		else
			busy_ns += span_ns;
	}
	results[count].busy_before_ns = busy_ns;
	timer->spare_count += count;
	timer->tail = tail + count;
	return valid;
}

bool
gputop_timer_read(struct gputop_timer *timer, struct gputop_timer_frame frame)
{
	fetch(timer, frame.stamp_count);
	if (frame.stamp_count && take_disjoint(timer))
		distrust(timer);

	bool is_trusted = timer->tail >= timer->trusted_from && timer->works && !frame.spoiled;
	return add_up(timer, frame.stamp_count) && is_trusted;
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

static struct gputop_gpu_time
between_for_pass(const void *timer, uint16_t from, uint16_t to, int64_t near_ns)
{
	return gputop_timer_between(timer, from, to, near_ns);
}

static int64_t
busy_for_pass(const void *timer, uint16_t from, uint16_t to)
{
	const struct gputop_stamp_result *results = ((const struct gputop_timer *)timer)->results;

	return results[to].busy_before_ns - results[from].busy_before_ns;
}

struct gputop_pass_clock
gputop_timer_as_pass_clock(const struct gputop_timer *timer)
{
	return (struct gputop_pass_clock){ timer, between_for_pass, busy_for_pass };
}
