#include "tui/kit/screen.h"

#include "tui/kit/keys.h"
#include "tui/kit/rescue.h"
#include "tui/kit/theme.h"
#include "util/clock.h"

#include <errno.h>
#include <langinfo.h>
#include <locale.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <term.h>
#include <termios.h>
#include <unistd.h>

#define MAX_SIDE 2000
#define ESCAPE_DELAY_MS 25

static SCREEN *screen;
static bool suspended;
static struct gputop_canvas canvas;
static struct gputop_canvas shown; /* no cells: nothing is known to be on the terminal */

/* A terminal that is not our controlling one has no background. */
static bool
in_foreground(void)
{
	pid_t group = tcgetpgrp(STDIN_FILENO);

	return group <= 0 || group == getpgrp();
}

static const char *
capability(const char *name)
{
	const char *text = tigetstr(name);

	return text ? text : "";
}

const char *
gputop_screen_obstacle(void)
{
	bool can_move;
	int status;

	if (!isatty(STDOUT_FILENO))
		return "the output is not a terminal";
	if (!isatty(STDIN_FILENO))
		return "the input is not a terminal";
	if (!in_foreground())
		return "gputop is in the background";
	if (setupterm(NULL, STDOUT_FILENO, &status) != OK)
		return "TERM names no known terminal";
	can_move = *capability("cup");
	del_curterm(cur_term);
	return can_move ? NULL : "the terminal that TERM names cannot move its cursor";
}

static enum gputop_charset
pick_charset(void)
{
	const char *name = termname();

	if (strcmp(nl_langinfo(CODESET), "UTF-8") != 0 || !strncmp(name, "vt", 2))
		return GPUTOP_CHARSET_ASCII;
	/* The console's fonts lack the partial blocks. */
	return strncmp(name, "linux", 5) ? GPUTOP_CHARSET_UNICODE : GPUTOP_CHARSET_UNICODE_TEXT;
}

static char farewell[256];

static int
add_to_farewell(int byte)
{
	size_t length = strlen(farewell);

	if (length + 1 < sizeof(farewell))
		farewell[length] = (char)byte;
	return byte;
}

/* What endwin() would send, for a signal handler that cannot call it. */
static void
compose_farewell(void)
{
	static const char *const names[] = { "sgr0", "op", "ll", "cnorm", "rmkx", "rmcup" };

	memset(farewell, 0, sizeof(farewell));
	for (size_t i = 0; i < GPUTOP_COUNT(names); i++)
		tputs(capability(names[i]), 1, add_to_farewell);
	/* XTerm Control Sequences, "Mouse Tracking": terminfo has no plain name for this. */
	if (*capability("kmous"))
		tputs("\033[?1006;1000l", 1, add_to_farewell);
}

/* Ctrl-S would block our writes, and with them the event loop. */
static void
set_modes(void)
{
	struct termios modes;

	cbreak();
	noecho();
	nonl();
	if (tcgetattr(STDIN_FILENO, &modes) == 0) {
		modes.c_iflag &= ~(tcflag_t)IXON;
		tcsetattr(STDIN_FILENO, TCSANOW, &modes);
		def_prog_mode();
	}
	nodelay(stdscr, TRUE);
	keypad(stdscr, TRUE);
	leaveok(stdscr, TRUE);
	curs_set(0);
	typeahead(-1);
	set_escdelay(ESCAPE_DELAY_MS);
	mousemask(BUTTON1_PRESSED | BUTTON1_RELEASED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
	mouseinterval(0);
}

int
gputop_screen_open(struct gputop_error *error)
{
	setlocale(LC_CTYPE, "");
	gputop_rescue_arm(farewell);
	screen = newterm(NULL, stdout, stdin);
	if (!screen) {
		gputop_rescue_disarm();
		return gputop_fail(error, -ENOTTY, "ncurses cannot use this terminal; check TERM");
	}
	compose_farewell();
	set_modes();
	canvas.charset = pick_charset();
	canvas.colours = gputop_theme_init();
	/* Until it has been resumed once, ncurses 6.4 makes a write() for each move of the cursor.
	 */
	endwin();
	refresh();
	suspended = false;
	return 0;
}

void
gputop_screen_suspend(void)
{
	if (suspended)
		return;
	suspended = true;
	endwin();
	fflush(stdout);
	gputop_rescue_disarm();
}

void
gputop_screen_close(void)
{
	gputop_screen_suspend();
	delscreen(screen);
	gputop_canvas_free(&canvas);
	gputop_canvas_free(&shown);
	setlocale(LC_CTYPE, "C");
}

void
gputop_screen_invalidate(void)
{
	clearok(curscr, TRUE);
	if (!suspended && in_foreground())
		reset_prog_mode();
}

static void
follow_size(void)
{
	struct winsize size;
	int rows, width;

	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_row == 0 || size.ws_col == 0)
		return;
	rows = gputop_clamp(size.ws_row, 1, MAX_SIDE);
	width = gputop_clamp(size.ws_col, 1, MAX_SIDE);
	if (rows != LINES || width != COLS) {
		resize_term(rows, width);
		clearok(curscr, TRUE);
	}
}

bool
gputop_screen_begin(struct gputop_area *area)
{
	struct pollfd output = { .fd = STDOUT_FILENO, .events = POLLOUT };

	/* A terminal that is behind, as over a slow link, skips draws. */
	if (!in_foreground() || poll(&output, 1, 0) != 1 || output.revents != POLLOUT)
		return false;
	if (suspended) {
		gputop_rescue_arm(farewell);
		suspended = false;
		refresh();
	}
	follow_size();
	*area = gputop_canvas_reset(&canvas, COLS, LINES);
	return true;
}

static void
show_row(int y, const struct gputop_canvas_cell *before)
{
	const struct gputop_canvas_cell *cells = &canvas.cells[y * canvas.width];

	for (int x = 0; x < canvas.width; x++) {
		wchar_t text[] = { (wchar_t)cells[x].character, (wchar_t)cells[x].accent, 0 };
		attr_t attributes;
		cchar_t cell;
		short pair;

		if (cells[x].character == 0 ||
		    (before && !memcmp(&before[x], &cells[x], sizeof(*cells))))
			continue;
		gputop_theme_look(&cells[x], &attributes, &pair);
		setcchar(&cell, text, attributes, pair, NULL);
		mvadd_wch(y, x, &cell);
	}
}

void
gputop_screen_show(void)
{
	bool known = shown.cells && shown.width == canvas.width && shown.height == canvas.height;
	size_t row_bytes = (size_t)canvas.width * sizeof(*canvas.cells);

	if (!known)
		gputop_canvas_reset(&shown, canvas.width, canvas.height);
	for (int y = 0; y < canvas.height; y++) {
		size_t first = (size_t)y * (size_t)canvas.width;

		if (known && memcmp(&shown.cells[first], &canvas.cells[first], row_bytes) == 0)
			continue;
		show_row(y, known ? &shown.cells[first] : NULL);
		memcpy(&shown.cells[first], &canvas.cells[first], row_bytes);
	}
	refresh();
}

static int
mouse_key(MEVENT event)
{
	static const mmask_t masks[] = {
		[GPUTOP_MOUSE_PRESS] = BUTTON1_PRESSED,
		[GPUTOP_MOUSE_RELEASE] = BUTTON1_RELEASED,
		[GPUTOP_MOUSE_WHEEL_UP] = BUTTON4_PRESSED,
		[GPUTOP_MOUSE_WHEEL_DOWN] = BUTTON5_PRESSED,
	};

	for (enum gputop_mouse action = 0; action < GPUTOP_COUNT(masks); action++) {
		if (event.bstate & masks[action])
			return gputop_pointer_key(
				(struct gputop_pointer){ action, event.x, event.y });
	}
	return GPUTOP_KEY_NONE;
}

/* Events that come together are one KEY_MOUSE, and getmouse(3) gives the last of them first. */
static MEVENT events[8];
static size_t event_count;

static int
next_mouse_key(void)
{
	int key = GPUTOP_KEY_NONE;

	while (key == GPUTOP_KEY_NONE && event_count > 0)
		key = mouse_key(events[--event_count]);
	return key;
}

int
gputop_screen_key(void)
{
	static const int meanings[][2] = {
		{ KEY_UP, GPUTOP_KEY_UP },
		{ KEY_DOWN, GPUTOP_KEY_DOWN },
		{ KEY_LEFT, GPUTOP_KEY_LEFT },
		{ KEY_RIGHT, GPUTOP_KEY_RIGHT },
		{ KEY_PPAGE, GPUTOP_KEY_PAGE_UP },
		{ KEY_NPAGE, GPUTOP_KEY_PAGE_DOWN },
		{ KEY_HOME, GPUTOP_KEY_HOME },
		{ KEY_END, GPUTOP_KEY_END },
		{ KEY_BTAB, GPUTOP_KEY_BACK_TAB },
		{ KEY_ENTER, GPUTOP_KEY_ENTER },
		{ '\r', GPUTOP_KEY_ENTER },
		{ KEY_BACKSPACE, GPUTOP_KEY_BACKSPACE },
		{ '\b', GPUTOP_KEY_BACKSPACE },
		{ KEY_F(1), '?' },
		{ KEY_F(10), 'q' },
	};
	int key = next_mouse_key();

	if (key != GPUTOP_KEY_NONE)
		return key;
	while (!suspended && in_foreground() && (key = getch()) != ERR) {
		for (size_t i = 0; i < GPUTOP_COUNT(meanings); i++) {
			if (key == meanings[i][0])
				return meanings[i][1];
		}
		while (key == KEY_MOUSE && event_count < GPUTOP_COUNT(events) &&
		       getmouse(&events[event_count]) == OK)
			event_count++;
		if (event_count > 0 && (key = next_mouse_key()) != GPUTOP_KEY_NONE)
			return key;
		if (key == '\f')
			gputop_screen_invalidate();
		else if (key > 0 && key < 0x80)
			return key;
	}
	return GPUTOP_KEY_NONE;
}
