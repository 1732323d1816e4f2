/* The table of processes, across devices. */
#pragma once

#include "tui/device/figures.h"

struct gputop_process_row {
	int32_t pid;
	const struct gputop_device *device; /* NULL: it is probed, and no GPU lists it */
	struct gputop_process_summary use;
	const char *command;
	double fps;
};

/* Free `rows`. */
struct gputop_process_list {
	struct gputop_process_row *rows;
	size_t count;
	bool has_fps;
	struct gputop_column columns[GPUTOP_MAX_COLUMNS];
};

/* Busiest first. `filter` keeps those with that text in their command or pid, in any case. */
struct gputop_process_list gputop_process_list(const struct gputop_devices_summary *summary,
					       const char *filter);

/* Adds the frame rate of each probed process, and a row for any that has none. */
void gputop_process_list_add_probed(struct gputop_process_list *list,
				    const struct gputop_view *view, const char *filter);

/* The table points into the list. */
struct gputop_table gputop_process_table(struct gputop_process_list *list, int width);
