/* gputop export */
#include "capture/export.h"

#include "launcher/files/input.h"
#include "launcher/files/output.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define FORMATS "csv|trace|folded|pprof|mangohud|shaders"

static const struct gputop_exporter *exporter;
static bool slow_frames;

static int
parse_format(const char *text, void *target, struct gputop_error *error)
{
	const struct gputop_exporter **found = target;

	*found = gputop_exporter_find(text);
	return *found ? 0 : gputop_fail(error, -EINVAL, "expected one of " FORMATS);
}

static int
export_file(const char *path, FILE *out, struct gputop_error *error)
{
	struct gputop_export export = { path, gputop_process, out, slow_frames,
					gputop_common.output };
	struct gputop_load_options options;
	int result = gputop_file_options(&options, error);

	if (result < 0)
		return result;
	if (isatty(fileno(out))) {
		if (exporter->binary)
			return gputop_fail(error, -EINVAL, "%s is a binary format: give -o FILE",
					   exporter->name);
		options.progress = NULL;
	}

	struct gputop_session *session = gputop_session_new(&gputop_retain_totals);
	result = gputop_export(exporter, &export, session, &options, error);
	if (result == 0)
		result = gputop_check_process(session, path, error);
	if (result == 0)
		gputop_warn_of_notices(session, path);
	if (result == 0 && exporter->frame && !export.frames && session->context_count)
		gputop_log("%s has no frames in that range", path);
	gputop_session_free(session);
	return result;
}

static int
run(const struct gputop_words *operands, struct gputop_error *error)
{
	struct gputop_output_file output;
	int result = gputop_expect_one_file("export", operands, error);

	if (result < 0)
		return result;
	if (!exporter)
		return gputop_fail(error, -EINVAL, "export needs --format " FORMATS);
	if (slow_frames && !exporter->stacks)
		return gputop_fail(error, -EINVAL,
				   "--slow-frames picks CPU stacks, and %s has none",
				   exporter->name);
	if (exporter->to_folder &&
	    (!gputop_common.output || strcmp(gputop_common.output, "-") == 0))
		return gputop_fail(error, -EINVAL, "%s are many files: give -o FOLDER",
				   exporter->name);
	if (exporter->to_folder)
		return export_file(operands->items[0], stdout, error);
	result = gputop_output_open(&output, operands, error);
	if (result == 0)
		result = export_file(operands->items[0], output.file, error);
	return gputop_output_close(&output, result, error);
}

static const struct gputop_option_group options = {
	"Export",
	(const struct gputop_option[]){
		{ "format", 0, "FORMAT", "one of " FORMATS, parse_format, &exporter },
		{ "slow-frames", 0, NULL, "export only the CPU stacks sampled during hitches",
		  gputop_option_switch, &slow_frames },
		{ NULL },
	},
};

const struct gputop_command gputop_export_command = {
	.name = "export",
	.usage = "--format FORMAT [-o OUT] FILE",
	.summary = "convert a capture or a log for other tools",
	.groups = (const struct gputop_option_group *const[]){ &options, &gputop_output_option,
							       &gputop_process_option,
							       &gputop_range_options,
							       &gputop_warmup_option, NULL },
	.run = run,
};
