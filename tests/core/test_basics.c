/* The model's statistics, text and containers. */
#include "model/distribution.h"
#include "model/format.h"
#include "model/text.h"
#include "tests/harness/unit.h"
#include "util/index.h"
#include "util/series.h"

#include <stdlib.h>

#define assert_text(owned, expected)                                                               \
	do {                                                                                       \
		char *result = (owned);                                                            \
		assert_string_equal(result, expected);                                             \
		free(result);                                                                      \
	} while (0)

TEST(percentiles_interpolate)
{
	struct gputop_distribution values = { .exact_limit = 100 };

	assert_true(isnan(gputop_distribution_stat(&values).mean));
	for (int i = 0; i < 5; i++)
		gputop_distribution_add(&values, (double[]){ 40, 10, NAN, 30, 20 }[i]);

	struct gputop_stat stat = gputop_distribution_stat(&values);
	assert_int_equal(stat.count, 4);
	assert_near(stat.mean, 25, 0);
	assert_near(stat.min, 10, 0);
	assert_near(stat.p50, 25, 1e-12);
	assert_near(stat.p95, 38.5, 1e-12);
	assert_near(stat.p99, 39.7, 1e-12);
	assert_near(stat.max, 40, 0);
	gputop_distribution_free(&values);
}

TEST(the_slowest_share_rounds_up_to_a_whole_value)
{
	struct gputop_distribution values = { .exact_limit = 1000 };

	for (int i = 1; i <= 700; i++)
		gputop_distribution_add(&values, i);
	assert_near(gputop_distribution_top_mean(&values, 0.01), 697, 1e-9);
	gputop_distribution_add(&values, 0);
	assert_near(gputop_distribution_top_mean(&values, 0.01), 696.5, 1e-9);
	gputop_distribution_free(&values);
}

static int
compare(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

TEST(kept_and_folded_values_agree_with_a_sort)
{
	static double sorted[3001];
	uint64_t seed = 7;

	for (int round = 0; round < 40; round++) {
		struct gputop_distribution exact = { .exact_limit = 3001 },
					   folded = { .exact_limit = 50 };

		for (int i = 0; i < 3001; i++) {
			sorted[i] = exp((double)(next_random(&seed) % (round * 300 + 2)) / 1000);
			sorted[i] *= round % 2 ? 1 : -1;
			gputop_distribution_add(&exact, sorted[i]);
			gputop_distribution_add(&folded, sorted[i]);
		}
		qsort(sorted, 3001, sizeof(*sorted), compare);

		struct gputop_stat a = gputop_distribution_stat(&exact),
				   b = gputop_distribution_stat(&folded);
		double top = gputop_distribution_top_mean(&exact, 0.01);
		assert_near(a.p50, sorted[1500], 0);
		assert_near(a.p95, sorted[2850], fabs(a.p95) * 1e-9);
		assert_near(a.p99, sorted[2970], fabs(a.p99) * 1e-9);
		assert_near(b.p50, a.p50, fabs(a.p50) / 1000);
		assert_near(b.p99, a.p99, fabs(a.p99) / 1000);
		assert_near(b.mean, a.mean, 0);
		assert_near(gputop_distribution_top_mean(&folded, 0.01), top, fabs(top) / 1000);
		gputop_distribution_free(&exact);
		gputop_distribution_free(&folded);
	}
}

TEST(text_becomes_valid_and_safe)
{
	assert_text(gputop_text_clean("h\xc3\xa9\xff\n\xf0\x9f\x98\x80", 99),
		    "h\xc3\xa9\xef\xbf\xbd\n\xf0\x9f\x98\x80");
	assert_text(gputop_text_clean("a\xc3\xa9", 2), "a\xef\xbf\xbd");
	/* An overlong form, a surrogate, and a code point past the last plane. */
	assert_text(gputop_text_clean("\xc0\xaf", 99), "\xef\xbf\xbd\xef\xbf\xbd");
	assert_text(gputop_text_clean("\xed\xa0\x80", 99), "\xef\xbf\xbd\xef\xbf\xbd\xef\xbf\xbd");
	assert_text(gputop_text_clean("\xf4\x90\x80\x80", 99),
		    "\xef\xbf\xbd\xef\xbf\xbd\xef\xbf\xbd\xef\xbf\xbd");
	assert_text(gputop_text_printable("\x1b[2J\xc2\x9b\xc2\xb0\n"), "?[2J?\xc2\xb0?");
	assert_text(gputop_text_shell_word("/a/b:c"), "/a/b:c");
	assert_text(gputop_text_shell_word("it's $x"), "'it'\\''s $x'");
	assert_text(gputop_text_shell_word(""), "''");
}

TEST(numbers_read_well)
{
	assert_string_equal(gputop_format_number(NAN).text, "n/a");
	assert_string_equal(gputop_format_number(600).text, "600");
	assert_string_equal(gputop_format_number(16.666).text, "16.7");
	assert_string_equal(gputop_format_number(12345).text, "12.3k");
	assert_string_equal(gputop_format_ms(0.0123).text, "12.3 us");
	assert_string_equal(gputop_format_ms(0.00003).text, "30.0 ns");
	assert_string_equal(gputop_format_ms(0.9999).text, "1.00 ms");
	assert_string_equal(gputop_format_ms(1250).text, "1.25 s");
	assert_string_equal(gputop_format_bytes(1.5 * (1 << 30)).text, "1.50 GiB");
	assert_string_equal(gputop_format_value(75, "%").text, "75.0%");
	assert_string_equal(gputop_format_value(2e6, "ns").text, "2.00 ms");
	assert_string_equal(gputop_format_value(1950, "MHz").text, "1950 MHz");
	assert_string_equal(gputop_format_value(NAN, "W").text, "n/a");
}

TEST(an_index_numbers_keys_in_order)
{
	struct gputop_index index = { 0 };

	for (uint32_t i = 0; i < 2000; i++)
		assert_int_equal(gputop_index_add(&index, &(uint32_t){ i % 1000 * 7 }, 4),
				 i % 1000);
	assert_int_equal(gputop_index_find(&index, &(uint32_t){ 8 }, 4), GPUTOP_NONE);
	assert_memory_equal(gputop_index_key(&index, 3), &(uint32_t){ 21 }, 4);
	gputop_index_free(&index);
}

TEST(a_series_never_forgets_fresh_items)
{
	struct gputop_series series = GPUTOP_SERIES_OF(int64_t);

	for (int64_t i = 0; i < 100; i++)
		*(int64_t *)gputop_series_append(&series) = i * 10;
	series.fresh = 30;
	assert_int_equal(gputop_series_trim(&series, 10, NULL), 30);
	assert_int_equal(gputop_series_search(&series, 0, 305), 1);
	series.fresh = series.count;
	assert_int_equal(gputop_series_trim(&series, 10, NULL), 60);
	assert_int_equal(*(int64_t *)series.items, 900);
	gputop_series_free(&series, NULL);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(percentiles_interpolate),
		cmocka_unit_test(the_slowest_share_rounds_up_to_a_whole_value),
		cmocka_unit_test(kept_and_folded_values_agree_with_a_sort),
		cmocka_unit_test(text_becomes_valid_and_safe),
		cmocka_unit_test(numbers_read_well),
		cmocka_unit_test(an_index_numbers_keys_in_order),
		cmocka_unit_test(a_series_never_forgets_fresh_items),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
