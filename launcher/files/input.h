/* What the commands that read files share. */
#pragma once

#include "launcher/files/files.h"

/* --process, and its argument or NULL. */
extern const struct gputop_option_group gputop_process_option;
extern const char *gputop_process;

/* Fails unless there is exactly one operand. */
int gputop_expect_one_file(const char *command, const struct gputop_words *operands,
			   struct gputop_error *error);

/* Fails if --process names a program that the file lacks. */
int gputop_check_process(const struct gputop_session *session, const char *path,
			 struct gputop_error *error);

/* Prints the notices about the run and its file on standard error. */
void gputop_warn_of_notices(const struct gputop_session *session, const char *path);
