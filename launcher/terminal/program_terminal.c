#include "launcher/terminal/program_terminal.h"

#include "tui/kit/lines.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* If more than this comes between two collections, the older half goes. */
#define PENDING_BYTES (256U << 10)
#define READ_BYTES 4096U
/* An unfinished line that is followed by this much silence is shown: it may be a prompt. */
#define PROMPT_NS (2 * GPUTOP_NS_PER_S)
/* At the end: more than the kernel holds, though a child of the program may go on writing. */
#define MAX_LAST_READS 64

static int master = -1;
static int stop_event = -1;
static pthread_t thread;
static bool started;
static struct gputop_line_reader reader;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char pending[PENDING_BYTES];
static size_t pending_bytes;
static bool skipped;

/* Returns 0 if there is nothing just now, and a negative errno once nobody can write. */
static ssize_t
read_some(void)
{
	char bytes[READ_BYTES];
	ssize_t size = read(master, bytes, sizeof(bytes));

	if (size <= 0)
		return size < 0 && errno == EAGAIN ? 0 : -EIO;
	pthread_mutex_lock(&lock);
	if (pending_bytes + (size_t)size > sizeof(pending)) {
		pending_bytes -= sizeof(pending) / 2;
		memcpy(pending, pending + sizeof(pending) / 2, pending_bytes);
		skipped = true;
	}
	memcpy(pending + pending_bytes, bytes, (size_t)size);
	pending_bytes += (size_t)size;
	pthread_mutex_unlock(&lock);
	return size;
}

static void *
drain(__attribute__((unused)) void *unused)
{
	struct pollfd watched[] = { { master, POLLIN }, { stop_event, POLLIN } };

	while (!watched[1].revents && read_some() >= 0)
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
open_streams(struct gputop_live *live)
{
	struct winsize size;

	master = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK);
	stop_event = eventfd(0, EFD_CLOEXEC);
	if (master < 0 || stop_event < 0 || grantpt(master) != 0 || unlockpt(master) != 0)
		return -errno;
	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0)
		ioctl(master, TIOCSWINSZ, &size);
	/* Its input is a terminal too, on which nobody types. */
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
		if (!isatty(fd))
			continue;
		live->program_streams[fd] = open(ptsname(master), O_RDWR | O_NOCTTY | O_CLOEXEC);
		if (live->program_streams[fd] < 0)
			return -errno;
	}
	return 0;
}

int
gputop_program_terminal_open(struct gputop_live *live, struct gputop_error *error)
{
	int result = open_streams(live);

	if (result == 0)
		return 0;
	gputop_program_terminal_close(live);
	return gputop_fail(error, result,
			   "cannot open a pseudo-terminal for the program's output: %s. `gputop "
			   "record` needs none",
			   strerror(-result));
}

int
gputop_program_terminal_start(struct gputop_live *live, struct gputop_error *error)
{
	sigset_t all, before;
	int result;

	close_streams(live);
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	result = pthread_create(&thread, NULL, drain, NULL);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (result != 0)
		return gputop_fail(error, -result, "cannot start a thread: %s", strerror(result));
	started = true;
	return 0;
}

void
gputop_program_terminal_collect(struct gputop_session *session)
{
	static const char gap[] = "\n[gputop skipped some output here, as it came too fast]\n";
	static char taken[PENDING_BYTES];
	static int64_t heard_ns;
	size_t size;
	bool had_gap;

	pthread_mutex_lock(&lock);
	size = pending_bytes;
	had_gap = skipped;
	memcpy(taken, pending, size);
	pending_bytes = 0;
	skipped = false;
	pthread_mutex_unlock(&lock);
	if (had_gap)
		gputop_lines_feed(&reader, session, gap, strlen(gap));
	gputop_lines_feed(&reader, session, taken, size);
	if (size > 0)
		heard_ns = gputop_now_ns();
	else if (gputop_now_ns() - heard_ns > PROMPT_NS)
		gputop_lines_flush(&reader, session);
}

void
gputop_program_terminal_close(struct gputop_live *live)
{
	close_streams(live);
	if (started) {
		eventfd_write(stop_event, 1);
		pthread_join(thread, NULL);
		for (int reads = 0; reads < MAX_LAST_READS && read_some() > 0;)
			reads++;
		gputop_program_terminal_collect(live->session);
		gputop_lines_flush(&reader, live->session);
	}
	if (master >= 0)
		close(master);
	if (stop_event >= 0)
		close(stop_event);
	master = stop_event = -1;
	started = false;
}
