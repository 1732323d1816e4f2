#include "capture/import/facts.h"

#include "capture/csv.h"
#include "capture/import/number.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

#define MAX_NAMES 4

/* Each is the context's `info`, or the run's `property`. */
static const struct fact {
	const char *names[MAX_NAMES];
	enum gputop_info info;
	const char *property;
} facts[] = {
	{ { "Application", "ProcessName" }, GPUTOP_INFO_COMMAND },
	{ { "Runtime", "PresentRuntime", "ApiInfo", "PresentMonRuntime" }, GPUTOP_INFO_API },
	{ { "GPU" }, GPUTOP_INFO_RENDERER },
	{ { "GPUDriverVersion", "Driver Package", "Base Driver Version" }, GPUTOP_INFO_VERSION },
	{ { "Processor", "CPU" }, .property = GPUTOP_RUN_CPU },
	{ { "OS" }, .property = GPUTOP_RUN_OS },
};

/* Returns the value of a line above the header, to be freed, or NULL. It can hold commas. */
static char *
find_line(const struct gputop_import *import, const char *name)
{
	for (const struct gputop_row *row = import->rows; row < import->header; row++) {
		char *line = gputop_row_join(row, 0, row->count), *equals = strchr(line, '=');

		if (equals && strncmp(line, "//", 2) == 0) {
			*equals = '\0';
			if (gputop_csv_same_name(line + 2, name) && equals[1])
				return memmove(line, equals + 1, strlen(equals + 1) + 1);
		}
		free(line);
	}
	return NULL;
}

static char *
find_fact(const struct gputop_import *import, const struct gputop_row *row, const struct fact *fact)
{
	/* Past an unquoted comma, the cells of a long row are not under their headings. */
	size_t sound_cells = gputop_row_used_cells(row) > import->header->count
				     ? import->needed_cells
				     : row->count;
	char *value = NULL;

	for (size_t i = 0; !value && i < MAX_NAMES && fact->names[i]; i++) {
		int column = gputop_row_find(import->header, fact->names[i]);
		const char *cell = gputop_row_cell(row, column);

		value = (size_t)column < sound_cells && !gputop_cell_is_absent(cell)
				? gputop_strdup(cell)
				: find_line(import, fact->names[i]);
	}
	return value;
}

void
gputop_facts_describe(struct gputop_import *import, const struct gputop_row *row,
		      struct gputop_context *context)
{
	for (size_t i = 0; i < GPUTOP_COUNT(facts); i++) {
		char *value = find_fact(import, row, &facts[i]);

		if (value && facts[i].property)
			gputop_session_set(import->session, facts[i].property, value);
		else if (value)
			gputop_context_set_info(context, facts[i].info, value);
		free(value);
	}
}

void
gputop_facts_read_size(const struct gputop_import *import, const char *cell, uint16_t size[2])
{
	char *line = *cell ? NULL : find_line(import, "ResolutionInfo"), *end;
	unsigned long width = strtoul(line ? line : cell, &end, 10);
	unsigned long height = *end == 'x' ? strtoul(end + 1, NULL, 10) : 0;
	bool is_known = width && width <= UINT16_MAX && height && height <= UINT16_MAX;

	size[0] = is_known ? (uint16_t)width : 0;
	size[1] = is_known ? (uint16_t)height : 0;
	free(line);
}
