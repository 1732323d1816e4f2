#include "tui/viewer/tab_bar.h"

/* How much is shown of the tabs that do not share the open one's digit. */
static const struct bar_layout {
	bool all;    /* else only the first with each digit, and a plus sign for the rest */
	bool spaced; /* after a digit */
	int letters;
} layouts[] = {
	{ true, true, 99 },  { true, false, 99 }, { false, true, 99 }, { false, false, 99 },
	{ false, false, 4 }, { false, false, 3 }, { false, false, 0 },
};

size_t
gputop_tab_bar_find(const struct gputop_tab_bar *bar, const struct gputop_tab *tab)
{
	size_t place = 0;

	while (place < bar->count && bar->tabs[place].tab != tab)
		place++;
	return place;
}

static bool
shares_digit(const struct gputop_tab_bar *bar, size_t a, size_t b)
{
	return a < bar->count && b < bar->count && bar->tabs[a].digit == bar->tabs[b].digit;
}

/* Returns false if it did not fit. */
static bool
draw_tabs(struct gputop_tab_bar *bar, size_t open, struct gputop_area row,
	  const struct bar_layout *layout)
{
	int x = 1;

	gputop_draw_fill(row, GPUTOP_STYLE_PLAIN, GPUTOP_GLYPH_SPACE);
	for (size_t i = 0; i < bar->count; i++) {
		bool whole = layout->all || shares_digit(bar, i, open);
		bool first = !shares_digit(bar, i, i - 1);
		int begin = x;

		bar->places[i] = (struct gputop_area){ 0 };
		if (!first && !whole)
			continue;
		if (first)
			x = gputop_draw_text(row, x, 0, GPUTOP_STYLE_KEY, "%c%s",
					     bar->tabs[i].digit, layout->spaced ? " " : "");
		x = gputop_draw_text(row, x, 0, GPUTOP_STYLE_PLAIN, "%.*s",
				     whole ? 99 : layout->letters, bar->tabs[i].tab->name);
		if (!whole && shares_digit(bar, i, i + 1))
			x = gputop_draw_text(row, x, 0, GPUTOP_STYLE_DIM, "+");
		bar->places[i] = gputop_area_part(row, begin - 1, 0, x - begin + 2, 1);
		x += 1 + (layout->all && layout->spaced && !shares_digit(bar, i, i + 1));
	}
	return x <= row.width + 1;
}

void
gputop_draw_tab_bar(struct gputop_tab_bar *bar, const struct gputop_tab *open,
		    struct gputop_area row)
{
	size_t place = gputop_tab_bar_find(bar, open);

	for (size_t i = 0; i < GPUTOP_COUNT(layouts) && !draw_tabs(bar, place, row, &layouts[i]);)
		i++;
	gputop_draw_restyle(bar->places[place], GPUTOP_STYLE_SELECTED);
}

const struct gputop_tab *
gputop_tab_bar_key(const struct gputop_tab_bar *bar, const struct gputop_tab *open, int key)
{
	struct gputop_pointer pointer = gputop_key_pointer(key);
	size_t place = gputop_tab_bar_find(bar, open);

	if (key == GPUTOP_KEY_TAB ||
	    (bar->tabs[place].digit == key && shares_digit(bar, place, place + 1)))
		return bar->tabs[(place + 1) % bar->count].tab;
	if (key == GPUTOP_KEY_BACK_TAB)
		return bar->tabs[(place + bar->count - 1) % bar->count].tab;
	for (size_t i = 0; i < bar->count; i++) {
		if (bar->tabs[i].digit == key ||
		    (pointer.action == GPUTOP_MOUSE_PRESS &&
		     gputop_area_holds(bar->places[i], pointer.x, pointer.y)))
			return bar->tabs[i].tab;
	}
	/* A run without frames has no overview, but 1 still leads back to its start. */
	return key == '1' ? bar->tabs[0].tab : NULL;
}
