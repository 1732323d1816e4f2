/* Where a probe's install has the gputop program. */
#pragma once

/* The second word size's files are all in one folder under the wrappers. */
#ifdef GPUTOP_SECOND_ABI
#define GPUTOP_PROBE_TO_BIN "../" GPUTOP_WRAPPERS_TO_BIN
#define GPUTOP_PRELOAD_TO_BIN GPUTOP_PROBE_TO_BIN
#else
#define GPUTOP_PROBE_TO_BIN GPUTOP_WRAPPERS_TO_BIN
#define GPUTOP_PRELOAD_TO_BIN GPUTOP_LIB_TO_BIN
#endif

/* gputop_loader_program(), for a probe that is installed `to_bindir` away from the program. */
int gputop_loader_program_from(const char *to_bindir, char *path);
