/* What is done about once a second, such as looking for a viewer. It makes no GL call. */
#pragma once

#include "wrapper/gl/probe.h"

void gputop_probe_check_in(struct gputop_probe *probe, int64_t now_ns);
