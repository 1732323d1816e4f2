#include "model/cpu/request.h"
#include "tui/cpu/cpu.h"
#include "tui/cpu/tables.h"
#include "util/memory.h"

#include <inttypes.h>
#include <stdlib.h>

#define MAX_HOTSPOTS 10
#define MAX_OTHER_ROWS 5
#define MAX_TREE_ROWS 500
#define MIN_TREE_SHARE 0.01

static void
print_table(FILE *out, const char *title, struct gputop_table table, size_t max_rows)
{
	if (!table.row_count)
		return;
	gputop_report_heading(out, "%s", title);
	gputop_report_table(out, &table, max_rows);
}

static void
print_facts(const struct gputop_cpu_summary *summary, FILE *out)
{
	struct gputop_cpu_fact facts[GPUTOP_CPU_FACT_COUNT];
	size_t count = gputop_cpu_facts(summary, facts);

	gputop_report_heading(out, "CPU");
	for (size_t i = 0; i < count; i++)
		gputop_report_field(out, facts[i].label, "%s", facts[i].text);
	if (summary->finding_count)
		gputop_report_heading(out, "CPU findings");
	for (size_t i = 0; i < summary->finding_count; i++)
		gputop_report_item(out, "%s %s", summary->findings[i].evidence,
				   summary->findings[i].advice);
}

static void
print_hotspots(const struct gputop_cpu_summary *summary, bool slow_frames, size_t max_rows,
	       FILE *out)
{
	struct gputop_cpu_hotspot_rows rows = gputop_cpu_hotspot_rows(summary, slow_frames);
	char *title = slow_frames ? gputop_format("Hotspots in the %" PRId64 " hitch%s",
						  summary->slow_frames,
						  summary->slow_frames == 1 ? "" : "es")
				  : gputop_strdup("Hotspots");

	print_table(out, title, gputop_cpu_hotspots_table(&rows), max_rows);
	free(title);
}

static void
print_tree(const struct gputop_cpu_summary *summary, FILE *out)
{
	const struct gputop_cpu_request *request = &gputop_cpu_request;
	struct gputop_cpu_tree_rows rows = { .options = request->options };
	char *title = gputop_format(
		"%s by %s%s, down to %g%%", rows.options.top_down ? "Top-down" : "Bottom-up",
		gputop_cpu_grouping_names[rows.options.grouping],
		request->slow_frames ? " in the slow frames" : "", 100 * MIN_TREE_SHARE);

	rows.options.min_share = MIN_TREE_SHARE;
	rows.tree = gputop_cpu_tree_build(summary->cpu,
					  gputop_cpu_chosen_profile(summary, request->slow_frames),
					  rows.options);
	for (uint32_t i = 0; i < rows.tree.count; i++)
		*GPUTOP_APPEND(rows.nodes, rows.count) = i;
	print_table(out, title, gputop_cpu_tree_table(&rows), MAX_TREE_ROWS);
	gputop_cpu_tree_free(&rows.tree);
	free(rows.nodes);
	free(title);
}

static void
print_samples(const struct gputop_cpu_summary *summary, FILE *out)
{
	bool slow_frames = gputop_cpu_request.slow_frames;

	print_hotspots(summary, slow_frames, MAX_HOTSPOTS, out);
	if (!slow_frames) {
		print_hotspots(summary, true, MAX_OTHER_ROWS, out);
	} else if (!summary->slow_profile.samples) {
		gputop_report_heading(out, "Hotspots in the slow frames");
		gputop_report_paragraph(out, 2, "None: %s.",
					summary->slow_frames ? "no sample fell in a hitch"
							     : "the run had no hitch");
	}
	if (gputop_cpu_request.tree)
		print_tree(summary, out);
}

static void
print(const struct gputop_summary *whole, FILE *out)
{
	const struct gputop_cpu_summary *summary = whole->cpu;

	if (!summary) {
		if (gputop_cpu_request.tree || gputop_cpu_request.slow_frames) {
			gputop_report_heading(out, "CPU");
			gputop_report_paragraph(out, 2, "There are no samples: record with --cpu.");
		}
		return;
	}
	print_facts(summary, out);
	print_samples(summary, out);
	if (!gputop_cpu_request.slow_frames)
		print_table(out, "Time in the driver, by the call that it ran for",
			    gputop_cpu_driver_table(summary), MAX_HOTSPOTS);
	print_table(out, "ITT tasks", gputop_cpu_tasks_table(summary), MAX_HOTSPOTS);
	print_table(out, "ITT frames", gputop_cpu_frames_table(summary), MAX_OTHER_ROWS);
	if (summary->thread_count > 1)
		print_table(out, "Threads", gputop_cpu_threads_table(summary), MAX_OTHER_ROWS);
	print_table(out, "CPUs busy at once", gputop_cpu_concurrency_table(summary), SIZE_MAX);
}

const struct gputop_report_section gputop_cpu_report_section = { print };
