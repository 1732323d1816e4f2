#include "tests/capture/exercise.h"

#include "capture/export.h"
#include "capture/json.h"
#include "tui/report/report.h"

#include <stdlib.h>
#include <unistd.h>

static char scratch[] = "/tmp/gputop-fuzz-XXXXXX";

static void
remove_scratch(void)
{
	unlink(scratch);
}

const char *
exercise_file(const uint8_t *data, size_t size)
{
	static int fd = -1;

	if (fd < 0 && (fd = mkstemp(scratch)) >= 0)
		atexit(remove_scratch);
	if (ftruncate(fd, 0) != 0 || pwrite(fd, data, size, 0) != (ssize_t)size)
		abort();
	return scratch;
}

static void
report(const char *path, FILE *out)
{
	struct gputop_session *session = gputop_session_new(&gputop_retain_totals);
	struct gputop_summary *summary = NULL;
	struct gputop_error error;

	if (gputop_load_summary(session, path, NULL, &summary, &error) == 0) {
		gputop_report_print(summary, out);
		json_decref(gputop_json_report(summary));
	}
	gputop_summary_free(summary);
	gputop_session_free(session);
}

static void
compare_with_itself(const struct gputop_session *session, FILE *out)
{
	struct gputop_summary *summary = gputop_summarize_run(session);
	struct gputop_run *run = gputop_run_measure(summary, "run", NULL);
	struct gputop_side side = { &run, 1 };

	gputop_run_measure_blocks(run, summary, NULL);

	struct gputop_comparison *comparison =
		gputop_compare(side, side, &(struct gputop_compare_options){ 0 });
	gputop_comparison_print(comparison, out);
	gputop_comparison_free(comparison);
	gputop_run_free(run);
	gputop_summary_free(summary);
}

void
exercise(const char *path, size_t choice)
{
	static const char *const formats[] = { "csv", "trace", "folded", "pprof", "mangohud" };
	struct gputop_session *session = gputop_session_new(&gputop_retain_all);
	FILE *out = fopen("/dev/null", "we");
	struct gputop_error error;

	choice %= GPUTOP_COUNT(formats) + 2;
	if (choice < GPUTOP_COUNT(formats))
		gputop_export(gputop_exporter_find(formats[choice]),
			      &(struct gputop_export){ path, NULL, out }, session, NULL, &error);
	else if (choice == GPUTOP_COUNT(formats))
		report(path, out);
	else if (gputop_load(session, path, NULL, &error) == 0)
		compare_with_itself(session, out);
	gputop_session_free(session);
	fclose(out);
}
