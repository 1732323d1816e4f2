/* The least that any GPU timer can cost: two timestamps a frame, issued by the program itself. */
#pragma once

void floor_start(void);
void floor_begin_frame(void);
void floor_end_frame(void);

/* Reads every finished frame's results, without waiting. */
void floor_collect(void);
