/* The viewer on a live run. */
#include "launcher/terminal/display.h"
#include "launcher/terminal/program_terminal.h"
#include "launcher/terminal/terminal.h"
#include "model/text.h"

#include <stdlib.h>

#define TICKS_PER_DRAW 3
#define LAST_LINES 20U

struct terminal {
	struct gputop_display display;
	struct gputop_program_terminal program;
	unsigned ticks;
};

static void
quit(void *live, const char *why)
{
	gputop_live_stop(live, why);
}

static int
open_service(void *state, struct gputop_live *live, struct gputop_error *error)
{
	struct terminal *terminal = state;

	live->has_screen = true;
	terminal->display = (struct gputop_display){ .quit = quit, .data = live };
	return live->program ? gputop_program_terminal_open(&terminal->program, live, error) : 0;
}

static int
begin(void *state, struct gputop_live *live, struct gputop_error *error)
{
	struct terminal *terminal = state;
	int result =
		live->program ? gputop_program_terminal_start(&terminal->program, live, error) : 0;

	return result < 0
		       ? result
		       : gputop_display_open(&terminal->display, &live->loop, live->session, error);
}

static void
tick(void *state, struct gputop_live *live)
{
	struct terminal *terminal = state;

	gputop_program_terminal_collect(&terminal->program, live->session);
	if (terminal->ticks++ % TICKS_PER_DRAW == 0)
		gputop_display_draw(&terminal->display);
}

static void
print_last_lines(const struct gputop_series *output)
{
	char *const *lines = output->items;
	size_t first = output->count > LAST_LINES ? output->count - LAST_LINES : 0;

	if (output->count == 0)
		return;
	gputop_log(first > 0 ? "the program's output ended with:" : "the program's output:");
	for (size_t i = first; i < output->count; i++) {
		char *line = gputop_text_printable(lines[i]);

		fprintf(stderr, "%s\n", line);
		free(line);
	}
	fputc('\n', stderr);
}

/* The output of a program that failed, or that never drew, is what says why. */
static void
finish(void *state, struct gputop_live *live)
{
	struct terminal *terminal = state;

	gputop_display_close(&terminal->display);
	gputop_program_terminal_close(&terminal->program, live);
	if (live->program_failed || live->session->context_count == 0)
		print_last_lines(&live->session->output);
}

static int
close_service(void *state, struct gputop_live *live,
	      __attribute__((unused)) struct gputop_error *error)
{
	struct terminal *terminal = state;

	gputop_display_close(&terminal->display);
	gputop_program_terminal_close(&terminal->program, live);
	return 0;
}

const struct gputop_service gputop_terminal_service = {
	.state_bytes = sizeof(struct terminal),
	.open = open_service,
	.begin = begin,
	.tick = tick,
	.finish = finish,
	.close = close_service,
};
