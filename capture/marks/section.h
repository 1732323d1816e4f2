/* Marks and the program's output, in the capture and the JSON report. */
#pragma once

#include "capture/section.h"
#include "model/marks/marks.h"

extern const struct gputop_section gputop_marks_section;

/* Gives {"name", "time_s", "wall_clock", "kind"}. */
json_t *gputop_json_mark(const struct gputop_session *session, const struct gputop_mark *mark);
