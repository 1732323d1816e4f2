#include "launcher/files/input.h"

#include "capture/export.h"
#include "model/compare/measure.h"
#include "model/cpu/cpu.h"
#include "model/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PROGRESS_DELAY_NS (500 * GPUTOP_NS_PER_MS)
#define PROGRESS_INTERVAL_NS (100 * GPUTOP_NS_PER_MS)
#define PROGRESS_NAME_BYTES 50

#define MARK_PREFIX "mark:"

/* One end of the range. */
struct moment {
	int64_t offset_ns;
	const char *mark;
};

static struct moment from = { GPUTOP_UNKNOWN }, to = { GPUTOP_UNKNOWN };
const char *gputop_process;

static int
parse_moment(const char *text, void *target, struct gputop_error *error)
{
	struct moment *moment = target;

	*moment = (struct moment){ GPUTOP_UNKNOWN };
	if (strncmp(text, MARK_PREFIX, strlen(MARK_PREFIX)) != 0)
		return gputop_option_seconds(text, &moment->offset_ns, error);
	moment->mark = text + strlen(MARK_PREFIX);
	return *moment->mark ? 0
			     : gputop_fail(error, -EINVAL, "expected a name after " MARK_PREFIX);
}

const struct gputop_option_group gputop_range_options = {
	"Time range",
	(const struct gputop_option[]){
		{ "from", 0, "S", "start this many seconds into the run, or at mark:NAME",
		  parse_moment, &from },
		{ "to", 0, "S", "stop this many seconds into the run, or at mark:NAME",
		  parse_moment, &to },
		{ NULL },
	},
};

const struct gputop_option_group gputop_process_option = {
	NULL,
	(const struct gputop_option[]){
		{ "process", 0, "NAME|PID", "use only this program's contexts", gputop_option_text,
		  &gputop_process },
		{ NULL },
	},
};

/* One line that rewrites itself, once the work has gone on long enough to need it. */
static void
show_progress(const char *path, double done)
{
	static int64_t next_ns;
	static int shown;
	int64_t now_ns = gputop_now_ns();

	if (done >= 1) {
		if (shown)
			fprintf(stderr, "\r%*s\r", shown, "");
		shown = 0;
		next_ns = 0;
	} else if (!next_ns) {
		next_ns = now_ns + PROGRESS_DELAY_NS;
	} else if (now_ns >= next_ns) {
		char *name = gputop_text_printable(basename(path));

		shown = fprintf(stderr, "\rReading %.*s: %2d%%", PROGRESS_NAME_BYTES, name,
				(int)(done * 100));
		next_ns = now_ns + PROGRESS_INTERVAL_NS;
		free(name);
	}
}

int
gputop_file_options(struct gputop_load_options *options, struct gputop_error *error)
{
	int64_t from_ns = from.offset_ns, to_ns = to.offset_ns;

	*options = (struct gputop_load_options){
		.from_ns = from_ns > gputop_common.warmup_ns ? from_ns : gputop_common.warmup_ns,
		.to_ns = to_ns,
		.progress = isatty(STDERR_FILENO) ? show_progress : NULL,
		.from_mark = from.mark,
		.to_mark = to.mark,
	};
	if (to_ns != GPUTOP_UNKNOWN && (to_ns <= options->from_ns || to_ns == 0))
		return gputop_fail(
			error, -EINVAL,
			"the range is empty: --to must be later than --from and --warmup");
	return 0;
}

int
gputop_expect_one_file(const char *command, const struct gputop_words *operands,
		       struct gputop_error *error)
{
	if (operands->count == 1)
		return 0;
	return gputop_fail(error, -EINVAL, "%s takes one file, and got %zu; see gputop %s --help",
			   command, operands->count, command);
}

int
gputop_check_process(const struct gputop_session *session, const char *path,
		     struct gputop_error *error)
{
	if (!gputop_process)
		return 0;
	for (uint32_t i = 0; i < session->cpu->thread_count; i++) {
		if (gputop_thread_in_process(session, i, gputop_process))
			return 0;
	}
	for (size_t i = 0; i < session->context_count; i++) {
		if (gputop_process_matches(session->contexts[i], gputop_process))
			return 0;
	}
	return gputop_fail(error, -ESRCH, "%s has no process %s; gputop report lists those it has",
			   path, gputop_process);
}

void
gputop_warn_of_notices(const struct gputop_session *session, const char *path)
{
	for (size_t i = 0; i < session->notice_count; i++) {
		if (session->notices[i].topic == GPUTOP_TOPIC_RUN)
			gputop_log("%s: %s", path, session->notices[i].text);
	}
}
