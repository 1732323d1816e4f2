/* The sections' states for one file, in the order of gputop_sections. */
#pragma once

void **gputop_states_new(void);
void gputop_states_free(void **states);
