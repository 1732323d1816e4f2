/* Checks --device, -m and -c against the machine, and puts them into effect. */
#pragma once

#include "launcher/device/sampler.h"

/* Is any of them given? */
bool gputop_choices_are_given(void);

/* Takes the first round, waiting for every source, and for -c a second. */
int gputop_choices_apply(struct gputop_sampler *sampler, struct gputop_error *error);
