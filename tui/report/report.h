/* The plain-text report: 80 columns, no escape sequences, and the same in every locale. */
#pragma once

#include "model/summary.h"
#include "tui/kit/table.h"

#include <stdio.h>

#define GPUTOP_REPORT_COLUMNS 80

void gputop_report_print(const struct gputop_summary *summary, FILE *out);

/*
 * The screenful that ends a live run: the verdict, three findings and the next command. `capture`
 * is the path at which the run was kept, or NULL. A run without frames gets the whole report.
 */
void gputop_report_brief(const struct gputop_summary *summary, const char *capture, FILE *out);

/* One frame in full. Its stream's frames around it are in memory. */
void gputop_report_frame(const struct gputop_stream *stream, const struct gputop_frame *frame,
			 FILE *out);

/* A section is one constant table, and one line in report.c. They follow the contexts. */
struct gputop_report_section {
	/* Prints nothing if it has nothing to say. The report ends with all notices. */
	void (*print)(const struct gputop_summary *summary, FILE *out);
};

/* For sections. Any text is safe, and a newline in it does not end a line. */

/* An empty line, then a title. */
void gputop_report_heading(FILE *out, const char *format, ...) GPUTOP_PRINTF(2, 3);

/* Wrapped at spaces, with every line indented: by 2 under a heading. */
void gputop_report_paragraph(FILE *out, int indent, const char *format, ...) GPUTOP_PRINTF(3, 4);

/* An indented label, and a paragraph beside it. */
void gputop_report_field(FILE *out, const char *label, const char *format, ...) GPUTOP_PRINTF(3, 4);

/* One entry of a list, after a dash. */
void gputop_report_item(FILE *out, const char *format, ...) GPUTOP_PRINTF(2, 3);

/* The titles and the first `max_rows`, indented by 2, then how many more there are. */
void gputop_report_table(FILE *out, const struct gputop_table *table, size_t max_rows);
