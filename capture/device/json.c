#include "capture/device/json.h"

#include "capture/json.h"

#include <math.h>

static json_t *
text_or_null(const char *text)
{
	return gputop_json_text(text && *text ? text : NULL);
}

static json_t *
fact(const struct gputop_device *device, const char *key)
{
	return text_or_null(gputop_properties_get(&device->info, key, NULL));
}

static json_t *
bytes(double value)
{
	return fabs(value) < 0x1p62 ? json_integer(llround(value)) : json_null();
}

static json_t *
process_json(const struct gputop_process_summary *summary)
{
	const struct gputop_device_process *process = summary->process;

	return json_pack("{si so so so so so sb so so so}", "pid", process->pid, "command",
			 text_or_null(process->command), "busy_pct",
			 gputop_json_number(summary->busy_pct), "memory_bytes",
			 bytes(summary->memory_bytes), "shared_bytes", bytes(summary->shared_bytes),
			 "engines", text_or_null(process->engines), "shared_client",
			 process->shares_client, "user", text_or_null(process->user), "cpu_pct",
			 gputop_json_number(summary->cpu_pct), "host_memory_bytes",
			 bytes(summary->host_bytes));
}

static json_t *
reading_json(const struct gputop_device_reading *reading, double value)
{
	const struct gputop_counter *counter = &reading->counter;

	return json_pack("{so so so so so so}", "name", gputop_json_text(counter->name), "value",
			 gputop_json_number(value), "unit", gputop_json_text(counter->unit),
			 "maximum", gputop_json_number(counter->maximum), "source",
			 text_or_null(counter->source), "problem",
			 text_or_null(isnan(value) ? reading->problem : NULL));
}

static void
add_readings(json_t *json, const struct gputop_device_summary *summary)
{
	json_t *engines = json_array(), *counters = json_object(), *readings = json_array();

	for (uint32_t i = 0; i < summary->reading_count; i++) {
		const struct gputop_device_reading *reading = &summary->device->readings[i];
		double value = summary->readings[i].mean;

		if (isnan(value) && !reading->current)
			continue;
		if (reading->kind == GPUTOP_READING_COUNTER)
			json_object_set_new(counters, reading->label, gputop_json_number(value));
		else
			json_array_append_new(readings, reading_json(reading, value));
		if (reading->kind == GPUTOP_READING_BUSY && *reading->label)
			json_array_append_new(engines,
					      json_pack("{so so}", "name",
							gputop_json_text(reading->label),
							"busy_pct", gputop_json_number(value)));
	}
	json_object_set_new(json, "engines", engines);
	json_object_set_new(json, "counter_set", text_or_null(summary->device->set));
	json_object_set_new(json, "counters", counters);
	json_object_set_new(json, "readings", readings);
}

json_t *
gputop_json_device(const struct gputop_device_summary *summary)
{
	static const char *const main_keys[GPUTOP_MAIN_READINGS] = {
		[GPUTOP_READING_BUSY] = "busy_pct",
		[GPUTOP_READING_FREQUENCY] = "frequency_mhz",
		[GPUTOP_READING_TEMPERATURE] = "temperature_c",
		[GPUTOP_READING_POWER] = "power_w",
		[GPUTOP_READING_MEMORY_TOTAL] = "memory_total_bytes",
		[GPUTOP_READING_MEMORY_USED] = "memory_used_bytes",
	};
	const struct gputop_device *device = summary->device;
	json_t *processes = json_array();
	json_t *json = json_pack("{sI so so so so ss}", "number", (json_int_t)device->number,
				 "name", gputop_json_text(gputop_device_name(device)), "pci_id",
				 fact(device, GPUTOP_DEVICE_PCI_ID), "bdf",
				 fact(device, GPUTOP_DEVICE_BDF), "driver",
				 fact(device, GPUTOP_DEVICE_DRIVER), "state",
				 gputop_device_state_names[summary->state]);

	for (int kind = 0; kind < GPUTOP_MAIN_READINGS; kind++)
		json_object_set_new(json, main_keys[kind],
				    kind >= GPUTOP_READING_MEMORY_TOTAL
					    ? bytes(summary->readings[kind].mean)
					    : gputop_json_number(summary->readings[kind].mean));
	for (size_t i = 0; i < summary->process_count; i++)
		json_array_append_new(processes, process_json(&summary->processes[i]));
	json_object_set_new(json, "processes", processes);
	add_readings(json, summary);
	json_object_set_new(json, "info", gputop_json_properties(&device->info));
	return json;
}

json_t *
gputop_json_devices(const struct gputop_devices_summary *summary)
{
	json_t *json = json_array();

	for (size_t i = 0; i < summary->count; i++)
		json_array_append_new(json, gputop_json_device(&summary->items[i]));
	return json;
}

json_t *
gputop_json_machine(const struct gputop_devices_summary *summary)
{
	const struct gputop_session *session = summary->devices->session;

	return json_pack(
		"{si so so so}", "version", GPUTOP_JSON_VERSION, "time_s",
		gputop_json_time(session, summary->count ? session->end_ns : GPUTOP_UNKNOWN),
		"devices", gputop_json_devices(summary), "notices", gputop_json_notices(session));
}

json_t *
gputop_json_device_sets(const struct gputop_devices *devices)
{
	json_t *sets = json_array();

	for (size_t i = 0; i < devices->count; i++) {
		const struct gputop_device *device = devices->items[i];

		for (size_t j = 0; j < device->sets.count; j++)
			json_array_append_new(
				sets, json_pack("{sI so so}", "device", (json_int_t)device->number,
						"name", gputop_json_text(device->sets.items[j].key),
						"description",
						text_or_null(device->sets.items[j].value)));
	}
	return json_pack("{si so}", "version", GPUTOP_JSON_VERSION, "sets", sets);
}
