#include "tui/tabs/tabs.h"

#include "tui/cpu/cpu.h"
#include "tui/device/tabs.h"
#include "tui/memory/memory.h"

/* clang-format off */
const struct gputop_tab_entry gputop_tabs[] = {
	{ '1', &gputop_overview_tab },
	{ '2', &gputop_hitches_tab },
	{ '3', &gputop_passes_tab },
	{ '3', &gputop_shaders_tab },
	{ '4', &gputop_calls_tab },
	{ '4', &gputop_counters_tab },
	{ '5', &gputop_memory_tab },
	{ '6', &gputop_tune_tab },
	{ '7', &gputop_cpu_tab },
	{ '7', &gputop_hotspots_tab },
	{ '7', &gputop_timeline_tab },
	{ '8', &gputop_devices_tab },
	{ '8', &gputop_processes_tab },
	{ '8', &gputop_system_tab },
	{ '9', &gputop_log_tab },
	{ '9', &gputop_output_tab },
	{ 0 },
};
/* clang-format on */

const struct gputop_strip *const gputop_strips[] = {
	&gputop_device_strip,
	NULL,
};
