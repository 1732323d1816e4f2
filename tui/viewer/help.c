#include "tui/viewer/chrome.h"

#define KEY_COLUMNS 16

static const struct gputop_key_help common_keys[] = {
	{ "1-9", "open a tab; again, the next one with that number" },
	{ "tab", "open the next tab (shift-tab: the one before)" },
	{ "c C", "show the next context, or the one before" },
	{ "p, space", "pause the view or resume it; the program runs on" },
	{ "left/right", "move the cursor, to the slowest frame of each column" },
	{ ", .", "move it by one frame" },
	{ "n N w", "move it to the next hitch, the one before, or the worst frame" },
	{ "esc", "drop the cursor" },
	{ "+ - [ ]", "zoom in and out; pan. Tables cover only the zoomed range" },
	{ "v", "begin a selection at the cursor; again, to zoom to it" },
	{ "u 0", "undo one zoom; reset the view" },
	{ "M", "mark this moment of a live run" },
	{ "D", "time every draw of the next frame, and show that frame" },
	{ "s r", "sort a table by its next column; reverse it" },
	{ "/", "search in a table" },
	{ "mouse", "click a tab, row, title or frame; drag on a graph to zoom" },
	{ "q", "quit. A launched program ends, and an attached one runs on" },
	{ NULL },
};

static void
draw_entry(struct gputop_area area, int y, const char *name, const char *text)
{
	gputop_draw_text(area, 2, y, GPUTOP_STYLE_KEY, "%s", name);
	gputop_draw_text(area, KEY_COLUMNS, y, GPUTOP_STYLE_PLAIN, "%s", text);
}

int
gputop_draw_help(const struct gputop_tab_bar *bar, int top, struct gputop_area area)
{
	int y = -top;

	gputop_draw_text(area, 0, y++, GPUTOP_STYLE_TITLE, "Keys");
	for (const struct gputop_key_help *key = common_keys; key->keys; key++)
		draw_entry(area, y++, key->keys, key->action);
	gputop_draw_text(area, 0, y++, GPUTOP_STYLE_TITLE, "Tabs");
	for (size_t i = 0; i < bar->count; i++) {
		const struct gputop_tab *tab = bar->tabs[i].tab;
		int x = KEY_COLUMNS;

		gputop_draw_text(area, 0, y, GPUTOP_STYLE_DIM, "%c", bar->tabs[i].digit);
		draw_entry(area, y++, tab->name, tab->help ? tab->help : "");
		for (const struct gputop_key_help *key = tab->keys; key && key->keys; key++)
			x = gputop_draw_text(area, x, y, GPUTOP_STYLE_DIM, "%s%s: %s",
					     x > KEY_COLUMNS ? "  " : "", key->keys, key->action);
		y += x > KEY_COLUMNS;
	}
	return y + top;
}
