/* Why gputop sees, or would see, nothing of a program. */
#pragma once

#include "launcher/program/executable.h"

/* Returns what stands in the way and what to do about it, to be freed; or NULL if nothing does. */
char *gputop_diagnose(const struct gputop_executable *executable);

/* Returns the likeliest reason that a run of `name` made no GL context, to be freed. */
char *gputop_diagnose_silence(const char *name, bool program_failed);
