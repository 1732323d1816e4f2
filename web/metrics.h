/* /metrics: the run in Prometheus's text format. docs/web.md lists the series. */
#pragma once

#include "web/server.h"

/* Returns the text, to be freed. */
char *gputop_web_metrics(const struct gputop_web_run *run);
