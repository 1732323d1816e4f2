/* What a thread waited for, in words that hitches and verdicts share. */
#pragma once

#include "model/cpu/waits.h"

/* Returns "in read(pipe), from load_level", to be freed. It follows a time. */
char *gputop_wait_describe(const struct gputop_wait_place *place);

const char *gputop_wait_advice(enum gputop_wait_kind kind);
