/* GPU memory in the terminal and in the text report. */
#pragma once

#include "model/memory/summary.h"
#include "tui/report/report.h"
#include "tui/tab.h"

extern const struct gputop_tab gputop_memory_tab;
extern const struct gputop_report_section gputop_memory_report;

/* What both of them show (tables.c). */

struct gputop_table gputop_memory_kinds_table(const struct gputop_process_memory *summary);
struct gputop_table gputop_memory_largest_table(const struct gputop_process_memory *summary);

/* "251 MiB, with a peak of 252 MiB; the driver says 270 MiB", to be freed. */
char *gputop_memory_totals_phrase(const struct gputop_process_memory *summary);
/* What stands in for an empty list of leaks. */
const char *gputop_memory_no_leak_phrase(const struct gputop_process_memory *summary);
/* "new_canvas < update < main", to be freed. */
char *gputop_memory_stack_phrase(const struct gputop_memory_finding *finding);
