/* Reports are written here byte by byte, from the hardware's documented layouts. */
#include "query/device/intel/oa/decoder.h"
#include "tests/harness/unit.h"

#include <errno.h>
#include <string.h>

enum {
	HASWELL,
	GEN8,
	ALCHEMIST,
	MEDIA,
	XE2
};
enum {
	SAMPLE = 1,
	REPORT_LOST,
	BUFFER_LOST
};

struct record {
	uint32_t type;
	uint16_t pad;
	uint16_t size;
	uint32_t words[64];
};

#define LOSS_BYTES 8

static struct record
sample(uint32_t timestamp)
{
	return (struct record){ SAMPLE, 0, sizeof(struct record), { [1] = timestamp } };
}

static void
set_wide(struct record *record, int counter, uint64_t value)
{
	record->words[4 + counter] = (uint32_t)value;
	((uint8_t *)record->words)[160 + counter] = (uint8_t)(value >> 32);
}

static int
feed(struct gputop_oa_decoder *decoder, const struct record *record)
{
	return gputop_oa_decode_records(decoder, (const uint8_t *)record, record->size);
}

TEST(counters_of_32_and_40_bits_wrap)
{
	struct gputop_oa_decoder decoder = { &gputop_oa_formats[GEN8] };
	struct record first = sample(UINT32_MAX - 9);
	struct record second = sample(20);

	first.words[3] = UINT32_MAX;
	second.words[3] = 999;
	set_wide(&first, 0, (UINT64_C(1) << 40) - 5);
	set_wide(&second, 0, 7);
	set_wide(&first, 31, UINT32_MAX);
	set_wide(&second, 31, UINT64_C(3) << 32);
	first.words[63] = UINT32_MAX - 1;
	second.words[63] = 1;
	assert_int_equal(feed(&decoder, &first), 0);
	assert_int_equal(feed(&decoder, &second), 0);

	assert_int_equal(decoder.deltas.values[0], 30);
	assert_int_equal(decoder.deltas.values[1], 1000);
	assert_int_equal(decoder.deltas.values[2], 12);
	assert_int_equal(decoder.deltas.values[33], (UINT64_C(2) << 32) + 1);
	assert_int_equal(decoder.deltas.values[53], 3);
}

TEST(alchemist_keeps_two_counters_among_the_top_bytes)
{
	struct gputop_oa_decoder decoder = { &gputop_oa_formats[ALCHEMIST] };
	struct record first = sample(0);
	struct record second = sample(0);

	second.words[4] = 5;
	second.words[40] = 0x01010101;
	second.words[46] = 0x02020202;
	set_wide(&second, 4, UINT64_C(9) << 32);
	feed(&decoder, &first);
	feed(&decoder, &second);

	assert_int_equal(decoder.deltas.values[2 + 0], 5);
	assert_int_equal(decoder.deltas.values[2 + 4], UINT64_C(9) << 32);
	assert_int_equal(decoder.deltas.values[2 + 24], 0);
	assert_int_equal(decoder.deltas.values[2 + 36], 0x01010101);
	assert_int_equal(decoder.deltas.values[2 + 37], 0x02020202);
}

TEST(sums_survive_any_number_of_wraps)
{
	struct gputop_oa_decoder decoder = { &gputop_oa_formats[GEN8] };
	uint64_t seed = 1;
	uint64_t ticks = 0;
	uint64_t events = 0;

	for (int i = 0; i < 10000; i++) {
		ticks += i ? next_random(&seed) >> 32 : 0;
		events += i ? next_random(&seed) >> 24 : 0;

		struct record record = sample((uint32_t)ticks);
		set_wide(&record, 7, events);
		feed(&decoder, &record);
	}
	assert_int_equal(decoder.deltas.values[0], ticks);
	assert_int_equal(decoder.deltas.values[2 + 7], events);
}

TEST(a_gap_is_left_out)
{
	for (uint32_t type = REPORT_LOST; type <= BUFFER_LOST; type++) {
		struct gputop_oa_decoder decoder = { &gputop_oa_formats[GEN8] };
		struct record records[] = { sample(100),  sample(110),   { type, 0, LOSS_BYTES },
					    sample(5000), { 77, 0, 16 }, sample(5007) };

		for (size_t i = 0; i < 6; i++)
			assert_int_equal(feed(&decoder, &records[i]), 0);
		assert_int_equal(decoder.deltas.values[0], 17);
		assert_int_equal(decoder.losses, 1);
	}
}

TEST(bad_framing_is_refused)
{
	static const uint16_t sizes[] = { 0, 4, 200, sizeof(struct record) + 8 };
	struct gputop_oa_decoder decoder = { &gputop_oa_formats[GEN8] };
	struct record record = sample(0);
	const uint8_t *bytes = (const uint8_t *)&record;

	assert_int_equal(gputop_oa_decode_records(&decoder, bytes, 3), -EBADMSG);
	assert_int_equal(gputop_oa_decode_reports(&decoder, bytes, 255), -EBADMSG);
	for (size_t i = 0; i < 4; i++) {
		record.size = sizes[i];
		assert_int_equal(gputop_oa_decode_records(&decoder, bytes, sizeof(record)),
				 -EBADMSG);
	}
	assert_false(decoder.has_last);
}

TEST(xe_reports_have_64_bits_and_no_headers)
{
	struct gputop_oa_decoder decoder = { &gputop_oa_formats[XE2] };
	uint64_t reports[2][72] = { { [1] = UINT64_MAX, [3] = 10, [67] = 1 },
				    { [1] = 4, [3] = 30, [67] = UINT64_C(1) << 50 } };

	assert_int_equal(
		gputop_oa_decode_reports(&decoder, (const uint8_t *)reports, sizeof(reports)), 0);
	assert_int_equal(decoder.deltas.values[0], 5);
	assert_int_equal(decoder.deltas.values[1], 20);
	assert_int_equal(decoder.deltas.values[65], (UINT64_C(1) << 50) - 1);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(counters_of_32_and_40_bits_wrap),
		cmocka_unit_test(alchemist_keeps_two_counters_among_the_top_bytes),
		cmocka_unit_test(sums_survive_any_number_of_wraps),
		cmocka_unit_test(a_gap_is_left_out),
		cmocka_unit_test(bad_framing_is_refused),
		cmocka_unit_test(xe_reports_have_64_bits_and_no_headers),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
