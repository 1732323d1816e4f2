#include "tui/cpu/graphs.h"

#include "model/device/devices.h"

struct builder {
	struct gputop_graphs *graphs;
	const struct gputop_view *view;
	int columns;
};

static struct gputop_plot *
begin_graph(const struct builder *builder, const char *label, const char *unit, double top)
{
	struct gputop_graph *graph = &builder->graphs->items[builder->graphs->count];

	graph->label = label;
	graph->unit = unit;
	graph->top = top;
	gputop_plot_init(&graph->plot, builder->view->range, builder->columns);
	return &graph->plot;
}

static void
keep_if_known(const struct builder *builder, const struct gputop_plot *plot)
{
	builder->graphs->count += !isnan(plot->top);
}

static void
add_frames(const struct builder *builder, const char *label, bool gpu)
{
	const struct gputop_stream *stream = gputop_view_stream(builder->view);
	struct gputop_range range = builder->view->range;
	struct gputop_plot *plot = begin_graph(builder, label, "ms", NAN);

	for (size_t i = stream ? gputop_stream_search(stream, range.begin_ns) : 0;
	     stream && i < stream->frames.count; i++) {
		const struct gputop_frame *frame = gputop_stream_frame(stream, i);

		if (frame->frame_ns == GPUTOP_UNKNOWN)
			continue;

		int64_t begin_ns = frame->end_ns - frame->frame_ns;
		if (begin_ns >= range.end_ns)
			break;
		if (!gpu)
			gputop_plot_add(plot, begin_ns, frame->end_ns,
					gputop_ns_to_ms(frame->frame_ns), GPUTOP_STYLE_SWAP);
		else if (frame->gpu_begin_ns != GPUTOP_UNKNOWN && frame->gpu_ns != GPUTOP_UNKNOWN)
			gputop_plot_add(plot, frame->gpu_begin_ns,
					frame->gpu_begin_ns + frame->gpu_ns,
					gputop_ns_to_ms(frame->gpu_ns), GPUTOP_STYLE_GPU);
		else
			gputop_plot_add(plot, begin_ns, frame->end_ns,
					gputop_ns_to_ms(frame->gpu_ns), GPUTOP_STYLE_GPU);
	}
	keep_if_known(builder, plot);
}

static void
add_values(const struct builder *builder, const char *label, const char *unit, double top,
	   const double *values)
{
	struct gputop_plot *plot = begin_graph(builder, label, unit, top);

	for (int i = 0; i < plot->columns; i++) {
		plot->values[i] = values[i];
		plot->styles[i] = GPUTOP_STYLE_CPU;
		plot->top = fmax(plot->top, values[i]);
	}
	keep_if_known(builder, plot);
}

/* The GPU that the stream renders on, or else the machine's first. */
static const struct gputop_device *
device_in_view(const struct gputop_view *view)
{
	const struct gputop_devices *devices = view->session->devices;
	const struct gputop_stream *stream = gputop_view_stream(view);
	const struct gputop_device *device =
		stream ? gputop_devices_match(devices, stream->context) : NULL;

	return device || !devices->count ? device : devices->items[0];
}

static void
add_reading(const struct builder *builder, const char *label, enum gputop_reading_kind kind)
{
	const struct gputop_device *device = device_in_view(builder->view);
	struct gputop_range range = builder->view->range;

	if (!device)
		return;

	struct gputop_plot *plot = begin_graph(builder, label, device->readings[kind].counter.unit,
					       kind == GPUTOP_READING_BUSY ? 100 : NAN);
	for (size_t i = gputop_device_search(device, range.begin_ns); i < device->samples.count;
	     i++) {
		const struct gputop_device_sample *sample = gputop_series_at(&device->samples, i);

		if (sample->begin_ns >= range.end_ns)
			break;
		gputop_plot_add(plot, sample->begin_ns, sample->end_ns,
				gputop_device_sample_value(sample, kind), GPUTOP_STYLE_GPU);
	}
	keep_if_known(builder, plot);
}

void
gputop_graphs_build(struct gputop_graphs *graphs, const struct gputop_view *view,
		    const struct gputop_cpu_lanes *lanes)
{
	struct builder builder = { graphs, view, (int)lanes->columns };
	const struct gputop_stream *stream = gputop_view_stream(view);
	bool is_software = stream && gputop_context_is_software(stream->context);

	graphs->count = 0;
	add_frames(&builder, "Frame", false);
	add_values(&builder, "ITT frame", "ms", NAN, lanes->itt_frame_ms);
	add_frames(&builder, is_software ? "GPU (software)" : "GPU work", true);
	if (view->session->cpu->sampling.method)
		add_values(&builder, "CPUs in use", "", NAN, lanes->busy_cpus);
	add_values(&builder, "Machine load", "%", 100, lanes->system_busy_pct);
	add_values(&builder, "CPU clock", "MHz", NAN, lanes->frequency_mhz);
	add_reading(&builder, "GPU busy", GPUTOP_READING_BUSY);
	add_reading(&builder, "GPU clock", GPUTOP_READING_FREQUENCY);
	add_reading(&builder, "GPU power", GPUTOP_READING_POWER);
	add_reading(&builder, "GPU heat", GPUTOP_READING_TEMPERATURE);
}
