#include "tui/memory/memory.h"

#include <stdlib.h>

#define MAX_PROCESSES 3U
#define MAX_FINDINGS 5U
#define MAX_LARGEST 5U
/* Less than this, with no finding, is worth one line. */
#define DETAIL_BYTES (1 << 20)

static void
print_findings(FILE *out, const char *label, const struct gputop_memory_finding *findings,
	       size_t count)
{
	for (size_t i = 0; i < count && i < MAX_FINDINGS; i++) {
		char *stack = gputop_memory_stack_phrase(&findings[i]);

		gputop_report_field(out, label, "%s", findings[i].text);
		if (findings[i].stack_depth > 1)
			gputop_report_field(out, "  stack", "%s", stack);
		free(stack);
	}
	if (count > MAX_FINDINGS)
		gputop_report_field(out, label, "and %zu more", count - MAX_FINDINGS);
}

static void
print_process(FILE *out, const struct gputop_process_memory *summary)
{
	struct gputop_table kinds = gputop_memory_kinds_table(summary);
	struct gputop_table largest = gputop_memory_largest_table(summary);
	char *totals = gputop_memory_totals_phrase(summary);

	gputop_report_heading(out, "GPU memory of %.40s (pid %d), estimated",
			      *summary->command ? summary->command : "a process",
			      summary->process->pid);
	gputop_report_field(out, "In use", "%s", totals);
	free(totals);
	if (summary->leak_count == 0)
		gputop_report_field(out, "Leaks", "%s", gputop_memory_no_leak_phrase(summary));
	print_findings(out, "Leak", summary->leaks, summary->leak_count);
	print_findings(out, "Churn", summary->churn, summary->churn_count);
	if (summary->bytes < DETAIL_BYTES && summary->leak_count == 0)
		return;
	gputop_report_table(out, &kinds, SIZE_MAX);
	if (largest.row_count)
		gputop_report_table(out, &largest, MAX_LARGEST);
}

static void
print(const struct gputop_summary *whole, FILE *out)
{
	const struct gputop_memory_summary *summary = whole->memory;
	size_t untold = 0;

	for (size_t i = 0; i < summary->count; i++) {
		if (summary->items[i].peak_bytes == 0 && summary->items[i].leak_count == 0 &&
		    summary->items[i].churn_count == 0)
			continue;
		if (i < MAX_PROCESSES || summary->items[i].leak_count)
			print_process(out, &summary->items[i]);
		else
			untold++;
	}
	if (untold)
		gputop_report_paragraph(out, 2, "and %zu more with no leak: --json has each",
					untold);
}

const struct gputop_report_section gputop_memory_report = { print };
