/* What devices add to the viewer and to the text report. */
#pragma once

#include "tui/report/report.h"
#include "tui/tab.h"

extern const struct gputop_tab gputop_devices_tab, gputop_processes_tab, gputop_system_tab;
extern const struct gputop_strip gputop_device_strip;
extern const struct gputop_report_section gputop_device_report;
