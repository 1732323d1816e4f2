/* gputop symbolize */
#include "capture/cpu/rename.h"
#include "capture/load.h"
#include "launcher/cpu/cpu.h"
#include "launcher/cpu/settings.h"
#include "launcher/files/input.h"
#include "model/text.h"
#include "query/cpu/debug_files.h"
#include "query/cpu/names.h"
#include "util/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const char *folder;

/* What became of one build's addresses. */
struct outcome {
	uint64_t base; /* of its symbols among the shared addresses; 0 if it has none */
	size_t unnamed, names, lines;
};

struct job {
	struct gputop_cpu *cpu;
	struct gputop_modules *modules;
	struct gputop_build *builds;
	struct outcome *outcomes;
	struct gputop_renaming *renamings;
	size_t renaming_count;
};

static bool
lacks_something(const struct gputop_cpu_location *location)
{
	return location->address && location->file == GPUTOP_NONE;
}

static int
find_files(struct job *job, struct gputop_error *error)
{
	const struct gputop_cpu *cpu = job->cpu;
	const struct gputop_cpu_location *location;

	for (size_t i = 0; i < cpu->builds.count; i++)
		job->builds[i].id = *(const char **)gputop_series_at(&cpu->builds, i);
	GPUTOP_SERIES_EACH(location, &cpu->locations) {
		if (lacks_something(location))
			job->builds[location->build].path =
				gputop_cpu_module(
					cpu, gputop_cpu_function(cpu, location->function)->module)
					->path;
	}

	int result = folder ? gputop_builds_search(job->builds, cpu->builds.count, folder) : 0;
	if (result < 0)
		return gputop_fail(error, result, "--symbols %s: %s", folder, strerror(-result));
	for (size_t i = 0; i < cpu->builds.count; i++) {
		struct gputop_build *build = &job->builds[i];

		if (build->path)
			gputop_build_search_system(build, gputop_cpu_settings.debuginfod);
		if (build->path && build->found)
			job->outcomes[i].base = gputop_modules_open(job->modules, build->found);
	}
	return 0;
}

/* A caller's address is its function's start, whose line would mislead. */
static bool
is_function_start(const char *function, uint32_t address)
{
	const char *plus = strrchr(function, '+');

	return gputop_cpu_is_unnamed(function) && plus && strtoull(plus + 1, NULL, 16) == address;
}

static void
name_location(struct job *job, uint32_t number)
{
	const struct gputop_cpu_location *location = gputop_cpu_location(job->cpu, number);
	const char *function = gputop_cpu_function(job->cpu, location->function)->name;
	struct outcome *outcome = &job->outcomes[location->build];
	const struct gputop_cpu_site *site =
		outcome->base ? gputop_modules_site(job->modules, outcome->base + location->address,
						    !is_function_start(function, location->address))
			      : NULL;
	bool gets_name =
		gputop_cpu_is_unnamed(function) && site && !gputop_cpu_is_unnamed(site->function);

	outcome->names += gets_name;
	outcome->unnamed += gputop_cpu_is_unnamed(function) && !gets_name;
	outcome->lines += site && site->file;
	if (gets_name || (site && site->file))
		*GPUTOP_APPEND(job->renamings, job->renaming_count) =
			(struct gputop_renaming){ number, gets_name ? site->function : function,
						  site->file, site->line };
}

static void
print_outcome(const struct gputop_build *build, const struct outcome *outcome)
{
	char *line = NULL;

	if (outcome->names || outcome->lines)
		line = gputop_format("%s: named %zu addresses and found %zu lines, in %s",
				     build->path, outcome->names, outcome->lines, build->found);
	else if (outcome->unnamed)
		line = gputop_format("%s: no symbols for build id %s", build->path, build->id);
	if (!line)
		return;

	char *printable = gputop_text_printable(line);
	puts(printable);
	free(printable);
	free(line);
}

static int
symbolize(struct job *job, const char *path, struct gputop_error *error)
{
	struct gputop_cpu *cpu = job->cpu;
	size_t unnamed = 0;
	int result = find_files(job, error);

	for (uint32_t i = 0; result == 0 && i < cpu->locations.count; i++) {
		if (lacks_something(gputop_cpu_location(cpu, i)))
			name_location(job, i);
	}
	if (result == 0 && job->renaming_count)
		result = gputop_cpu_rename(path, cpu, job->renamings, job->renaming_count, error);
	if (result < 0)
		return result;

	for (size_t i = 0; i < cpu->builds.count; i++) {
		print_outcome(&job->builds[i], &job->outcomes[i]);
		unnamed += job->outcomes[i].unnamed;
	}
	if (job->renaming_count)
		return 0;
	if (!unnamed) {
		puts("Nothing to name: the capture has no nameless function with a build id.");
		return 0;
	}
	gputop_log("no symbols were found for those builds: give the folder that has them with "
		   "--symbols, or use --debuginfod");
	return GPUTOP_EXIT_FAILED;
}

static int
run(const struct gputop_words *operands, struct gputop_error *error)
{
	int result = gputop_expect_one_file("symbolize", operands, error);

	if (result == 0)
		result = gputop_cpu_check_servers(error);
	if (result < 0)
		return result;
	gputop_cpu_limit_servers();

	struct gputop_session *session = gputop_session_new(&gputop_retain_totals);
	result = gputop_load(session, operands->items[0], NULL, error);

	size_t count = session->cpu->builds.count;
	struct job job = { session->cpu, gputop_modules_new(),
			   gputop_alloc(count, sizeof(*job.builds)),
			   gputop_alloc(count, sizeof(*job.outcomes)) };
	if (result == 0)
		result = job.modules ? symbolize(&job, operands->items[0], error)
				     : gputop_fail(error, -ENOMEM, "libdw cannot start");
	for (size_t i = 0; i < count; i++)
		free(job.builds[i].found);
	if (job.modules)
		gputop_modules_free(job.modules);
	free(job.builds);
	free(job.outcomes);
	free(job.renamings);
	gputop_session_free(session);
	return result;
}

static const struct gputop_option_group options = {
	"Symbols",
	(const struct gputop_option[]){
		{ "symbols", 0, "DIR", "look for programs and debug files anywhere under DIR",
		  gputop_option_text, &folder },
		{ "debuginfod", 0, NULL, "fetch missing symbols from $DEBUGINFOD_URLS",
		  gputop_option_switch, &gputop_cpu_settings.debuginfod },
		{ NULL },
	},
};

const struct gputop_command gputop_symbolize_command = {
	.name = "symbolize",
	.usage = "[--symbols DIR] [--debuginfod] FILE",
	.summary = "name the stripped code in a capture's stacks",
	.groups = (const struct gputop_option_group *const[]){ &options, NULL },
	.run = run,
};
