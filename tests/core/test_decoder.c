/* From a probe's records to frames. */
#include "model/frames/decoder.h"
#include "tests/core/script.h"

enum reading {
	NO_READING,
	BEFORE_SWAP = 1,
	AFTER_SWAP = 2,
	BOTH_SIDES = 3
};

/* Times are in milliseconds. `spin` is the CPU time inside the swap. */
struct swap {
	enum reading reading;
	double cpu, wait, swap, spin;
	uint64_t drawable;
	uint32_t tid;
	uint8_t flags;
};

struct probe {
	struct gputop_session *session;
	struct gputop_frame_decoder decoder;
	uint64_t frame;
	int64_t now_ns, cpu_ns;
};

#define SWAP(probe, ...) send_swap(probe, (struct swap){ __VA_ARGS__ })

static int
set_up(void **state)
{
	static struct probe probe;

	probe = (struct probe){ gputop_session_new(&gputop_retain_all) };
	probe.decoder.assembler.context = gputop_session_add_context(probe.session, 1, 1, 0);
	probe.decoder.assembler.window = (struct gputop_frame_window){ GPUTOP_ALL_TIME, INT64_MAX };
	*state = &probe;
	return 0;
}

static int
tear_down(void **state)
{
	struct probe *probe = *state;

	gputop_frame_decoder_finish(&probe->decoder);
	gputop_session_free(probe->session);
	return 0;
}

static void
send_swap(struct probe *probe, struct swap swap)
{
	struct gputop_frame_record record = {
		.header = { GPUTOP_RECORD_FRAME, sizeof(record), swap.tid },
		.frame = ++probe->frame,
		.drawable = swap.drawable,
		.flags = swap.flags,
	};

	record.swap_begin_ns = probe->now_ns += MS(swap.cpu) + MS(swap.wait);
	record.swap_end_ns = probe->now_ns += MS(swap.swap);
	probe->cpu_ns += MS(swap.cpu);
	record.cpu_before_swap_ns = swap.reading & BEFORE_SWAP ? probe->cpu_ns : GPUTOP_UNKNOWN;
	probe->cpu_ns += MS(swap.spin);
	record.cpu_after_swap_ns = swap.reading & AFTER_SWAP ? probe->cpu_ns : GPUTOP_UNKNOWN;
	gputop_frame_decoder_read(&record.header, &probe->decoder);
}

static void
send_gpu(struct probe *probe, uint64_t frame, double gpu_ms)
{
	struct gputop_gpu_record record = {
		{ GPUTOP_RECORD_GPU, sizeof(record) }, frame, 0, MS(gpu_ms)
	};

	gputop_frame_decoder_read(&record.header, &probe->decoder);
}

static struct gputop_stream *
stream_of(const struct probe *probe, size_t index)
{
	return probe->decoder.assembler.context->streams[index];
}

static const struct gputop_frame *
frame_at(const struct probe *probe, size_t index)
{
	return gputop_stream_frame(stream_of(probe, 0), index);
}

static void
cpu_burnt_in_the_swap_is_not_the_programs(void **state)
{
	struct probe *probe = *state;

	SWAP(probe, AFTER_SWAP, .swap = 30, .spin = 30);
	SWAP(probe, BOTH_SIDES, .cpu = 1, .wait = 10, .swap = 5, .spin = 4);
	SWAP(probe, BEFORE_SWAP, .cpu = 1, .wait = 10, .swap = 5, .spin = 4);
	SWAP(probe, BEFORE_SWAP, .cpu = 1, .wait = 10, .swap = 50, .spin = 4);
	SWAP(probe, BEFORE_SWAP, .cpu = 1, .wait = 10, .swap = 5, .spin = 4);

	assert_true(frame_at(probe, 0)->frame_ns == GPUTOP_UNKNOWN);
	assert_int_equal(frame_at(probe, 3)->frame_ns, MS(61));
	for (size_t i = 1; i < 5; i++) {
		assert_near(frame_at(probe, i)->cpu_ns, MS(1), 10);
		assert_near(frame_at(probe, i)->wait_ns, MS(10), 10);
	}
}

static void
short_frames_share_a_reading(void **state)
{
	struct probe *probe = *state;

	SWAP(probe, AFTER_SWAP);
	SWAP(probe, NO_READING, .cpu = 0.1, .wait = 0.1);
	SWAP(probe, NO_READING, .cpu = 0.1, .wait = 0.1);
	assert_int_equal(stream_of(probe, 0)->unsettled, 2);
	assert_true(frame_at(probe, 1)->cpu_ns == GPUTOP_UNKNOWN);
	SWAP(probe, BEFORE_SWAP, .cpu = 0.4, .wait = 0.4);
	assert_int_equal(stream_of(probe, 0)->unsettled, 0);
	assert_near(frame_at(probe, 1)->cpu_ns, MS(0.1), 10);
	assert_near(frame_at(probe, 3)->cpu_ns, MS(0.4), 10);
}

static void
another_threads_clock_is_not_compared(void **state)
{
	struct probe *probe = *state;

	SWAP(probe, AFTER_SWAP, .tid = 1);
	SWAP(probe, BOTH_SIDES, .cpu = 5, .tid = 2);
	SWAP(probe, BEFORE_SWAP, .cpu = 5, .tid = 2);
	assert_int_equal(frame_at(probe, 1)->frame_ns, MS(5));
	assert_true(frame_at(probe, 1)->cpu_ns == GPUTOP_UNKNOWN);
	assert_int_equal(frame_at(probe, 2)->cpu_ns, MS(5));
}

static void
late_results_go_to_the_frame_that_they_measured(void **state)
{
	struct probe *probe = *state;

	for (int i = 0; i < 4; i++)
		SWAP(probe, BOTH_SIDES, .cpu = 5, .flags = GPUTOP_FRAME_AWAITS_GPU);
	gputop_session_commit(probe->session);
	send_gpu(probe, 1, 1);
	send_gpu(probe, 3, 3);
	send_gpu(probe, 2, 2);
	assert_int_equal(stream_of(probe, 0)->unsettled, 1);
	assert_int_equal(frame_at(probe, 0)->gpu_ns, MS(1));
	assert_true(frame_at(probe, 1)->gpu_ns == GPUTOP_UNKNOWN);
	assert_int_equal(frame_at(probe, 2)->gpu_ns, MS(3));
}

static void
two_windows_do_not_double_the_rate(void **state)
{
	struct probe *probe = *state;

	for (int i = 0; i < 3; i++) {
		SWAP(probe, BOTH_SIDES, .cpu = 3, .swap = 1, .drawable = 0);
		SWAP(probe, BOTH_SIDES, .cpu = 2, .wait = 3, .swap = 1, .drawable = 9);
	}
	for (size_t i = 0; i < 2; i++) {
		const struct gputop_frame *frame = gputop_stream_frame(stream_of(probe, i), 2);

		assert_int_equal(frame->number, 3);
		assert_int_equal(frame->frame_ns, MS(10));
		assert_near(frame->cpu_ns, MS(5), 10);
		assert_int_equal(frame->swap_ns, MS(2));
	}
}

static void
a_frame_after_lost_ones_has_no_time(void **state)
{
	struct probe *probe = *state;

	SWAP(probe, BOTH_SIDES, .cpu = 5);
	probe->frame += 10;
	SWAP(probe, BOTH_SIDES, .cpu = 55);
	assert_int_equal(frame_at(probe, 1)->number, 12);
	assert_true(frame_at(probe, 1)->frame_ns == GPUTOP_UNKNOWN);
}

static void
a_late_viewer_counts_its_limit_from_where_it_joined(void **state)
{
	struct probe *probe = *state;

	probe->decoder.assembler.window = (struct gputop_frame_window){ { MS(12), INT64_MAX }, 2 };
	for (int i = 0; i < 6; i++) {
		assert_int_equal(gputop_assembler_is_complete(&probe->decoder.assembler), i >= 4);
		SWAP(probe, BOTH_SIDES, .cpu = 5);
	}
	assert_int_equal(stream_of(probe, 0)->frames.count, 2);
	assert_int_equal(stream_of(probe, 0)->first_number, 3);
}

static void
nonsense_is_rejected(void **state)
{
	struct probe *probe = *state;
	struct gputop_calls_record calls = { { GPUTOP_RECORD_CALLS, sizeof(calls), 1 } };

	SWAP(probe, BOTH_SIDES, .cpu = 5);
	SWAP(probe, BOTH_SIDES, .wait = -1);
	gputop_frame_decoder_read(&calls.header, &probe->decoder);
	gputop_frame_decoder_read(&(struct gputop_record){ GPUTOP_RECORD_NAME, 8, 0 },
				  &probe->decoder);
	gputop_frame_decoder_read(&(struct gputop_record){ 999, 8, 0 }, &probe->decoder);
	assert_int_equal(probe->decoder.rejected_records, 4);
	assert_int_equal(stream_of(probe, 0)->frames.count, 1);
}

#define PROBE_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int
main(void)
{
	const struct CMUnitTest tests[] = {
		PROBE_TEST(cpu_burnt_in_the_swap_is_not_the_programs),
		PROBE_TEST(short_frames_share_a_reading),
		PROBE_TEST(another_threads_clock_is_not_compared),
		PROBE_TEST(late_results_go_to_the_frame_that_they_measured),
		PROBE_TEST(two_windows_do_not_double_the_rate),
		PROBE_TEST(a_frame_after_lost_ones_has_no_time),
		PROBE_TEST(a_late_viewer_counts_its_limit_from_where_it_joined),
		PROBE_TEST(nonsense_is_rejected),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
