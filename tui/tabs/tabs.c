#include "tui/tabs/tabs.h"

#include "tui/cpu/cpu.h"
#include "tui/device/tabs.h"

const struct gputop_tab *const gputop_tabs[] = {
	&gputop_overview_tab, &gputop_hitches_tab,   &gputop_passes_tab,
	&gputop_calls_tab,    &gputop_counters_tab,  &gputop_tune_tab,
	&gputop_cpu_tab,      &gputop_hotspots_tab,  &gputop_timeline_tab,
	&gputop_devices_tab,  &gputop_processes_tab, &gputop_system_tab,
	&gputop_log_tab,      &gputop_output_tab,    NULL,
};

const struct gputop_strip *const gputop_strips[] = {
	&gputop_device_strip,
	NULL,
};
