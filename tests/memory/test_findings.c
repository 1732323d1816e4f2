/* Leaks and churn, in made-up runs of 60 frames a second. */
#include "model/cpu/cpu.h"
#include "model/device/devices.h"
#include "model/memory/decoder.h"
#include "model/memory/summary.h"
#include "tests/harness/unit.h"
#include "util/clock.h"
#include "util/memory.h"

#include <stdlib.h>

#define FRAME_NS (GPUTOP_NS_PER_S / 60)
#define OBJECT_BYTES 1000
#define FRAMES 6000

static struct gputop_session *session;
static struct gputop_memory_process *process;
static struct gputop_memory_summary *summary;

static void
add_group(enum gputop_object_kind kind, bool is_placed, const char *heap)
{
	assert_true(gputop_memory_add_group(process, kind, is_placed,
					    (const char *[]){ "shape", "", heap }));
}

static int
begin(__attribute__((unused)) void **state)
{
	session = gputop_session_new(&gputop_retain_live);
	process = gputop_memory_add_process(session->memory, 7);
	add_group(GPUTOP_OBJECT_TEXTURE, false, "");
	return 0;
}

static int
end(__attribute__((unused)) void **state)
{
	gputop_memory_summary_free(summary);
	summary = NULL;
	gputop_session_free(session);
	return 0;
}

static const struct gputop_process_memory *
summarize(const struct gputop_range *range)
{
	gputop_session_commit(session);
	gputop_memory_summary_free(summary);
	summary = gputop_memory_summarize(session->memory, range);
	assert_int_equal(summary->count, 1);
	return summary->items;
}

/* Every group follows `count_at`. */
static const struct gputop_process_memory *
play(int (*count_at)(int frame))
{
	for (int frame = 15; frame <= FRAMES; frame += 15) {
		struct gputop_group_figures figures[2];
		struct gputop_census census = { frame * FRAME_NS, frame, true, 0, 0, figures };

		for (; census.count < process->groups.count; census.count++)
			figures[census.count] = (struct gputop_group_figures){
				census.count, (uint32_t)count_at(frame),
				.bytes = count_at(frame) * OBJECT_BYTES
			};
		assert_true(gputop_memory_add_census(process, &census));
	}
	return summarize(NULL);
}

/* clang-format off */
static int on_top_of_500(int frame) { return 500 + frame; }
static int slowly(int frame) { return 30 + frame / 100; }
static int from_halfway(int frame) { return frame < 3000 ? 200 : 200 + (frame - 3000); }
static int under_garbage(int frame) { return frame / 2 + frame % 300; }
static int cache(int frame) { return frame < 5000 ? frame : 5000; }
static int slowing_cache(int frame) { return (int)(1000 * (1 - exp(-frame / 1500.0))); }
static int three_levels(int frame) { return 100 * (frame / 2100); }
static int level_at_the_end(int frame) { return frame < 5700 ? 10 : frame - 5690; }
static int garbage(int frame) { return frame % 700; }
static int a_few(int frame) { return frame / 900; }
/* clang-format on */

static const struct history {
	int (*count_at)(int frame);
	int leaked, tolerance;
} histories[] = {
	{ on_top_of_500, 6000 },
	{ slowly, 60, 1 },
	{ from_halfway, 3000, 30 },
	{ under_garbage, 3000, 150 },
	{ cache },
	{ slowing_cache },
	{ three_levels },
	{ level_at_the_end },
	{ garbage },
	{ a_few },
};

TEST(only_steady_growth_is_a_leak)
{
	for (size_t i = 0; i < GPUTOP_COUNT(histories); i++) {
		begin(NULL);

		const struct gputop_process_memory *found = play(histories[i].count_at);
		if (found->leak_count != (histories[i].leaked > 0))
			fail_msg("history %zu has %zu leaks", i, found->leak_count);
		assert_near(found->leaked_bytes, histories[i].leaked * OBJECT_BYTES,
			    histories[i].tolerance * OBJECT_BYTES);
		assert_in_range(process->kept_count, 1, GPUTOP_KEPT_CENSUSES);
		end(NULL);
	}
}

TEST(a_range_has_its_own_figures)
{
	struct gputop_range first_half = { 0, 2990 * FRAME_NS };

	session->range = (struct gputop_range){ 4000 * FRAME_NS + 1, 5010 * FRAME_NS + 1 };
	const struct gputop_process_memory *found = play(from_halfway);
	assert_int_equal(found->peak_bytes, 2210 * OBJECT_BYTES);
	assert_near(found->leaks->trend.count, 1010, 15);
	end(NULL);

	begin(NULL);
	play(from_halfway);
	found = summarize(&first_half);
	assert_int_equal(found->peak_bytes, 200 * OBJECT_BYTES);
	assert_int_equal(found->leaked_bytes, 0);
}

TEST(an_image_and_its_allocation_count_once)
{
	struct gputop_object_group *image = gputop_series_at(&process->groups, 0);

	image->is_placed = true;
	add_group(GPUTOP_OBJECT_ALLOCATION, false, "heap 0");

	const struct gputop_process_memory *found = play(on_top_of_500);
	assert_int_equal(found->bytes, 6500 * OBJECT_BYTES);
	assert_int_equal(found->heaps->amount.bytes, 6500 * OBJECT_BYTES);
	assert_int_equal(found->leak_count, 2);
	assert_int_equal(found->leaked_bytes, 6000 * OBJECT_BYTES);
}

TEST(the_drivers_figure_is_shown_while_it_is_current)
{
	struct gputop_device_use uses[] = { { 6, .memory_bytes = 1 }, { 7, .memory_bytes = 7e6 } };
	struct gputop_device_sample sample = { 5950 * FRAME_NS, 5960 * FRAME_NS, .use_count = 2,
					       .uses = uses };
	struct gputop_group_figures doubled = { .count = 13000, .bytes = 13000 * OBJECT_BYTES };
	struct gputop_device *device = gputop_devices_add(session->devices, "gpu");

	gputop_device_add_process(device, 6);
	gputop_device_add_process(device, 7);
	gputop_device_add_sample(device, &sample);
	assert_near(play(on_top_of_500)->driver_bytes, 7e6, 0);
	gputop_memory_add_census(
		process, &(struct gputop_census){ 6001 * FRAME_NS, 6001, true, 0, 1, &doubled });
	assert_true(isnan(summarize(NULL)->driver_bytes));
}

static void
add_origin(const char *function, int64_t made_after, int64_t freed_after)
{
	struct gputop_cpu *cpu = session->cpu;
	struct gputop_cpu_location location = {
		gputop_cpu_add_function(cpu, function, gputop_cpu_add_module(cpu, "game")),
		GPUTOP_NONE
	};
	uint32_t stack =
		gputop_cpu_add_stack(cpu, GPUTOP_NONE, gputop_cpu_add_location(cpu, location));

	assert_true(gputop_memory_set_origin(
		process, process->origin_count,
		(struct gputop_object_origin){ made_after * FRAME_NS, 0, stack, freed_after }));
}

TEST(the_creator_is_that_of_the_objects_that_lived)
{
	add_origin("scratch", 4096, 4096);
	add_origin("scratch", 4096, 4096);
	add_origin("new_canvas", 4096, FRAMES);
	assert_string_equal(play(on_top_of_500)->leaks->text,
			    "6000 x shape, 5.72 MiB, 1000 B a frame, created in new_canvas");
}

TEST(objects_made_after_the_range_do_not_name_the_creator)
{
	add_origin("new_canvas", 2048, GPUTOP_UNKNOWN);
	add_origin("scratch", 4096, 4096);
	add_origin("scratch", 4096, 4096);
	play(on_top_of_500);
	assert_string_equal(summarize(&(struct gputop_range){ 0, 4000 * FRAME_NS })->leaks->creator,
			    "new_canvas");
}

TEST(lost_records_take_the_creator_but_no_figure)
{
	struct gputop_memory_decoder decoder = { session->memory, process };

	add_origin("perhaps_freed", 4096, GPUTOP_UNKNOWN);
	gputop_memory_decoder_lost(&decoder);
	assert_string_equal(play(on_top_of_500)->leaks->text,
			    "6000 x shape, 5.72 MiB, 1000 B a frame");
}

TEST(the_board_is_read_as_of_the_last_frame)
{
	struct gputop_memory_decoder decoder = { session->memory, process };
	struct gputop_object_board *board = gputop_alloc(1, sizeof(*board));

	board->frames = board->tallies[0].changed_after = 10;
	board->changed_ns = 500;
	board->tallies[0].before.bytes = 100;
	board->tallies[0].now.bytes = 70;
	gputop_memory_decoder_count(&decoder, board, NULL, 1000, 400);
	gputop_memory_decoder_count(&decoder, board, NULL, 2000, 400);
	assert_int_equal(summarize(NULL)->bytes, 100);
	assert_int_equal(process->levels.count, 2);

	/* A frame has ended since the last change, which the board does not know. */
	gputop_memory_decoder_count(&decoder, board, NULL, 3000, 2500);
	assert_int_equal(summarize(NULL)->bytes, 70);

	board->frames = 12;
	board->tallies[0].now.bytes = -1;
	gputop_memory_decoder_count(&decoder, board, NULL, 4000, 2500);
	assert_int_equal(summarize(NULL)->bytes, 70);
	gputop_memory_decoder_finish(&decoder);
	free(board);
}

TEST(the_board_waits_for_the_censuses_in_the_ring)
{
	struct gputop_memory_decoder decoder = { session->memory, process };
	struct gputop_object_board *board = gputop_alloc(1, sizeof(*board));
	struct gputop_object_census_record unread = {
		{ GPUTOP_OBJECT_RECORD_CENSUS, sizeof(unread) }, .time_ns = 500, .frames = 200
	};
	_Atomic uint64_t head = sizeof(unread);
	struct gputop_ring ring = { &head };

	board->frames = 400;
	assert_false(gputop_memory_decoder_count(&decoder, board, &ring, 1000, 900));
	gputop_memory_decoder_read(&unread.header, &decoder);
	ring.position = head;
	assert_true(gputop_memory_decoder_count(&decoder, board, &ring, 2000, 900));
	gputop_session_commit(session);
	assert_int_equal(process->kept_count, 2);
	assert_int_equal(process->kept[0].frames, 200);
	assert_int_equal(process->kept[1].frames, 400);
	gputop_memory_decoder_finish(&decoder);
	free(board);
}

int
main(void)
{
#define IN_SESSION(test) cmocka_unit_test_setup_teardown(test, begin, end)
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_steady_growth_is_a_leak),
		IN_SESSION(a_range_has_its_own_figures),
		IN_SESSION(an_image_and_its_allocation_count_once),
		IN_SESSION(the_drivers_figure_is_shown_while_it_is_current),
		IN_SESSION(the_creator_is_that_of_the_objects_that_lived),
		IN_SESSION(objects_made_after_the_range_do_not_name_the_creator),
		IN_SESSION(lost_records_take_the_creator_but_no_figure),
		IN_SESSION(the_board_is_read_as_of_the_last_frame),
		IN_SESSION(the_board_waits_for_the_censuses_in_the_ring),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
