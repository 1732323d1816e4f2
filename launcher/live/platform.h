/* What a run records about itself and its machine. */
#pragma once

#include "model/session.h"

/* `program` may be NULL. */
void gputop_platform_describe(struct gputop_session *session, char **program);
