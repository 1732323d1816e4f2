/* A run that was watched with no -o is kept in the user's cache, until newer ones push it out. */
#pragma once

#include "model/session.h"

/* Writes what the session holds. Returns the path, to be freed; or NULL, having said why. */
char *gputop_kept_run_write(const struct gputop_session *session);
