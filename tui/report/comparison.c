/* A comparison as text and as Markdown: the same rows in two styles. */
#include "model/compare/compare.h"
#include "model/format.h"
#include "model/text.h"
#include "util/memory.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define MAX_GROUP_ROWS 16 /* besides the gated ones */
#define MIN_FOLDED_ROWS 4 /* fewer minor rows than this take no more room than saying so */
#define LABEL_COLUMNS 28

enum {
	LABEL,
	BASE,
	NEW,
	CHANGE,
	INTERVAL,
	OUTCOME,
	CELL_COUNT
};

struct style {
	void (*print_headline)(const char *text, FILE *out);
	void (*print_line)(const char *lead, const char *text, FILE *out);
	void (*print_title)(const char *const *cells, FILE *out);
	void (*print_row)(const char *const *cells, bool gated, FILE *out);
	void (*print_note)(const char *text, FILE *out); /* at the end of a table */
	const char *legend;
};

/* Prints at most `columns` characters, and pads to that many. */
static void
print_padded(const char *text, size_t columns, FILE *out)
{
	char *printable = gputop_text_printable(text);
	size_t count = 0, size = 0;

	for (; printable[size]; size++) {
		bool starts_character = (printable[size] & 0xc0) != 0x80;

		if (starts_character && count == columns)
			break;
		count += starts_character;
	}
	fprintf(out, "%.*s%*s", (int)size, printable, (int)(columns - count), "");
	free(printable);
}

static void
text_line(const char *lead, const char *text, FILE *out)
{
	char *printable = gputop_text_printable(text);

	fprintf(out, "%s%s\n", lead, printable);
	free(printable);
}

static void
text_headline(const char *text, FILE *out)
{
	text_line("", text, out);
	fputc('\n', out);
}

/* A label that is too long has a line to itself. */
static void
text_cells(const char *lead, const char *const *cells, FILE *out)
{
	size_t columns = LABEL_COLUMNS - strlen(lead);
	bool fits = strlen(cells[LABEL]) <= columns;

	if (!fits)
		text_line(lead, cells[LABEL], out);
	fprintf(out, "%*s", (int)strlen(lead), fits ? lead : "");
	print_padded(fits ? cells[LABEL] : "", columns, out);
	for (int i = BASE; i <= NEW; i++) {
		char *printable = gputop_text_printable(cells[i]);

		fprintf(out, " %9s", printable);
		free(printable);
	}
	fprintf(out, " %7s %16s%s%s\n", cells[CHANGE], cells[INTERVAL], *cells[OUTCOME] ? " " : "",
		cells[OUTCOME]);
}

static void
text_title(const char *const *cells, FILE *out)
{
	fputc('\n', out);
	text_cells("", cells, out);
}

static void
text_row(const char *const *cells, bool gated, FILE *out)
{
	text_cells(gated ? "* " : "  ", cells, out);
}

static void
text_note(const char *text, FILE *out)
{
	text_line("  ", text, out);
}

/* Markdown lets any punctuation be escaped, and GitHub takes an entity for no mention. */
static void
print_escaped(const char *text, FILE *out)
{
	char *printable = gputop_text_printable(text);

	for (const char *next = printable; *next; next++) {
		if (strchr("\\`*_[]<>|&~#$!", *next) || strncmp(next, "://", 3) == 0)
			fputc('\\', out);
		fputc(*next, out);
		if (*next == '@')
			fputs("&#8203;", out);
	}
	free(printable);
}

static void
markdown_headline(const char *text, FILE *out)
{
	fputs("### ", out);
	print_escaped(text, out);
	fputs("\n\n", out);
}

static void
markdown_line(const char *lead, const char *text, FILE *out)
{
	fprintf(out, "- %s", lead);
	print_escaped(text, out);
	fputc('\n', out);
}

static void
markdown_row(const char *const *cells, bool gated, FILE *out)
{
	for (int i = 0; i < CELL_COUNT; i++) {
		const char *mark = gated && *cells[i] ? "**" : "";

		fprintf(out, "| %s", mark);
		print_escaped(cells[i], out);
		fprintf(out, "%s ", mark);
	}
	fputs("|\n", out);
}

static void
markdown_note(const char *text, FILE *out)
{
	markdown_row((const char *[]){ text, "", "", "", "", "" }, false, out);
}

static void
markdown_title(const char *const *cells, FILE *out)
{
	fputc('\n', out);
	markdown_row(cells, false, out);
	fputs("|:--|--:|--:|--:|--:|:--|\n", out);
}

static struct gputop_label
format_pct(double pct)
{
	struct gputop_label label = { "" };

	if (fabs(pct) >= 9999.5)
		snprintf(label.text, sizeof(label.text), "%s9999%%", pct > 0 ? ">+" : "<-");
	else if (!isnan(pct))
		snprintf(label.text, sizeof(label.text), "%+.*f%%", fabs(pct) < 9.95, pct);
	return label;
}

static void
print_difference(const struct style *style, const struct gputop_difference *difference, FILE *out)
{
	const char *unit = difference->measure->unit;
	struct gputop_label base = gputop_format_value(difference->base, unit);
	struct gputop_label new = gputop_format_value(difference->new, unit);
	struct gputop_label change = format_pct(difference->change_pct);
	char *interval = isnan(difference->low_pct)
				 ? gputop_strdup("")
				 : gputop_format("%s to %s", format_pct(difference->low_pct).text,
						 format_pct(difference->high_pct).text);
	const char *outcome = difference->outcome > GPUTOP_OUTCOME_INCONCLUSIVE ||
					      (difference->gated &&
					       difference->outcome == GPUTOP_OUTCOME_INCONCLUSIVE)
				      ? gputop_outcome_names[difference->outcome]
				      : "";

	style->print_row((const char *[]){ difference->measure->label, base.text, new.text,
					   change.text, interval, outcome },
			 difference->gated, out);
	free(interval);
}

static bool
has_no_row(const struct gputop_difference *difference)
{
	return !difference->gated && (difference->measure->flags & GPUTOP_MEASURE_SECONDARY ||
				      (difference->base == 0 && difference->new == 0));
}

static void
print_group(const struct style *style, const char *context, const struct gputop_difference *first,
	    const struct gputop_difference *end, FILE *out)
{
	enum gputop_group group = first->measure->group;
	size_t rows = 0, minor = 0, shown = 0;

	for (const struct gputop_difference *difference = first; difference < end; difference++) {
		rows += !has_no_row(difference);
		minor += !has_no_row(difference) && difference->minor;
	}
	if (!rows)
		return;

	char *title = gputop_format("%s%s%s", gputop_group_labels[group], context ? ": " : "",
				    context ? context : "");
	style->print_title((const char *[]){ title, "Base", "New", "Change", "95% interval", "" },
			   out);
	free(title);
	for (const struct gputop_difference *difference = first; difference < end; difference++) {
		bool folded =
			shown >= MAX_GROUP_ROWS || (difference->minor && minor >= MIN_FOLDED_ROWS);

		if (has_no_row(difference) ||
		    (folded && !difference->gated && group != GPUTOP_GROUP_FRAMES))
			continue;
		print_difference(style, difference, out);
		shown++;
	}
	if (shown < rows) {
		char *more = gputop_format(shown ? "and %zu smaller changes, which --json lists"
						 : "%zu rows barely changed; --json lists them",
					   rows - shown);

		style->print_note(more, out);
		free(more);
	}
}

static void
print_side(const struct style *style, const char *lead, struct gputop_side side, FILE *out)
{
	char *text = side.count == 1
			     ? gputop_strdup(side.runs[0]->name)
			     : gputop_format("%zu runs, %s to %s", side.count, side.runs[0]->name,
					     side.runs[side.count - 1]->name);

	style->print_line(lead, text, out);
	free(text);
}

static void
print(const struct style *style, const struct gputop_comparison *comparison, FILE *out)
{
	static const char *const leads[GPUTOP_OUTCOME_COUNT] = {
		[GPUTOP_OUTCOME_WORSE] = "Regression: ",
		[GPUTOP_OUTCOME_BETTER] = "Improvement: ",
	};
	const char *lead = leads[comparison->outcome];
	char *headline = gputop_format("%s%s", lead ? lead : "", comparison->headline);

	*headline ^= (char)(islower((unsigned char)*headline) ? 'a' ^ 'A' : 0);
	style->print_headline(headline, out);
	free(headline);
	print_side(style, "Base: ", comparison->base, out);
	print_side(style, "New:  ", comparison->new, out);
	for (size_t i = 0; i < comparison->warning_count; i++)
		style->print_line("Warning: ", comparison->warnings[i], out);

	for (size_t i = 0; i < comparison->part_count; i++) {
		const struct gputop_compared *part = &comparison->parts[i];

		for (size_t first = 0, end; first < part->difference_count; first = end) {
			enum gputop_group group = part->differences[first].measure->group;

			for (end = first; end < part->difference_count &&
					  part->differences[end].measure->group == group;)
				end++;
			print_group(style, comparison->part_count > 2 ? part->title : NULL,
				    &part->differences[first], &part->differences[end], out);
		}
	}

	fprintf(out, "\n%s if worse by over %g%% and beyond the noise.\n", style->legend,
		comparison->threshold_pct);
	if (comparison->base.count == 1 && comparison->new.count == 1)
		fputs("With one run a side, the intervals miss what varies from run to run.\n",
		      out);
}

void
gputop_comparison_print(const struct gputop_comparison *comparison, FILE *out)
{
	static const struct style text = {
		text_headline, text_line, text_title,
		text_row,      text_note, "A row with * is a regression",
	};

	print(&text, comparison, out);
}

void
gputop_comparison_print_markdown(const struct gputop_comparison *comparison, FILE *out)
{
	static const struct style markdown = {
		markdown_headline, markdown_line, markdown_title,
		markdown_row,      markdown_note, "A row in bold is a regression",
	};

	print(&markdown, comparison, out);
}
