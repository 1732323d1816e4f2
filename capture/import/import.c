/* Recognises a log by its first rows, and feeds its importer the rest. */
#include "capture/csv.h"
#include "capture/import/capframex.h"
#include "capture/import/importer.h"
#include "capture/import/number.h"
#include "model/text.h"
#include "util/memory.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define SAMPLE_BYTES (256 << 10)
#define MAX_SAMPLE_ROWS 4096
#define MAX_ROWS_ABOVE_DATA 100
#define MAX_LISTED_DAMAGE 20

static const struct gputop_importer *const importers[] = {
	&gputop_csv_importer,
	&gputop_presentmon_importer,
	&gputop_mangohud_importer,
};

struct log {
	struct gputop_import import;
	const struct gputop_importer *importer;
	json_t *json; /* CapFrameX's, which stands in for the file's own rows */
	char delimiter;
	struct gputop_row *sample;
	size_t sample_count;
	bool is_summary;     /* MangoHud's, which holds no frames */
	size_t header_cells; /* up to its last name */
	size_t last_cells;   /* in the row before */
	int64_t first_line;  /* of the data */
	int64_t sound, damaged;
	int64_t first_damaged_line;
	char *first_problem;
};

static int
keep_row(const struct gputop_row *row, void *data,
	 __attribute__((unused)) struct gputop_error *error)
{
	struct log *log = data;
	const char **cells = gputop_alloc(row->count, sizeof(*cells));
	struct gputop_row *copy = GPUTOP_APPEND(log->sample, log->sample_count);

	for (size_t i = 0; i < row->count; i++)
		cells[i] = gputop_strdup(row->cells[i]);
	*copy = *row;
	copy->cells = cells;
	return log->sample_count == MAX_SAMPLE_ROWS;
}

static void
free_sample(struct log *log)
{
	for (size_t i = 0; i < log->sample_count; i++) {
		for (size_t j = 0; j < log->sample[i].count; j++)
			free((void *)log->sample[i].cells[j]);
		free((void *)log->sample[i].cells);
	}
	free(log->sample);
	log->sample = NULL;
	log->sample_count = 0;
}

static bool
find_header(struct log *log)
{
	struct gputop_import *import = &log->import;

	for (size_t i = 0; i < log->sample_count && i < MAX_ROWS_ABOVE_DATA; i++) {
		log->is_summary |= gputop_row_find(&log->sample[i], "1% Min FPS") >= 0;
		for (size_t j = 0; j < GPUTOP_COUNT(importers); j++) {
			if (!(import->header = importers[j]->find_header(log->sample, i)))
				continue;
			log->importer = importers[j];
			import->rows = log->sample;
			import->row_count = log->sample_count;
			import->first_data = i + (import->header == &log->sample[i]);
			log->first_line = log->sample[i].line + (import->header == &log->sample[i]);
			return true;
		}
	}
	return false;
}

/* The delimiter is the one that makes a header appear. */
static int
recognise(struct log *log)
{
	struct gputop_import *import = &log->import;
	const char *path = import->source->path;

	if (log->json) {
		gputop_capframex_read(log->json, keep_row, log, import->error);
		if (find_header(log))
			return 0;
		free_sample(log);
	}
	for (const char *delimiter = ",;\t|"; *delimiter; delimiter++) {
		/* A fault in the sample is reported when the whole file is read. */
		gputop_sheet_read(import->source, *delimiter, SAMPLE_BYTES, keep_row, log,
				  import->error);
		log->delimiter = *delimiter;
		if (find_header(log))
			return 0;
		free_sample(log);
	}
	if (log->is_summary)
		return gputop_fail(import->error, -EINVAL,
				   "%s is a MangoHud summary, which has no frames: give the log "
				   "beside it, whose name lacks _summary",
				   path);
	return gputop_fail(import->error, -EINVAL,
			   "%s is not a capture, gputop's CSV, or a log of MangoHud, PresentMon, "
			   "OCAT, FrameView or CapFrameX",
			   path);
}

static char
mark_for(int64_t balance, char fallback)
{
	return (char)(balance > 0 ? '.' : balance < 0 ? ',' : fallback);
}

/*
 * A column has the decimal mark that more of its numbers need: a spreadsheet leaves a column that
 * it took for text as it was. Where they need neither, it has the file's, which in CSV is a point.
 */
static void
find_marks(struct log *log)
{
	int64_t *balances = gputop_alloc(GPUTOP_MAX_CELLS, sizeof(*balances)), balance = 0;
	bool is_plain = log->delimiter == ',' || log->json;

	for (size_t i = log->import.first_data; i < log->sample_count; i++) {
		for (size_t j = 0; j < log->sample[i].count; j++) {
			const char *cell = log->sample[i].cells[j];
			char mark = gputop_cell_mark(cell);
			double value;

			balances[j] += (mark == '.') - (mark == ',');
			balance += (mark == '.') - (mark == ',');
			is_plain &= !(strchr(cell, ',') && gputop_cell_number(cell, ',', &value));
		}
	}
	for (size_t i = 0; i < GPUTOP_MAX_CELLS; i++)
		log->import.marks[i] = mark_for(balances[i], mark_for(balance, is_plain ? '.' : 0));
	free(balances);
}

static bool
is_same_row(const struct gputop_row *a, const struct gputop_row *b)
{
	for (int i = 0; i < (int)(a->count > b->count ? a->count : b->count); i++) {
		if (!gputop_csv_same_name(gputop_row_cell(a, i), gputop_row_cell(b, i)))
			return false;
	}
	return true;
}

/* MangoHud appends to a file that exists, and people join logs, each with all its heading. */
static bool
is_heading(const struct log *log, const struct gputop_row *row)
{
	for (size_t i = 0; i < log->import.first_data; i++) {
		if (is_same_row(row, &log->sample[i]))
			return true;
	}
	return strncmp(row->cells[0], "//", 2) == 0;
}

/* OCAT describes the machine at the end of the first row only, in cells that can hold commas. */
static void
check_shape(struct log *log, const struct gputop_row *row)
{
	size_t used = gputop_row_used_cells(row), needed = log->import.needed_cells;
	bool may_be_cut = row->unterminated && row->count < log->last_cells;
	bool may_be_long = !log->sound && !log->damaged &&
			   gputop_row_find(log->import.header, "Motherboard") >= (int)needed;
	bool may_be_short = log->importer->allows_short_rows ? !row->unterminated
							     : row->count >= needed + may_be_cut;

	log->last_cells = row->count;
	if (used > log->import.header->count && !may_be_long)
		gputop_import_damage(
			&log->import, "it has %zu cells, and the header %zu%s", used,
			log->header_cells,
			log->delimiter == ','
				? " (decimal commas need quotes, or semicolons between cells)"
				: "");
	else if (row->count < log->header_cells && !may_be_short)
		gputop_import_damage(&log->import, "it has only %zu of %zu cells", row->count,
				     log->header_cells);
}

static void
report_damage(struct log *log, const struct gputop_row *row)
{
	struct gputop_import *import = &log->import;

	if (!log->damaged++) {
		log->first_damaged_line = row->line;
		log->first_problem = gputop_text_clean(import->problem, SIZE_MAX);
	}
	if (log->damaged <= MAX_LISTED_DAMAGE)
		gputop_session_notice(import->session, GPUTOP_TOPIC_RUN,
				      "%s %" PRId64 " is damaged, and left out: %s.",
				      log->json ? "Frame" : "The row on line", row->line,
				      import->problem);
	import->skipped += log->sound > 0;
}

static int
add_row(const struct gputop_row *row, void *data,
	__attribute__((unused)) struct gputop_error *error)
{
	struct log *log = data;
	struct gputop_import *import = &log->import;

	if (row->line < log->first_line || is_heading(log, row)) {
		import->follows_heading = true;
		return 0;
	}
	import->damaged = false;
	check_shape(log, row);
	if (!import->damaged)
		log->importer->add_row(import, row);
	if (import->damaged) {
		report_damage(log, row);
	} else {
		import->skipped = 0;
		import->follows_heading = false;
		if (++log->sound % GPUTOP_ROWS_PER_COMMIT == 0)
			gputop_source_commit(import->source, row->done);
	}
	return import->failure;
}

static int
finish(struct log *log)
{
	struct gputop_import *import = &log->import;
	struct gputop_session *session = import->session;

	if (log->importer->finish)
		log->importer->finish(import);
	if (log->damaged > log->sound)
		gputop_import_refuse(import,
				     ", %s %" PRId64 ": %s. In all, %" PRId64 " of %" PRId64
				     " rows are damaged",
				     log->json ? "frame" : "line", log->first_damaged_line,
				     log->first_problem, log->damaged, log->damaged + log->sound);
	if (log->damaged > MAX_LISTED_DAMAGE)
		gputop_session_notice(
			session, GPUTOP_TOPIC_RUN, "%" PRId64 " more %s damaged, and left out.",
			log->damaged - MAX_LISTED_DAMAGE,
			log->damaged == MAX_LISTED_DAMAGE + 1 ? "row is" : "rows are");
	if (!log->sound)
		gputop_session_notice(session, GPUTOP_TOPIC_RUN,
				      "This %s has a header, but no rows.", log->importer->name);
	for (size_t i = 0; i < session->context_count; i++)
		session->contexts[i]->ended = true;
	if (!import->failure)
		gputop_source_commit(import->source, 1);
	return import->failure;
}

int
gputop_import(struct gputop_source *source, struct gputop_error *error)
{
	struct log log = { .import = { source, source->session, .error = error } };
	struct gputop_import *import = &log.import;
	int result = gputop_capframex_open(source, &log.json, error);

	if (result == 0)
		result = recognise(&log);
	if (result < 0) {
		json_decref(log.json);
		return result;
	}
	gputop_session_set(source->session, GPUTOP_RUN_SOURCE,
			   log.json ? "CapFrameX capture" : log.importer->name);
	log.header_cells = gputop_row_used_cells(import->header);
	find_marks(&log);
	import->state = gputop_alloc(1, log.importer->state_size);
	log.importer->open(import);

	result = import->failure ? import->failure : gputop_source_set_range(source, error);
	if (result == 0)
		result = log.json ? gputop_capframex_read(log.json, add_row, &log, error)
				  : gputop_sheet_read(source, log.delimiter, INT64_MAX, add_row,
						      &log, error);
	if (result == 0)
		result = finish(&log);
	if (log.importer->release)
		log.importer->release(import->state);
	free(import->state);
	free(log.first_problem);
	json_decref(log.json);
	free_sample(&log);
	return result;
}
