/* The drawing kit, and the reader of a program's output. */
#include "tests/harness/unit.h"
#include "tests/tui/scene.h"
#include "tui/kit/lines.h"
#include "tui/kit/table.h"
#include "tui/kit/widgets.h"

#include <stdlib.h>
#include <string.h>

static struct gputop_canvas canvas;

static struct gputop_area
blank(int width, int height, enum gputop_charset charset)
{
	canvas.charset = charset;
	return gputop_canvas_reset(&canvas, width, height);
}

#define assert_drawn(expected)                                                                     \
	do {                                                                                       \
		char *text = canvas_text(&canvas);                                                 \
		assert_string_equal(text, expected);                                               \
		free(text);                                                                        \
	} while (0)

TEST(text_is_cut_at_the_edge)
{
	struct gputop_area area = blank(6, 4, GPUTOP_CHARSET_UNICODE);

	assert_int_equal(gputop_draw_text(area, 0, 0, GPUTOP_STYLE_PLAIN, "abcdef"), 6);
	gputop_draw_text(area, 0, 1, GPUTOP_STYLE_PLAIN, "abcdefg");
	gputop_draw_text(area, 0, 2, GPUTOP_STYLE_PLAIN, "日本語だ");
	gputop_draw_right(area, 3, GPUTOP_STYLE_PLAIN, "e\u0301本");
	assert_drawn("abcdef\nabcde…\n日本 …\n   e\u0301本\n");
}

TEST(unsafe_characters_are_replaced)
{
	static const char reorder[] = { '\xe2', '\x80', '\xae', 0 };

	gputop_draw_text(blank(20, 1, GPUTOP_CHARSET_UNICODE), 0, 0, GPUTOP_STYLE_PLAIN, "%s%s.",
			 "\033[2J\a\xc2\x9b\xff\x7f%n", reorder);
	assert_drawn("?[2J????%n?.\n");
	gputop_draw_text(blank(20, 1, GPUTOP_CHARSET_ASCII), 0, 0, GPUTOP_STYLE_PLAIN,
			 "é本e\u0301.");
	assert_drawn("???e.\n");
}

TEST(paragraphs_wrap_at_spaces)
{
	struct gputop_area area = blank(7, 5, GPUTOP_CHARSET_UNICODE);

	assert_int_equal(gputop_text_rows("one two three\nunbreakable", 7), 4);
	assert_int_equal(gputop_text_rows("at 1.75 s ok", 7), 3);
	assert_int_equal(gputop_text_rows("at 1.75 so ok", 7), 2);
	gputop_draw_paragraph(&area, GPUTOP_STYLE_PLAIN, "one two three\nunbreakable");
	gputop_draw_paragraph(&area, GPUTOP_STYLE_PLAIN, "does not fit");
	assert_int_equal(area.height, 0);
	assert_drawn("one two\nthree\nunbreak\nable\ndoes n…\n");
}

TEST(bars_tell_unknown_from_zero)
{
	static const double fractions[] = { NAN, 0, 0.001, 0.625, 7 };
	struct gputop_area area = blank(4, 5, GPUTOP_CHARSET_UNICODE);

	for (size_t i = 0; i < GPUTOP_COUNT(fractions); i++)
		gputop_draw_bar(gputop_take_top(&area, 1), GPUTOP_STYLE_GOOD, fractions[i]);
	assert_drawn("\n····\n▏···\n██▌·\n████\n");
}

TEST(a_plot_keeps_its_spike)
{
	struct gputop_plot plot;

	gputop_plot_init(&plot, (struct gputop_range){ 0, 5000 }, 5);
	for (int64_t time = -100; time < 3000; time++)
		gputop_plot_add(&plot, time, time, time == 1234 ? 8 : 2, GPUTOP_STYLE_PLAIN);
	gputop_plot_add(&plot, 4500, 9000, 0, GPUTOP_STYLE_PLAIN);
	assert_near(gputop_draw_plot(blank(5, 2, GPUTOP_CHARSET_UNICODE), &plot, NAN), 8, 0);
	assert_drawn(" █\n▄█▄ _\n");
}

static void
fruit_cell(__attribute__((unused)) const void *data, size_t row, size_t column,
	   struct gputop_cell *cell)
{
	static const char *const names[] = { "pear", "apple", "fig" };
	static const double weights[] = { 2, NAN, 30 };

	if (column == 0)
		gputop_cell_text(cell, "%s", names[row]);
	else
		gputop_cell_value(cell, weights[row], "");
}

static void
draw_fruit(struct gputop_table_state *state, int key, int height)
{
	static const struct gputop_column columns[] = { { "name", 0 },
							{ "kg", 4, true },
							{ "wide", 4, true, 40 } };
	struct gputop_table table = { columns, GPUTOP_COUNT(columns), 3, fruit_cell, NULL, true };

	gputop_table_key(state, key);
	gputop_draw_table(blank(height < 4 ? 16 : 14, height, GPUTOP_CHARSET_ASCII), &table, state);
}

TEST(tables_sort_and_scroll)
{
	struct gputop_table_state table = { 0 };

	draw_fruit(&table, 0, 4);
	assert_drawn("name        kg\npear         2\napple      n/a\nfig         30\n");
	draw_fruit(&table, 's', 4);
	assert_drawn("name    v   kg\napple      n/a\nfig         30\npear         2\n");
	draw_fruit(&table, 's', 4);
	assert_drawn("name      v kg\nfig         30\npear         2\napple      n/a\n");
	assert_int_equal(table.row, 2);
	draw_fruit(&table, 'r', 4);
	assert_int_equal(table.row, 1);
	draw_fruit(&table, 's', 4);
	draw_fruit(&table, GPUTOP_KEY_END, 2);
	assert_drawn("name        kg\nfig         30 #\n");
}

TEST(a_time_fits_eight_columns)
{
	struct gputop_cell cell;

	for (int step = 0; step < 2400; step++) {
		gputop_cell_value(&cell, pow(10, step / 200.0 - 7), "ms");
		assert_in_range(strlen(cell.text), 1, 8);
	}
	gputop_cell_value(&cell, 0.0000889, "ms");
	assert_string_equal(cell.text, "88.9 ns");
}

static void
assert_lines(const char *bytes, const char *const *expected, size_t count)
{
	/* However the bytes are split between reads. */
	for (size_t split = 0; split <= strlen(bytes); split++) {
		struct gputop_session *session = gputop_session_new(&gputop_retain_live);
		struct gputop_line_reader reader = { 0 };

		gputop_lines_feed(&reader, session, bytes, split);
		gputop_lines_feed(&reader, session, bytes + split, strlen(bytes) - split);
		gputop_lines_flush(&reader, session);
		assert_int_equal(session->output.count, count);
		for (size_t i = 0; i < count; i++)
			assert_string_equal(((char **)session->output.items)[i], expected[i]);
		gputop_session_free(session);
	}
}

TEST(output_becomes_plain_lines)
{
	static const char *const expected[] = { "red", "", "100%", "a       b", "title", "", "é" };

	assert_lines("\033[1;31mred\033(B\033[m\r\n\n5%\r100%\r\nax\b\tb\n\033]0;"
		     "x\033\\title\a\n\033]open\né",
		     expected, GPUTOP_COUNT(expected));
}

TEST(a_long_line_is_split_between_characters)
{
	char bytes[GPUTOP_MAX_LINE_BYTES + 8] = "";
	char first[sizeof(bytes)] = "";

	memset(first, 'x', GPUTOP_MAX_LINE_BYTES - 3);
	snprintf(bytes, sizeof(bytes), "%.*s日本", GPUTOP_MAX_LINE_BYTES - 3, first);
	assert_lines(bytes, (const char *const[]){ first, "日本" }, 2);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(text_is_cut_at_the_edge),
		cmocka_unit_test(unsafe_characters_are_replaced),
		cmocka_unit_test(paragraphs_wrap_at_spaces),
		cmocka_unit_test(bars_tell_unknown_from_zero),
		cmocka_unit_test(a_plot_keeps_its_spike),
		cmocka_unit_test(tables_sort_and_scroll),
		cmocka_unit_test(a_time_fits_eight_columns),
		cmocka_unit_test(output_becomes_plain_lines),
		cmocka_unit_test(a_long_line_is_split_between_characters),
	};
	int failures = cmocka_run_group_tests(tests, NULL, NULL);

	gputop_canvas_free(&canvas);
	return failures;
}
