/* What PresentMon's descendants say of the machine and the program. */
#pragma once

#include "capture/import/importer.h"

/*
 * Describes a new context and its run, from its first row, where OCAT and FrameView say it, and
 * from CapFrameX's lines of //KEY=VALUE above the header.
 */
void gputop_facts_describe(struct gputop_import *import, const struct gputop_row *row,
			   struct gputop_context *context);

/* Reads a size such as "1920x1080" from a cell, or else from those lines. Leaves 0 if unknown. */
void gputop_facts_read_size(const struct gputop_import *import, const char *cell, uint16_t size[2]);
