/* A log as MangoHud 0.6.9 writes it, without the version banner that other tools stumble on. */
#include "capture/export.h"
#include "model/device/devices.h"
#include "model/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define BYTES_PER_GIB 1073741824.0
#define NO_READING GPUTOP_READING_KIND_COUNT

/* A sensor comes from a counter of its name, as in an imported log, or else from the GPU. */
static const struct sensor {
	const char *name;
	enum gputop_reading_kind reading;
	double per_unit;
} sensors[] = {
	{ "cpu_load", NO_READING },
	{ "gpu_load", GPUTOP_READING_BUSY, 1 },
	{ "cpu_temp", NO_READING },
	{ "gpu_temp", GPUTOP_READING_TEMPERATURE, 1 },
	{ "gpu_core_clock", GPUTOP_READING_FREQUENCY, 1 },
	{ "gpu_mem_clock", NO_READING },
	{ "gpu_vram_used", GPUTOP_READING_MEMORY_USED, BYTES_PER_GIB },
	{ "gpu_power", GPUTOP_READING_POWER, 1 },
	{ "ram_used", NO_READING },
};

struct mangohud {
	const struct gputop_device *device;
	uint32_t counters[GPUTOP_COUNT(sensors)];
};

/* Readers split these fields at commas and know no quotes. */
static void
print_field(const char *text, FILE *out)
{
	char *printable = gputop_text_printable(text);

	for (char *special = printable; (special = strpbrk(special, ",;\""));)
		*special = ' ';
	fprintf(out, "%s,", printable + strspn(printable, " =+-@"));
	free(printable);
}

static void
write_header(struct gputop_export *export, const struct gputop_context *context)
{
	const struct gputop_properties *run = &export->session->run;
	int64_t memory_bytes =
		strtoll(gputop_properties_get(run, GPUTOP_RUN_MEMORY_BYTES, "0"), NULL, 10);
	struct mangohud *mangohud = export->state;
	FILE *out = export->out;

	fputs("os,cpu,gpu,ram,kernel,driver,cpuscheduler\n", out);
	print_field(gputop_properties_get(run, GPUTOP_RUN_OS, ""), out);
	print_field(gputop_properties_get(run, GPUTOP_RUN_CPU, ""), out);
	print_field(gputop_context_info(context, GPUTOP_INFO_RENDERER, ""), out);
	fprintf(out, "%" PRId64 ",", memory_bytes / 1024);
	print_field(gputop_properties_get(run, GPUTOP_RUN_KERNEL, ""), out);
	print_field(gputop_context_info(context, GPUTOP_INFO_VERSION, ""), out);

	fputs("\nfps,frametime,", out);
	for (size_t i = 0; i < GPUTOP_COUNT(sensors); i++) {
		fprintf(out, "%s,", sensors[i].name);
		mangohud->counters[i] = gputop_index_find(&context->counter_index, sensors[i].name,
							  strlen(sensors[i].name));
	}
	fputs("elapsed\n", out);
	mangohud->device = gputop_devices_match(export->session->devices, context);
}

/* The device's last sample before the frame ended; later ones have not always loaded yet. */
static const struct gputop_device_sample *
find_sample(const struct gputop_device *device, int64_t time_ns)
{
	size_t after = device ? gputop_device_search(device, time_ns) : 0;

	return after ? gputop_series_at(&device->samples, after - 1) : NULL;
}

static void
write_frame(struct gputop_export *export, const struct gputop_stream *stream, size_t index)
{
	const struct gputop_frame *frame = gputop_stream_frame(stream, index);
	struct mangohud *mangohud = export->state;
	double frame_ms = gputop_ns_to_ms(frame->frame_ns);

	if (!export->frames)
		write_header(export, stream->context);
	if (!(frame_ms > 0))
		return;

	const struct gputop_device_sample *sample = find_sample(mangohud->device, frame->end_ns);
	fprintf(export->out, "%.6g,%.6f,", 1000 / frame_ms, frame_ms);
	for (size_t i = 0; i < GPUTOP_COUNT(sensors); i++) {
		double value =
			gputop_context_counter_value(stream->context, frame, mangohud->counters[i]);

		if (isnan(value) && sensors[i].reading != NO_READING)
			value = gputop_device_sample_value(sample, sensors[i].reading) /
				sensors[i].per_unit;
		/* The format's word for an absent sensor is 0. */
		if (isnan(value))
			fputs("0,", export->out);
		else
			fprintf(export->out, "%.6g,", value);
	}
	fprintf(export->out, "%" PRId64 "\n", frame->end_ns - export->session->start_ns);
}

const struct gputop_exporter gputop_mangohud_exporter = {
	.name = "mangohud",
	.one_stream = true,
	.state_size = sizeof(struct mangohud),
	.frame = write_frame,
};
