/* Why gputop sees, or would see, nothing of a program. */
#pragma once

#include "launcher/live/live.h"
#include "launcher/program/executable.h"

/* Returns what stands in the way and what to do about it, to be freed; or NULL if nothing does. */
char *gputop_diagnose(const struct gputop_executable *executable);

/* Returns what a finished run showed of why no context appeared in it, to be freed. */
char *gputop_diagnose_silence(const struct gputop_live *live);
