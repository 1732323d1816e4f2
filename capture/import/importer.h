/* One kind of log: one constant table, and one line in import.c. */
#pragma once

#include "capture/import/sheet.h"

/* No frame in a log is longer, and no count larger. */
#define GPUTOP_MAX_LOG_MS 1e8
#define GPUTOP_MAX_LOG_CONTEXTS 10000U

struct gputop_import {
	struct gputop_source *source;
	struct gputop_session *session;
	/* The file's first rows: those above the data, and then a sample of the data. */
	const struct gputop_row *rows;
	size_t first_data, row_count;
	const struct gputop_row *header;
	char marks[GPUTOP_MAX_CELLS]; /* each column's decimal mark; 0 while no number has shown it
				       */
	size_t needed_cells;          /* up to the last column that the importer has asked for */
	void *state;                  /* the importer's, zeroed */

	bool follows_heading; /* the current row begins a log, of which a file can hold several */
	bool damaged;         /* the current row is */
	char problem[256];    /* why */
	int64_t skipped;      /* damaged rows since the last sound one */
	int failure;          /* the whole file is refused, with this `error` */
	struct gputop_error *error;
};

struct gputop_importer {
	const char *name;       /* "MangoHud log" */
	bool allows_short_rows; /* its last columns can be empty, and a spreadsheet drops those */
	size_t state_size;
	/* If rows[index] is this log's header, returns it; if the first of its data, the header. */
	const struct gputop_row *(*find_header)(const struct gputop_row *rows, size_t index);
	/* Finds the columns and looks at the sample. */
	void (*open)(struct gputop_import *import);
	/* Adds the row's frame, unless reading its cells left import->damaged set. */
	void (*add_row)(struct gputop_import *import, const struct gputop_row *row);
	void (*finish)(struct gputop_import *import); /* optional, like the next */
	void (*release)(void *state);
};

extern const struct gputop_importer gputop_mangohud_importer, gputop_presentmon_importer,
	gputop_csv_importer;

/* Returns the first column with this heading, or -1. */
int gputop_row_find(const struct gputop_row *row, const char *name);

/* The same in the header, for the first of `names` that it has. Two such columns are refused. */
int gputop_import_column(struct gputop_import *import, const char *const *names, size_t count);

/* Returns NAN for no value. Anything else but a number from `min` to `max` damages the row. */
double gputop_import_number(struct gputop_import *import, const struct gputop_row *row, int column,
			    double min, double max);

/* The same, where the row needs a value. */
double gputop_import_needed(struct gputop_import *import, const struct gputop_row *row, int column,
			    double min, double max);

/* For a look at the sample: NAN for anything but a number. */
double gputop_import_peek(const struct gputop_import *import, const struct gputop_row *row,
			  int column);

/* Returns `value` times `scale` as a whole number, or GPUTOP_UNKNOWN for NAN. */
int64_t gputop_import_whole(double value, double scale);

/* Marks the current row as damaged. The first problem counts. */
void gputop_import_damage(struct gputop_import *import, const char *format, ...)
	GPUTOP_PRINTF(2, 3);

/* Refuses the whole file. The message follows the file's name. */
void gputop_import_refuse(struct gputop_import *import, const char *format, ...)
	GPUTOP_PRINTF(2, 3);

/* Adds a context with one counter set, still empty. Past the limit, refuses and returns NULL. */
struct gputop_context *gputop_import_add_context(struct gputop_import *import, int32_t pid,
						 uint32_t number);

/* Adds a counter to that set. */
void gputop_import_add_counter(struct gputop_context *context, const char *name, const char *unit,
			       const char *description);

/* Appends a frame. If it is out of order, damages the row and returns NULL. */
struct gputop_frame *gputop_import_add_frame(struct gputop_import *import,
					     struct gputop_stream *stream, int64_t number,
					     int64_t end_ns);

/* Gives the frame a value for each of its context's counters, unless none is known. */
void gputop_import_set_counters(struct gputop_frame *frame, const double *values, size_t count);
