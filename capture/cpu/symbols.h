/* The tables that give names to samples and tasks, so that a capture opens on any machine. */
#pragma once

#include "capture/section.h"
#include "model/cpu/cpu.h"

extern const struct gputop_stored_table gputop_cpu_modules_table, gputop_cpu_files_table,
	gputop_cpu_builds_table, gputop_cpu_functions_table, gputop_cpu_locations_table,
	gputop_cpu_stacks_table, gputop_cpu_task_kinds_table;

void gputop_cpu_write_symbols(struct gputop_writing *writing);

/* Replaces the row of location `id`. */
void gputop_cpu_write_location(struct gputop_batch *batch, uint32_t id,
			       struct gputop_cpu_location location);
