/* `report --html`: the web UI's page and one run's data, in a single file. */
#pragma once

#include "model/session.h"
#include "util/error.h"

#include <stdio.h>

/*
 * Writes the page for session->range of a committed session, which must have been loaded with
 * gputop_retain_all. `name` is the run's title, such as its file's name. In a build without the
 * web UI this fails, and says what the build needs.
 */
int gputop_web_write_report(const struct gputop_session *session, const char *name, FILE *out,
			    struct gputop_error *error);
