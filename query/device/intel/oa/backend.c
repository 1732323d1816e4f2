/* System-wide OA counters as a back end of the sampler. Each process has one GPU. */
#include "query/device/intel/intel.h"
#include "query/device/intel/oa/stream.h"
#include "util/clock.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_SET "RenderBasic"

static const struct gputop_oa_driver *const drivers[] = { &gputop_oa_i915, &gputop_oa_xe };

struct oa {
	struct gputop_oa_unit unit;
	struct gputop_oa_stream *stream; /* of the selected set, if there is one */
	bool introduced;
};

static int
unknown_layout(const struct gputop_oa_driver *driver, struct gputop_problem *problem)
{
	return gputop_problem_set(problem, -EPROTO,
				  "This version of %s is laid out in a way that gputop does not "
				  "know. Install %s, or a newer gputop.",
				  driver->library, driver->package);
}

/* Has IGT describe the GPU. Its library stays loaded, as the sets point into it. */
static int
ask_library(struct gputop_oa_unit *unit, struct gputop_problem *problem)
{
	const struct gputop_oa_driver *driver = unit->driver;
	void *library = dlopen(driver->library, RTLD_LAZY | RTLD_LOCAL);

	if (!library)
		return gputop_problem_set(problem, -ENOENT,
					  "The metric sets are missing (%s). Install %s.",
					  dlerror(), driver->package);

	void *(*prepare)(int) =
		driver->prepare_symbol ? dlsym(library, driver->prepare_symbol) : NULL;
	/* IGT 1.27 has no `gt` parameter, and ignores the argument. */
	void *(*for_fd)(int, int gt) = dlsym(library, driver->for_fd_symbol);
	unit->metrics.free_device = dlsym(library, driver->free_symbol);
	if (!for_fd || !unit->metrics.free_device)
		return unknown_layout(driver, problem);

	int device = gputop_oa_open_device(&unit->gpu, problem);
	if (device < 0)
		return device;
	if (prepare)
		prepare(device);
	unit->metrics.library_device = for_fd(device, 0);
	close(device);
	return 0;
}

static int
load_metrics(struct gputop_oa_unit *unit, struct gputop_problem *problem)
{
	const struct gputop_oa_driver *driver = unit->driver;
	int status = ask_library(unit, problem);

	if (status < 0)
		return status;
	if (unit->metrics.library_device &&
	    gputop_oa_metrics_read(&unit->metrics, driver->is_xe, unit->gpu.device_id) < 0)
		return unknown_layout(driver, problem);
	if (unit->metrics.set_count == 0)
		return gputop_problem_set(problem, -ENOTSUP,
					  "%s has no metric sets for the GPU 8086:%04X. "
					  "A newer intel-gpu-tools may.",
					  driver->library, unit->gpu.device_id);
	return 0;
}

static void
close_oa(void *state)
{
	struct oa *oa = state;

	gputop_oa_stream_free(oa->stream);
	gputop_oa_metrics_free(&oa->unit.metrics);
	free(oa);
}

static int
open_oa(const struct gputop_machine *machine, void **state, struct gputop_problem *problem)
{
	struct gputop_oa_unit unit = { .gpu = machine->gpus[0] };

	for (size_t i = 0; i < GPUTOP_COUNT(drivers); i++) {
		if (strcmp(drivers[i]->name, unit.gpu.driver) == 0)
			unit.driver = drivers[i];
	}
	if (!unit.driver)
		return gputop_problem_set(problem, -ENOTSUP,
					  "OA counters need the i915 or xe driver, not %s.",
					  unit.gpu.driver);

	struct oa *oa = calloc(1, sizeof(*oa));
	if (!oa)
		return gputop_problem_set(problem, -ENOMEM, "Out of memory.");
	oa->unit = unit;

	int status = load_metrics(&oa->unit, problem);
	if (status < 0)
		close_oa(oa);
	else
		*state = oa;
	return status;
}

static const struct gputop_oa_set *
find_set(const struct gputop_oa_metrics *metrics, const char *symbol)
{
	for (size_t i = 0; symbol && i < metrics->set_count; i++) {
		if (strcmp(metrics->sets[i].symbol, symbol) == 0)
			return &metrics->sets[i];
	}
	return NULL;
}

static void
select_set(void *state, const char *key, const char *symbol)
{
	struct oa *oa = state;
	const struct gputop_oa_set *set = find_set(&oa->unit.metrics, symbol);

	if (strcmp(key, oa->unit.gpu.key) != 0)
		return;
	gputop_oa_stream_free(oa->stream);
	oa->stream = set ? gputop_oa_stream_new(&oa->unit, set) : NULL;
	if (oa->stream)
		gputop_oa_stream_start(oa->stream);
}

static void
drain(void *state)
{
	struct oa *oa = state;

	if (oa->stream)
		gputop_oa_stream_drain(oa->stream);
}

static void
report_sets(const struct gputop_oa_metrics *metrics, struct gputop_report *report)
{
	const struct gputop_oa_set *first = find_set(metrics, DEFAULT_SET);

	if (first)
		gputop_report_set(report, first->symbol, first->name);
	for (size_t i = 0; i < metrics->set_count; i++) {
		if (&metrics->sets[i] != first)
			gputop_report_set(report, metrics->sets[i].symbol, metrics->sets[i].name);
	}
}

static void
sample(void *state, __attribute__((unused)) const struct gputop_machine *machine,
       struct gputop_report *report)
{
	struct oa *oa = state;

	gputop_report_device(report, oa->unit.gpu.key, GPUTOP_DEVICE_ACTIVE);
	if (!oa->introduced)
		report_sets(&oa->unit.metrics, report);
	oa->introduced = true;
	if (!oa->stream)
		return;
	gputop_oa_stream_drain(oa->stream);
	gputop_oa_stream_report(oa->stream, report);
	gputop_oa_stream_start(oa->stream);
}

const struct gputop_backend gputop_oa_backend = {
	.name = "Intel OA",
	.rank = 5,
	.vendor_id = GPUTOP_VENDOR_INTEL,
	.per_gpu = true,
	.open = open_oa,
	.sample = sample,
	.select = select_set,
	.drain = drain,
	.close = close_oa,
};
