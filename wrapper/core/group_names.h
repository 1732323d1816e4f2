/*
 * The names of a program's groups. One with a number that never comes again, such as "Frame 812",
 * becomes "Frame #", so that it and the passes inside it are the same from frame to frame.
 */
#pragma once

#include "wrapper/core/output.h"

/* It starts zeroed. */
struct gputop_group_names {
	uint32_t next_pattern;
	struct gputop_name_pattern {
		uint64_t hash;
		uint64_t frame;  /* in which it last had a new number */
		uint32_t streak; /* of such frames, with no return to an earlier frame's number */
		uint32_t first_name; /* that it was given in that frame */
	} patterns[64];
	uint8_t pattern_of[GPUTOP_MAX_NAMES]; /* from 1 */
};

/* As gputop_output_name(), for a group in `frame`. */
uint32_t gputop_group_name(struct gputop_group_names *names, struct gputop_output *output,
			   const char *text, size_t length, uint64_t frame);
