#include "launcher/terminal/program_terminal.h"

#include "model/marks/marks.h"
#include "util/thread.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define READ_BYTES 4096U
/* An unfinished line that is followed by this much silence is shown: it may be a prompt. */
#define PROMPT_NS (2 * GPUTOP_NS_PER_S)
/* At the end: more than the kernel holds, though a child of the program may go on writing. */
#define MAX_LAST_READS 64

static void
append(struct gputop_pending_output *pending, const char *bytes, size_t size)
{
	size_t half = sizeof(pending->bytes) / 2;

	if (pending->size + size > sizeof(pending->bytes)) {
		pending->size -= half;
		memcpy(pending->bytes, pending->bytes + half, pending->size);
		pending->piece_count = 0;
		pending->follows_gap = true;
	}
	memcpy(pending->bytes + pending->size, bytes, size);
	pending->size += size;
	pending->piece_count += pending->piece_count < GPUTOP_COUNT(pending->pieces);
	pending->pieces[pending->piece_count - 1].end = pending->size;
	pending->pieces[pending->piece_count - 1].time_ns = gputop_now_ns();
}

/* Returns 0 if there is nothing just now, and a negative errno once nobody can write. */
static ssize_t
read_some(struct gputop_program_terminal *terminal)
{
	char bytes[READ_BYTES];
	ssize_t size = read(terminal->master, bytes, sizeof(bytes));

	if (size <= 0)
		return size < 0 && errno == EAGAIN ? 0 : -EIO;
	pthread_mutex_lock(&terminal->lock);
	append(&terminal->buffers[terminal->filling], bytes, (size_t)size);
	pthread_mutex_unlock(&terminal->lock);
	return size;
}

static void *
drain(void *data)
{
	struct gputop_program_terminal *terminal = data;
	struct pollfd watched[] = { { terminal->master, POLLIN },
				    { terminal->stop_event, POLLIN } };

	while (!watched[1].revents && read_some(terminal) >= 0)
		poll(watched, GPUTOP_COUNT(watched), -1);
	return NULL;
}

static void
close_streams(struct gputop_live *live)
{
	for (size_t i = 0; i < GPUTOP_COUNT(live->program_streams); i++) {
		if (live->program_streams[i] >= 0)
			close(live->program_streams[i]);
		live->program_streams[i] = -1;
	}
}

static int
open_streams(struct gputop_program_terminal *terminal, struct gputop_live *live)
{
	struct winsize size;

	terminal->is_open = true;
	pthread_mutex_init(&terminal->lock, NULL);
	terminal->master = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK);
	terminal->stop_event = eventfd(0, EFD_CLOEXEC);
	if (terminal->master < 0 || terminal->stop_event < 0 || grantpt(terminal->master) != 0 ||
	    unlockpt(terminal->master) != 0)
		return -errno;
	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0)
		ioctl(terminal->master, TIOCSWINSZ, &size);
	/* Its input is a terminal too, on which nobody types. */
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
		if (!isatty(fd))
			continue;
		live->program_streams[fd] =
			open(ptsname(terminal->master), O_RDWR | O_NOCTTY | O_CLOEXEC);
		if (live->program_streams[fd] < 0)
			return -errno;
	}
	return 0;
}

int
gputop_program_terminal_open(struct gputop_program_terminal *terminal, struct gputop_live *live,
			     struct gputop_error *error)
{
	int result = open_streams(terminal, live);

	if (result == 0)
		return 0;
	gputop_program_terminal_close(terminal, live);
	return gputop_fail(error, result,
			   "cannot open a pseudo-terminal for the program's output: %s. `gputop "
			   "record` needs none",
			   strerror(-result));
}

int
gputop_program_terminal_start(struct gputop_program_terminal *terminal, struct gputop_live *live,
			      struct gputop_error *error)
{
	int result;

	close_streams(live);
	result = gputop_thread_start(&terminal->thread, drain, terminal);
	if (result < 0)
		return gputop_fail(error, result, "cannot start a thread: %s", strerror(-result));
	terminal->started = true;
	return 0;
}

/* Adds the lines that end in `bytes`, or for NULL the unfinished one, and marks them. */
static void
add_lines(struct gputop_program_terminal *terminal, struct gputop_session *session,
	  const char *bytes, size_t size)
{
	size_t first = session->output.count;

	if (bytes)
		gputop_lines_feed(&terminal->reader, session, bytes, size);
	else
		gputop_lines_flush(&terminal->reader, session);
	for (size_t i = first; i < session->output.count; i++)
		gputop_marks_add(session->marks, GPUTOP_MARK_OUTPUT, terminal->heard_ns,
				 *(char **)gputop_series_at(&session->output, i), SIZE_MAX);
}

void
gputop_program_terminal_collect(struct gputop_program_terminal *terminal,
				struct gputop_session *session)
{
	static const char gap[] = "\n[gputop skipped some output here, as it came too fast]\n";
	struct gputop_pending_output *taken = &terminal->buffers[terminal->filling];

	if (!terminal->is_open)
		return;
	pthread_mutex_lock(&terminal->lock);
	terminal->filling ^= 1;
	pthread_mutex_unlock(&terminal->lock);

	for (size_t i = 0, start = 0; i < taken->piece_count; start = taken->pieces[i++].end) {
		terminal->heard_ns = taken->pieces[i].time_ns;
		if (i == 0 && taken->follows_gap)
			add_lines(terminal, session, gap, strlen(gap));
		add_lines(terminal, session, taken->bytes + start, taken->pieces[i].end - start);
	}
	taken->size = taken->piece_count = 0;
	taken->follows_gap = false;
	if (gputop_now_ns() - terminal->heard_ns > PROMPT_NS)
		add_lines(terminal, session, NULL, 0);
}

void
gputop_program_terminal_close(struct gputop_program_terminal *terminal, struct gputop_live *live)
{
	if (!terminal->is_open)
		return;
	close_streams(live);
	if (terminal->started) {
		eventfd_write(terminal->stop_event, 1);
		pthread_join(terminal->thread, NULL);
		for (int reads = 0; reads < MAX_LAST_READS && read_some(terminal) > 0;)
			reads++;
		gputop_program_terminal_collect(terminal, live->session);
		add_lines(terminal, live->session, NULL, 0);
	}
	if (terminal->master >= 0)
		close(terminal->master);
	if (terminal->stop_event >= 0)
		close(terminal->stop_event);
	terminal->is_open = terminal->started = false;
}
