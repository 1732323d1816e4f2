/* Puts the terminal right if gputop ends while the viewer has it. */
#pragma once

/*
 * Notes the terminal's modes, and holds back what is written to standard error. From now on exit()
 * and any fatal signal that has no handler restore the modes, send `farewell`, which must stay in
 * place, and show the held messages.
 */
void gputop_rescue_arm(const char *farewell);

/* The terminal is as it was. Shows the held messages. */
void gputop_rescue_disarm(void);
