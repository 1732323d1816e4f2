/* gputop compare */
#include "capture/json.h"
#include "launcher/files/input.h"
#include "launcher/files/output.h"
#include "util/memory.h"

#include <errno.h>
#include <stdlib.h>

static double threshold_pct = GPUTOP_DEFAULT_THRESHOLD_PCT;
static struct gputop_words gates;
static bool markdown, fail_inconclusive;
static size_t vs_position = SIZE_MAX;

static int
measure_file(const char *path, bool is_alone, struct gputop_run **run, struct gputop_error *error)
{
	/* A run that is alone is measured again in blocks, so all of it stays in memory. */
	struct gputop_session *session =
		gputop_session_new(is_alone ? &gputop_retain_all : &gputop_retain_totals);
	struct gputop_summary *summary = NULL;
	struct gputop_load_options options;
	int result = gputop_file_options(&options, error);

	if (result == 0)
		result = is_alone ? gputop_load(session, path, &options, error)
				  : gputop_load_summary(session, path, &options, &summary, error);
	if (result == 0)
		result = gputop_check_process(session, path, error);
	if (result == 0) {
		summary = summary ? summary : gputop_summarize_run(session);
		gputop_warn_of_notices(session, path);
		*run = gputop_run_measure(summary, path, gputop_process);
		if (is_alone)
			gputop_run_measure_blocks(*run, summary, gputop_process);
	}
	gputop_summary_free(summary);
	gputop_session_free(session);
	return result;
}

static int
print_comparison(struct gputop_side base, struct gputop_side new, FILE *out,
		 struct gputop_error *error)
{
	struct gputop_comparison *comparison = gputop_compare(
		base, new,
		&(struct gputop_compare_options){ threshold_pct, gates.items, gates.count });
	bool failed = comparison->outcome == GPUTOP_OUTCOME_WORSE ||
		      (fail_inconclusive && comparison->outcome == GPUTOP_OUTCOME_INCONCLUSIVE);
	int status = failed ? GPUTOP_EXIT_FAILED : 0;

	if (gputop_common.json)
		gputop_json_print(gputop_json_comparison(comparison), out);
	else if (markdown)
		gputop_comparison_print_markdown(comparison, out);
	else
		gputop_comparison_print(comparison, out);
	fflush(out);
	if (comparison->outcome == GPUTOP_OUTCOME_UNKNOWN)
		status = gputop_fail(error, GPUTOP_EXIT_USAGE, "%s", comparison->headline);
	gputop_comparison_free(comparison);
	return status;
}

static int
compare_files(const struct gputop_words *files, size_t base_count, FILE *out,
	      struct gputop_error *error)
{
	struct gputop_run **runs = gputop_alloc(files->count, sizeof(*runs));
	struct gputop_side base = { runs, base_count };
	struct gputop_side new = { runs + base_count, files->count - base_count };
	int result = 0;

	for (size_t i = 0; result == 0 && i < files->count; i++)
		result = measure_file(files->items[i], (i < base_count ? base : new).count == 1,
				      &runs[i], error);
	if (result == 0)
		result = print_comparison(base, new, out, error);
	if (result == GPUTOP_EXIT_USAGE)
		gputop_log("%s", error->message);
	for (size_t i = 0; i < files->count; i++)
		gputop_run_free(runs[i]);
	free(runs);
	return result;
}

static int
run(const struct gputop_words *files, struct gputop_error *error)
{
	size_t base_count = vs_position == SIZE_MAX && files->count == 2 ? 1 : vs_position;
	struct gputop_output_file output;

	if (base_count == 0 || base_count >= files->count)
		return gputop_fail(error, -EINVAL,
				   "compare takes BASE NEW, or BASE... --vs NEW... for more runs");
	if (markdown && gputop_common.json)
		return gputop_fail(error, -EINVAL, "give either --json or --markdown");

	int result = gputop_output_open(&output, files, error);
	if (result == 0)
		result = compare_files(files, base_count, output.file, error);
	return gputop_output_close(&output, result, error);
}

static const struct gputop_option_group options = {
	"Comparison",
	(const struct gputop_option[]){
		{ "vs", 0, NULL, "ends the base runs, and starts the new ones",
		  gputop_option_position, &vs_position },
		{ "threshold", 0, "PERCENT", "the smallest change that counts (default 5)",
		  gputop_option_number, &threshold_pct },
		{ "stat", 0, "KEY",
		  "judge this statistic; repeatable (default frame_ms.mean, frame_ms.p99 and "
		  "gpu_ms.mean)",
		  gputop_option_list, &gates },
		{ "fail-inconclusive", 0, NULL, "fail also if the noise could hide a change",
		  gputop_option_switch, &fail_inconclusive },
		{ "markdown", 0, NULL, "print Markdown, for a pull request", gputop_option_switch,
		  &markdown },
		{ NULL },
	},
};

const struct gputop_command gputop_compare_command = {
	.name = "compare",
	.usage = "[--json | --markdown] BASE... --vs NEW...",
	.summary = "tell a real change from noise; fail if slower",
	.groups = (const struct gputop_option_group *const[]){ &options, &gputop_json_option,
							       &gputop_output_option,
							       &gputop_process_option,
							       &gputop_range_options,
							       &gputop_warmup_option, NULL },
	.run = run,
};
