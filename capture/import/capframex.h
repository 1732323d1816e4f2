/* CapFrameX's JSON captures. They hold PresentMon's columns as arrays, so they are read as its
 * rows. */
#pragma once

#include "capture/import/sheet.h"

#include <jansson.h>

/* Leaves `*capture` NULL if the file is not JSON, and fails if it is other JSON. */
int gputop_capframex_open(const struct gputop_source *source, json_t **capture,
			  struct gputop_error *error);

/* Hands over the description, the header and the frames, whose numbers stand for their lines. */
int gputop_capframex_read(json_t *capture, gputop_row_handler *handler, void *data,
			  struct gputop_error *error);
