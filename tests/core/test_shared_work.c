/* Work in a context that ends no frames counts in the process's frames. */
#include "model/frames/decoder.h"
#include "tests/core/script.h"

#include <string.h>

#define WINDOW_THREAD 7
#define LOADER_THREAD 8

struct sender {
	struct gputop_frame_decoder decoder;
	uint64_t number;
};

static struct gputop_session *session;
static struct sender window, scene;

static void
open_sender(struct sender *sender, uint32_t number)
{
	struct {
		struct gputop_record header;
		char text[16];
	} name = { { GPUTOP_RECORD_NAME, sizeof(name), 0 }, "glLinkProgram" };

	*sender = (struct sender){ 0 };
	sender->decoder.assembler.context = gputop_session_add_context(session, 1, number, 0);
	sender->decoder.assembler.window =
		(struct gputop_frame_window){ GPUTOP_ALL_TIME, INT64_MAX };
	gputop_frame_decoder_read(&name.header, &sender->decoder);
}

static int
set_up(__attribute__((unused)) void **state)
{
	session = gputop_session_new(&gputop_retain_all);
	open_sender(&window, 1);
	open_sender(&scene, 2);
	return 0;
}

static void
finish(void)
{
	gputop_frame_decoder_finish(&window.decoder);
	gputop_frame_decoder_finish(&scene.decoder);
	gputop_session_commit(session);
}

static int
tear_down(__attribute__((unused)) void **state)
{
	gputop_session_free(session);
	return 0;
}

static void
send_frame(struct sender *sender, double end_ms, uint32_t draws, uint8_t flags, uint32_t tid)
{
	struct gputop_frame_record record = {
		.header = { GPUTOP_RECORD_FRAME, sizeof(record), tid },
		.frame = ++sender->number,
		.swap_begin_ns = MS(end_ms - 1),
		.swap_end_ns = MS(end_ms),
		.draws = draws,
		.flags = flags,
	};

	gputop_frame_decoder_read(&record.header, &sender->decoder);
}

static void
send_gpu(struct sender *sender, double gpu_ms)
{
	struct gputop_gpu_record record = {
		{ GPUTOP_RECORD_GPU, sizeof(record) }, sender->number, 0, MS(gpu_ms)
	};

	gputop_frame_decoder_read(&record.header, &sender->decoder);
}

static void
send_link(struct sender *sender, double end_ms)
{
	struct {
		struct gputop_record header;
		uint64_t frame;
		struct gputop_call_entry call;
	} record = { { GPUTOP_RECORD_CALLS, sizeof(record), 1 },
		     sender->number + 1,
		     { .call_class = GPUTOP_CALL_SHADER,
		       .count = 1,
		       .total_ns = MS(1),
		       .longest_ns = MS(1) } };

	gputop_frame_decoder_read(&record.header, &sender->decoder);
	send_frame(sender, end_ms, 0, GPUTOP_FRAME_IS_WORK, LOADER_THREAD);
}

static const struct gputop_frame *
frame_at(size_t index)
{
	return gputop_stream_frame(window.decoder.assembler.context->streams[0], index);
}

TEST(a_frame_waits_for_the_gpu_time_of_its_work)
{
	for (int i = 1; i <= 5; i++) {
		send_gpu(&scene, i - 1);
		send_frame(&scene, 10 * i - 5, 300, GPUTOP_FRAME_IS_WORK | GPUTOP_FRAME_AWAITS_GPU,
			   WINDOW_THREAD);
		send_frame(&window, 10 * i, 2, GPUTOP_FRAME_AWAITS_GPU, WINDOW_THREAD);
		send_gpu(&window, 0.5);
		gputop_session_commit(session);
		assert_int_equal(session->contexts[0]->streams[0]->frames.fresh, i - 1);
	}
	finish();
	for (size_t i = 0; i < 4; i++) {
		assert_int_equal(frame_at(i)->draws, 302);
		assert_int_equal(frame_at(i)->shared_draws, 300);
		assert_int_equal(frame_at(i)->gpu_ns, MS((double)i + 1.5));
	}
	assert_int_equal(frame_at(4)->draws, 302);
	assert_true(frame_at(4)->gpu_ns == GPUTOP_UNKNOWN);
	assert_string_equal(
		gputop_context_name(session->contexts[0], session->contexts[0]->passes[0].name),
		"context 2");
	assert_int_equal(session->contexts[1]->streams[0]->frames.count, 0);
}

TEST(a_loader_s_calls_keep_their_thread_and_context)
{
	for (int i = 1; i <= 1000; i++) {
		send_link(&scene, i);
		gputop_session_commit(session);
		assert_int_equal(session->contexts[1]->work.count, 1);
	}
	send_frame(&window, 2000, 1, 0, WINDOW_THREAD);
	finish();

	const struct gputop_frame_detail *detail = frame_at(0)->detail;
	assert_int_equal(detail->call_count, 1);
	assert_int_equal(detail->calls[0].count, 1000);
	assert_int_equal(detail->calls[0].total_ns, MS(1000));
	assert_int_equal(detail->calls[0].tid, LOADER_THREAD);
	assert_int_equal(detail->calls[0].context, 2);
	assert_int_equal(gputop_frame_call_ns(frame_at(0), GPUTOP_CALL_SHADER), 0);
}

TEST(work_between_a_context_s_own_frames_loses_none)
{
	send_frame(&window, 10, 1, 0, WINDOW_THREAD);
	send_frame(&window, 15, 4, GPUTOP_FRAME_IS_WORK, WINDOW_THREAD);
	send_frame(&window, 20, 1, 0, WINDOW_THREAD);
	finish();
	assert_int_equal(frame_at(1)->number, 2);
	assert_int_equal(frame_at(1)->frame_ns, MS(10));
	assert_int_equal(frame_at(1)->draws, 5);
	assert_int_equal(session->notice_count, 0);
}

TEST(results_that_never_come_hold_frames_only_briefly)
{
	send_frame(&scene, 5, 9, GPUTOP_FRAME_IS_WORK | GPUTOP_FRAME_AWAITS_GPU, LOADER_THREAD);
	for (int i = 1; i <= 60; i++) {
		send_frame(&window, 10 * i, 1, 0, WINDOW_THREAD);
		gputop_session_commit(session);
	}
	assert_int_equal(session->contexts[0]->streams[0]->frames.fresh, 60);
	assert_int_equal(frame_at(0)->draws, 10);
	finish();
}

TEST(work_that_no_frame_follows_is_mentioned)
{
	send_link(&scene, 5);
	send_frame(&scene, 9, 12, GPUTOP_FRAME_IS_WORK, LOADER_THREAD);
	finish();
	assert_int_equal(session->notice_count, 1);
	assert_non_null(
		strstr(session->notices[0].text, "12 draws, 0 dispatches and 1 timed calls"));
}

TEST(calls_alone_do_not_claim_that_nothing_was_drawn)
{
	send_link(&scene, 5);
	send_frame(&scene, 9, 0, GPUTOP_FRAME_IS_WORK, LOADER_THREAD);
	finish();
	assert_non_null(strstr(session->notices[0].text, "leave it out: at least 1 timed calls."));
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int
main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(a_frame_waits_for_the_gpu_time_of_its_work),
		CASE(a_loader_s_calls_keep_their_thread_and_context),
		CASE(work_between_a_context_s_own_frames_loses_none),
		CASE(results_that_never_come_hold_frames_only_briefly),
		CASE(work_that_no_frame_follows_is_mentioned),
		CASE(calls_alone_do_not_claim_that_nothing_was_drawn),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
