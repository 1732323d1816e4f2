/* Where a command's result goes: standard output, or the file of -o once the result is whole. */
#pragma once

#include "capture/draft.h"
#include "launcher/options.h"

#include <stdio.h>

struct gputop_output_file {
	FILE *file;
	const char *name;
	struct gputop_draft draft;
	bool has_draft;
};

/* Refuses to replace one of `inputs`. Close the output even if this fails. */
int gputop_output_open(struct gputop_output_file *output, const struct gputop_words *inputs,
		       struct gputop_error *error);

/* Keeps the file unless `result` is a failure. Returns `result`, or a failure to write. */
int gputop_output_close(struct gputop_output_file *output, int result, struct gputop_error *error);
