#include "query/device/intel/oa/stream.h"

#include "query/device/files.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The quickest counter to wrap, Haswell's 32-bit sum over 40 EUs, takes about 40 ms. */
#define MIN_REPORTS_PER_S 100
/* A stream that never runs dry must not keep the sampler from answering. */
#define MAX_READS 4096

int
gputop_oa_open_device(const struct gputop_gpu *gpu, struct gputop_problem *problem)
{
	char path[GPUTOP_PATH_BYTES];
	int device =
		open(GPUTOP_PRINT(path, "/dev/dri/renderD%d", gpu->render), O_RDWR | O_CLOEXEC);

	if (device < 0)
		return gputop_problem_set(problem, -errno, "Cannot open %s: %s.%s", path,
					  strerror(errno),
					  errno == EACCES ? " Join the render group." : "");
	return device;
}

struct gputop_oa_stream *
gputop_oa_stream_new(const struct gputop_oa_unit *unit, const struct gputop_oa_set *set)
{
	struct gputop_oa_stream *stream =
		calloc(1, sizeof(*stream) + set->counter_count * sizeof(stream->totals[0]));

	if (stream) {
		stream->unit = unit;
		stream->set = set;
		stream->fd = -1;
		stream->decoder.format = set->format;
	}
	return stream;
}

void
gputop_oa_stream_free(struct gputop_oa_stream *stream)
{
	if (stream && stream->fd >= 0)
		close(stream->fd);
	free(stream);
}

/* Configurations are shared by UUID and stay in the kernel, where Mesa may be using them. */
static int
find_config(const struct gputop_oa_stream *stream, int device)
{
	int id = stream->unit->driver->add_config(device, stream->set);

	if (id != -EADDRINUSE)
		return id;
	double known = gputop_read_number("/sys/class/drm/card%d/metrics/%s/id",
					  stream->unit->gpu.card, stream->set->uuid);
	return known > 0 && known <= INT32_MAX ? (int)known : id;
}

static uint64_t
period_exponent(uint64_t timestamp_hz)
{
	uint64_t exponent = 0;

	while ((UINT64_C(4) << exponent) * MIN_REPORTS_PER_S <= timestamp_hz)
		exponent++;
	return exponent;
}

static void
explain(struct gputop_oa_stream *stream, const char *action, int error)
{
	const struct gputop_oa_driver *driver = stream->unit->driver;

	if (error == -EBUSY)
		gputop_problem_set(
			&stream->problem, error,
			"The GPU's one OA unit is in use: a per-context set (--counters, "
			"or the Counters tab) or another profiler holds it. "
			"This set starts when that one stops.");
	else if (error == -EACCES || error == -EPERM)
		gputop_problem_set(&stream->problem, error,
				   "System-wide counters need \"sysctl %s=0\" or privileges. %s",
				   driver->sysctl, GPUTOP_PRIVILEGE_REMEDY);
	else
		gputop_problem_set(&stream->problem, error,
				   "The %s driver could not %s %s: %s. See the kernel's log; "
				   "this GPU or set may need a newer kernel.",
				   driver->name, action, stream->set->symbol, strerror(-error));
}

void
gputop_oa_stream_start(struct gputop_oa_stream *stream)
{
	const struct gputop_oa_unit *unit = stream->unit;

	if (stream->fd >= 0)
		return;
	int device = gputop_oa_open_device(&unit->gpu, &stream->problem);
	if (device < 0)
		return;

	int result = find_config(stream, device);
	if (result >= 0)
		result = unit->driver->open_stream(device, stream->set, (uint64_t)result,
						   period_exponent(unit->metrics.timestamp_hz));
	close(device);
	if (result < 0)
		explain(stream, "start", result);
	else
		stream->fd = result;
	stream->decoder.has_last = false;
}

/* Moves the decoder's deltas through the equations, into the totals. */
static void
evaluate(struct gputop_oa_stream *stream)
{
	const struct gputop_oa_metrics *metrics = &stream->unit->metrics;
	struct gputop_oa_deltas *deltas = &stream->decoder.deltas;

	double ticks = (double)deltas->values[0];
	for (size_t i = 0; ticks > 0 && i < stream->set->counter_count; i++) {
		const struct gputop_oa_counter *counter = &stream->set->counters[i];
		double value =
			gputop_oa_evaluate(metrics, stream->set, counter, counter->read, deltas);

		stream->totals[i].sum += counter->is_amount ? value : value * ticks;
		if (counter->maximum && !counter->is_amount)
			stream->totals[i].maximum = gputop_oa_evaluate(
				metrics, stream->set, counter, counter->maximum, deltas);
	}
	stream->ticks += ticks;
	memset(deltas, 0, sizeof(*deltas));
}

void
gputop_oa_stream_drain(struct gputop_oa_stream *stream)
{
	const struct gputop_oa_unit *unit = stream->unit;

	for (int reads = 0; stream->fd >= 0 && reads < MAX_READS; reads++) {
		int status = unit->driver->read_stream(stream->fd, &stream->decoder);

		if (status == -EAGAIN)
			return;
		if (status < 0) {
			explain(stream, "go on with", status);
			close(stream->fd);
			stream->fd = -1;
		}
		/* Equations multiply clocks by 10^9 in 64 bits, which holds for a few seconds. */
		if (stream->decoder.deltas.values[0] >= unit->metrics.timestamp_hz)
			evaluate(stream);
	}
}

static void
report_counter(const struct gputop_oa_stream *stream, size_t index, const char *problem,
	       struct gputop_report *report)
{
	const struct gputop_oa_counter *counter = &stream->set->counters[index];
	const struct gputop_oa_total *total = &stream->totals[index];
	char description[GPUTOP_DEVICE_TEXT_BYTES];
	struct gputop_reading reading = {
		.kind = GPUTOP_READING_COUNTER,
		.label = counter->symbol,
		.value = NAN,
		.problem = problem,
		.maximum = strcmp(counter->unit, "%") == 0 ? 100 : total->maximum,
		.unit = counter->unit,
		.description =
			GPUTOP_PRINT(description, "%s: %s", counter->name, counter->description),
		.is_amount = counter->is_amount,
	};

	if (!problem)
		reading.value = counter->is_amount ? total->sum : total->sum / stream->ticks;
	gputop_report_reading(report, &reading);
}

void
gputop_oa_stream_report(struct gputop_oa_stream *stream, struct gputop_report *report)
{
	const char *stopped = stream->fd < 0 ? stream->problem.text : NULL;
	const char *missing = stopped;

	evaluate(stream);
	if (!stopped && stream->ticks == 0)
		missing = "The OA unit gave no reports in this interval. Try a longer one.";
	gputop_report_set_state(report, stream->set->symbol, stopped);
	if (stream->decoder.losses)
		gputop_report_notice(report,
				     "The OA unit lost reports. The counters leave that time out; "
				     "GpuTime shows how much they cover.");
	for (size_t i = 0; i < stream->set->counter_count; i++) {
		report_counter(stream, i, missing, report);
		stream->totals[i].sum = 0;
	}
	stream->ticks = 0;
	stream->decoder.losses = 0;
}
