/* The CPU tabs, and the CPU sections of the text report. */
#pragma once

#include "tui/report/report.h"
#include "tui/tab.h"

extern const struct gputop_tab gputop_cpu_tab;
extern const struct gputop_tab gputop_hotspots_tab;
extern const struct gputop_tab gputop_timeline_tab;

extern const struct gputop_report_section gputop_cpu_report_section;
