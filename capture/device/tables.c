/* The device tables, and how their rows load. */
#include "capture/device/tables.h"

#include "util/clock.h"
#include "util/memory.h"

#include <math.h>
#include <stdlib.h>

static struct gputop_device *
find(const struct gputop_loading *loading, uint32_t number)
{
	const struct gputop_devices *devices = loading->session->devices;

	for (size_t i = 0; i < devices->count; i++)
		if (devices->items[i]->number == number)
			return devices->items[i];
	return NULL;
}

static bool
load_device(struct gputop_loading *loading, const void *data)
{
	const struct gputop_device_row *row = data;
	struct gputop_devices *devices = loading->session->devices;
	size_t count = devices->count;
	struct gputop_device *device = gputop_devices_add(devices, row->key);

	if (devices->count == count)
		return false;
	device->number = row->device;
	device->state = row->state;
	gputop_device_set_text(device, &device->set, row->set);
	gputop_device_set_text(device, &device->set_problem, row->set_problem);
	return true;
}

static bool
load_fact(struct gputop_loading *loading, const void *data)
{
	const struct gputop_device_fact_row *row = data;
	struct gputop_device *device = find(loading, row->device);

	if (device)
		gputop_properties_set(&device->info, row->fact.key, row->fact.value);
	return device != NULL;
}

static bool
load_source(struct gputop_loading *loading, const void *data)
{
	const struct gputop_device_fact_row *row = data;

	gputop_properties_set(&loading->session->devices->sources, row->fact.key, row->fact.value);
	return true;
}

static bool
load_reading(struct gputop_loading *loading, const void *data)
{
	const struct gputop_device_reading_row *row = data;
	const struct gputop_device_reading *stored = &row->reading;
	struct gputop_device *device = find(loading, row->device);
	struct gputop_device_reading *reading;

	if (!device ||
	    gputop_device_add_reading(device, stored->kind, stored->label) != row->position)
		return false;
	reading = &device->readings[row->position];
	gputop_device_set_text(device, &reading->counter.unit, stored->counter.unit);
	gputop_device_set_text(device, &reading->counter.description, stored->counter.description);
	gputop_device_set_text(device, &reading->counter.source, stored->counter.source);
	gputop_device_set_text(device, &reading->problem, stored->problem);
	reading->counter.aggregate = stored->counter.aggregate;
	reading->counter.maximum = stored->counter.maximum;
	reading->current = stored->current;
	return true;
}

static bool
load_process(struct gputop_loading *loading, const void *data)
{
	const struct gputop_device_process_row *row = data;
	struct gputop_device *device = find(loading, row->device);
	struct gputop_device_process *process;

	if (!device)
		return false;
	if (device->process_count == GPUTOP_MAX_DEVICE_PROCESSES) {
		gputop_session_notice(loading->session, GPUTOP_TOPIC_DEVICES,
				      "Only %u of a GPU's processes are listed; the capture's "
				      "device_processes table has them all.",
				      GPUTOP_MAX_DEVICE_PROCESSES);
		return true;
	}
	process = gputop_device_add_process(device, row->process.pid);
	gputop_device_set_text(device, &process->command, row->process.command);
	gputop_device_set_text(device, &process->engines, row->process.engines);
	gputop_device_set_text(device, &process->user, row->process.user ? row->process.user : "");
	process->shares_client = row->process.shares_client;
	return true;
}

static bool
load_sample(struct gputop_loading *loading, const void *data)
{
	const struct gputop_device_sample_row *row = data;
	struct gputop_device *device = find(loading, row->device);
	struct gputop_device_sample sample = row->sample;
	bool valid = true, has_hosts = row->hosts.count * GPUTOP_USE_NUMBERS ==
				       row->uses.count * GPUTOP_HOST_NUMBERS;

	if (!device || row->values.count > device->reading_count ||
	    row->uses.count % GPUTOP_USE_NUMBERS != 0)
		return false;
	sample.value_count = (uint32_t)row->values.count;
	sample.values = gputop_alloc(sample.value_count, sizeof(*sample.values));
	sample.use_count = (uint32_t)(row->uses.count / GPUTOP_USE_NUMBERS);
	sample.uses = gputop_alloc(sample.use_count, sizeof(*sample.uses));
	for (uint32_t i = 0; i < sample.value_count; i++)
		sample.values[i] = (struct gputop_device_value){ i, row->values.values[i] };
	for (uint32_t i = 0; valid && i < sample.use_count; i++) {
		const double *use = &row->uses.values[i * GPUTOP_USE_NUMBERS];
		const double *host = has_hosts ? &row->hosts.values[i * GPUTOP_HOST_NUMBERS]
					       : (const double[]){ NAN, NAN };

		valid = use[0] >= 1 && use[0] <= INT32_MAX;
		if (valid)
			sample.uses[i] =
				(struct gputop_device_use){ (int32_t)use[0], use[1],  use[2],
							    use[3],          host[0], host[1] };
	}
	if (valid)
		gputop_device_add_sample(device, &sample);
	free(sample.values);
	free(sample.uses);
	return valid;
}

#define DEVICE(row) GPUTOP_COLUMN("device", row, device, .min = 1, .max = GPUTOP_MAX_DEVICES)

#define ROW struct gputop_device_row
static const struct gputop_stored_column device_columns[] = {
	DEVICE(ROW),
	GPUTOP_COLUMN("address", ROW, key),
	GPUTOP_COLUMN("state", ROW, state, GPUTOP_AS_BELOW(GPUTOP_DEVICE_STATE_COUNT)),
	GPUTOP_COLUMN("counter_set", ROW, set),
	GPUTOP_COLUMN("set_problem", ROW, set_problem),
};
const struct gputop_stored_table gputop_device_table = {
	GPUTOP_TABLE("devices", ROW, device_columns),
	.key_columns = 1,
	.load = load_device,
};
#undef ROW

#define ROW struct gputop_device_fact_row
static const struct gputop_stored_column fact_columns[] = {
	DEVICE(ROW),
	GPUTOP_COLUMN("position", ROW, position, GPUTOP_AS_BELOW(GPUTOP_MAX_DEVICE_INFO)),
	GPUTOP_COLUMN("name", ROW, fact.key),
	GPUTOP_COLUMN("value", ROW, fact.value),
};
const struct gputop_stored_table gputop_device_fact_table = {
	GPUTOP_TABLE("device_info", ROW, fact_columns),
	.key_columns = 2,
	.max_rows = GPUTOP_MAX_DEVICES * GPUTOP_MAX_DEVICE_INFO,
	.load = load_fact,
};

static const struct gputop_stored_column source_columns[] = {
	GPUTOP_COLUMN("position", ROW, position, GPUTOP_AS_BELOW(GPUTOP_MAX_DEVICE_SOURCES)),
	GPUTOP_COLUMN("name", ROW, fact.key),
	GPUTOP_COLUMN("problem", ROW, fact.value),
};
const struct gputop_stored_table gputop_device_source_table = {
	GPUTOP_TABLE("device_sources", ROW, source_columns),
	.key_columns = 1,
	.max_rows = GPUTOP_MAX_DEVICE_SOURCES,
	.load = load_source,
};
#undef ROW

#define ROW struct gputop_device_reading_row
static const struct gputop_stored_column reading_columns[] = {
	DEVICE(ROW),
	GPUTOP_COLUMN("position", ROW, position, GPUTOP_AS_BELOW(GPUTOP_MAX_DEVICE_READINGS)),
	GPUTOP_COLUMN("name", ROW, reading.counter.name),
	GPUTOP_COLUMN("kind", ROW, reading.kind, GPUTOP_AS_BELOW(GPUTOP_READING_KIND_COUNT)),
	GPUTOP_COLUMN("label", ROW, reading.label),
	GPUTOP_COLUMN("unit", ROW, reading.counter.unit),
	GPUTOP_COLUMN("description", ROW, reading.counter.description),
	GPUTOP_COLUMN("source", ROW, reading.counter.source),
	GPUTOP_COLUMN("aggregate", ROW, reading.counter.aggregate,
		      GPUTOP_AS_BELOW(GPUTOP_AGGREGATE_COUNT)),
	GPUTOP_COLUMN("maximum", ROW, reading.counter.maximum),
	GPUTOP_COLUMN("problem", ROW, reading.problem),
	GPUTOP_COLUMN("offered", ROW, reading.current),
};
const struct gputop_stored_table gputop_device_reading_table = {
	GPUTOP_TABLE("device_readings", ROW, reading_columns),
	.key_columns = 2,
	.load = load_reading,
};
#undef ROW

#define ROW struct gputop_device_process_row
static const struct gputop_stored_column process_columns[] = {
	DEVICE(ROW),
	GPUTOP_COLUMN("pid", ROW, process.pid, .min = 1, .max = INT32_MAX),
	GPUTOP_COLUMN("command", ROW, process.command),
	GPUTOP_COLUMN("engines", ROW, process.engines),
	GPUTOP_COLUMN("shared_client", ROW, process.shares_client),
	GPUTOP_COLUMN("user", ROW, process.user, .since = 2),
};
const struct gputop_stored_table gputop_device_process_table = {
	GPUTOP_TABLE("device_processes", ROW, process_columns),
	.key_columns = 2,
	.load = load_process,
};
#undef ROW

#define ROW struct gputop_device_sample_row
static const struct gputop_stored_column sample_columns[] = {
	GPUTOP_COLUMN("end_ns", ROW, sample.end_ns, GPUTOP_AS_TIME),
	GPUTOP_COLUMN("begin_ns", ROW, sample.begin_ns, GPUTOP_AS_TIME),
	DEVICE(ROW),
	GPUTOP_COLUMN("state", ROW, sample.state, GPUTOP_AS_BELOW(GPUTOP_DEVICE_STATE_COUNT)),
	GPUTOP_COLUMN("readings", ROW, values),
	GPUTOP_COLUMN("processes", ROW, uses),
	GPUTOP_COLUMN("process_hosts", ROW, hosts, .since = 2),
};
const struct gputop_stored_table gputop_device_sample_table = {
	GPUTOP_TABLE("device_samples", ROW, sample_columns),
	.timed = true,
	.load = load_sample,
};
