/* One GPU, as the NVML back end's files share it. */
#pragma once

#include "query/device/nvml/library.h"

struct gputop_nvml_gpu {
	struct nvml_device *handle;
	char key[GPUTOP_DEVICE_KEY_BYTES];
	unsigned pci_id;
	bool described;
	int64_t sampled_ns;

	int gpm_result;
	int64_t gpm_sampled_ns;     /* of the query's `before`; 0: it is still to be taken */
	struct nvml_gpm_query *gpm; /* NULL unless the set is selected */
};

/* Returns the load of its graphics engine, or NAN. */
double gputop_nvml_report_readings(const struct gputop_nvml_gpu *gpu, struct gputop_report *report);

void gputop_nvml_report_processes(struct gputop_nvml_gpu *gpu, double busy_pct,
				  struct gputop_report *report);

/* GPM is the one system-wide counter set, from Hopper on. */
void gputop_nvml_offer_gpm(const struct gputop_nvml_gpu *gpu, struct gputop_report *report);
void gputop_nvml_select_gpm(struct gputop_nvml_gpu *gpu, bool selected);
void gputop_nvml_report_gpm(struct gputop_nvml_gpu *gpu, struct gputop_report *report);
