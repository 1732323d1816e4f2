/* The tables of what threads waited for. They load after the stacks. */
#pragma once

#include "capture/section.h"

extern const struct gputop_stored_table gputop_wait_places_table, gputop_wait_looks_table;

void gputop_cpu_write_waits(struct gputop_writing *writing);
