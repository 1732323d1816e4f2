/* The viewer on a live run. */
#include "launcher/terminal/display.h"
#include "launcher/terminal/program_terminal.h"
#include "launcher/terminal/terminal.h"
#include "model/text.h"

#include <stdlib.h>

#define TICKS_PER_DRAW 3
#define LAST_LINES 20U

static struct gputop_live *current;

static void
quit(const char *why)
{
	gputop_live_stop(current, why);
}

static int
open_service(struct gputop_live *live, struct gputop_error *error)
{
	current = live;
	return live->program ? gputop_program_terminal_open(live, error) : 0;
}

static int
begin(struct gputop_live *live, struct gputop_error *error)
{
	int result = live->program ? gputop_program_terminal_start(live, error) : 0;

	return result < 0 ? result : gputop_display_open(&live->loop, live->session, quit, error);
}

static void
tick(struct gputop_live *live)
{
	static unsigned ticks;

	gputop_program_terminal_collect(live->session);
	if (ticks++ % TICKS_PER_DRAW == 0)
		gputop_display_draw();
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
finish(struct gputop_live *live)
{
	gputop_display_close();
	gputop_program_terminal_close(live);
	if (live->program_failed || live->session->context_count == 0)
		print_last_lines(&live->session->output);
}

static int
close_service(struct gputop_live *live, __attribute__((unused)) struct gputop_error *error)
{
	gputop_display_close();
	gputop_program_terminal_close(live);
	return 0;
}

const struct gputop_service gputop_terminal_service = {
	.open = open_service,
	.begin = begin,
	.tick = tick,
	.finish = finish,
	.close = close_service,
};
