/* An item's id is its index in the model, so a row that loads as another index is damage. */
#include "capture/cpu/symbols.h"

#include <string.h>

#define ID GPUTOP_COLUMN("id", struct row, id, GPUTOP_AS_BELOW(GPUTOP_CPU_MAX_STACKS))
#define SYMBOL_TABLE(name, columns, limit, loader, ...)                                            \
	{                                                                                          \
		GPUTOP_TABLE(name, struct row, columns), .key_columns = 1, .max_rows = (limit),    \
							 .load = (loader), __VA_ARGS__             \
	}

struct row {
	uint32_t id;
	union {
		struct gputop_cpu_module module;
		const char *file;
		const char *build_id;
		struct gputop_cpu_function function;
		struct gputop_cpu_location location;
		struct gputop_cpu_stack stack;
		struct gputop_cpu_task_kind kind;
	};
};

static const struct gputop_stored_column module_columns[] = {
	ID,
	GPUTOP_COLUMN("path", struct row, module.path),
};

static const struct gputop_stored_column file_columns[] = {
	ID,
	GPUTOP_COLUMN("path", struct row, file),
};

static const struct gputop_stored_column build_columns[] = {
	ID,
	GPUTOP_COLUMN("build_id", struct row, build_id),
};

static const struct gputop_stored_column function_columns[] = {
	ID,
	GPUTOP_COLUMN("name", struct row, function.name),
	GPUTOP_COLUMN("module", struct row, function.module),
};

static const struct gputop_stored_column location_columns[] = {
	ID,
	GPUTOP_COLUMN("function", struct row, location.function),
	GPUTOP_COLUMN("file", struct row, location.file, .optional = true),
	GPUTOP_COLUMN("line", struct row, location.line),
	GPUTOP_COLUMN("address", struct row, location.address, .since = 2),
	GPUTOP_COLUMN("build", struct row, location.build, .since = 2),
};

static const struct gputop_stored_column stack_columns[] = {
	ID,
	GPUTOP_COLUMN("location", struct row, stack.location),
	GPUTOP_COLUMN("caller", struct row, stack.caller, .optional = true),
};

static const struct gputop_stored_column kind_columns[] = {
	ID,
	GPUTOP_COLUMN("domain", struct row, kind.domain),
	GPUTOP_COLUMN("name", struct row, kind.name),
	GPUTOP_COLUMN("is_frame", struct row, kind.is_frame),
};

static bool
load_module(struct gputop_loading *loading, const void *data)
{
	const struct row *row = data;

	return gputop_cpu_add_module(loading->session->cpu, row->module.path) == row->id;
}

static bool
load_file(struct gputop_loading *loading, const void *data)
{
	const struct row *row = data;

	return gputop_cpu_add_file(loading->session->cpu, row->file) == row->id;
}

static bool
load_build(struct gputop_loading *loading, const void *data)
{
	const struct row *row = data;

	return gputop_cpu_add_build(loading->session->cpu, row->build_id) == row->id;
}

static bool
load_function(struct gputop_loading *loading, const void *data)
{
	const struct row *row = data;

	return gputop_cpu_add_function(loading->session->cpu, row->function.name,
				       row->function.module) == row->id;
}

static bool
load_location(struct gputop_loading *loading, const void *data)
{
	const struct row *row = data;

	return gputop_cpu_add_location(loading->session->cpu, row->location) == row->id;
}

static bool
load_stack(struct gputop_loading *loading, const void *data)
{
	const struct row *row = data;

	return gputop_cpu_add_stack(loading->session->cpu, row->stack.caller,
				    row->stack.location) == row->id;
}

static bool
load_kind(struct gputop_loading *loading, const void *data)
{
	const struct row *row = data;

	return gputop_cpu_add_task_kind(loading->session->cpu, row->kind.domain, row->kind.name,
					row->kind.is_frame) == row->id;
}

const struct gputop_stored_table gputop_cpu_modules_table =
	SYMBOL_TABLE("cpu_modules", module_columns, GPUTOP_CPU_MAX_SYMBOLS, load_module);
const struct gputop_stored_table gputop_cpu_files_table =
	SYMBOL_TABLE("cpu_files", file_columns, GPUTOP_CPU_MAX_SYMBOLS, load_file);
const struct gputop_stored_table gputop_cpu_builds_table =
	SYMBOL_TABLE("cpu_builds", build_columns, GPUTOP_CPU_MAX_SYMBOLS, load_build, .since = 2);
const struct gputop_stored_table gputop_cpu_functions_table =
	SYMBOL_TABLE("cpu_functions", function_columns, GPUTOP_CPU_MAX_SYMBOLS, load_function);
const struct gputop_stored_table gputop_cpu_locations_table =
	SYMBOL_TABLE("cpu_locations", location_columns, GPUTOP_CPU_MAX_SYMBOLS, load_location);
const struct gputop_stored_table gputop_cpu_stacks_table =
	SYMBOL_TABLE("cpu_stacks", stack_columns, GPUTOP_CPU_MAX_STACKS, load_stack);
const struct gputop_stored_table gputop_cpu_task_kinds_table =
	SYMBOL_TABLE("cpu_task_kinds", kind_columns, GPUTOP_CPU_MAX_TASK_KINDS, load_kind);

static void
write_series(struct gputop_writing *writing, const struct gputop_stored_table *table,
	     const struct gputop_series *series)
{
	for (size_t i = gputop_writing_first(writing, series); i < series->count; i++) {
		struct row row = { (uint32_t)i };

		memcpy((char *)&row + offsetof(struct row, module), gputop_series_at(series, i),
		       series->item_size);
		gputop_batch_add(writing->batch, table, &row);
	}
}

void
gputop_cpu_write_symbols(struct gputop_writing *writing)
{
	const struct gputop_cpu *cpu = writing->session->cpu;

	write_series(writing, &gputop_cpu_modules_table, &cpu->modules);
	write_series(writing, &gputop_cpu_files_table, &cpu->files);
	write_series(writing, &gputop_cpu_builds_table, &cpu->builds);
	write_series(writing, &gputop_cpu_functions_table, &cpu->functions);
	write_series(writing, &gputop_cpu_locations_table, &cpu->locations);
	write_series(writing, &gputop_cpu_stacks_table, &cpu->stacks);
	write_series(writing, &gputop_cpu_task_kinds_table, &cpu->task_kinds);
}

void
gputop_cpu_write_location(struct gputop_batch *batch, uint32_t id,
			  struct gputop_cpu_location location)
{
	gputop_batch_add(batch, &gputop_cpu_locations_table,
			 &(struct row){ id, .location = location });
}
