/* gputop doctor --verify: what gputop reports of known loads, against what the clock says. */
#pragma once

#include "launcher/options.h"

extern bool gputop_doctor_verifies;
/* --verify, which --json goes with. */
extern const struct gputop_option_group gputop_verify_option;

/* Returns GPUTOP_EXIT_FAILED if any line fails, and else 0. */
int gputop_doctor_verify(void);
