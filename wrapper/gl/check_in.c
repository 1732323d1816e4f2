#include "wrapper/gl/check_in.h"

void
gputop_probe_check_in(struct gputop_probe *probe, int64_t now_ns)
{
	struct gputop_frame_writer *writer = &probe->writer;

	gputop_frame_writer_check_in(writer, now_ns);
	gputop_drawables_check_in(&probe->drawables);
	gputop_windows_check_in(probe, now_ns);
	gputop_gl_objects_check_in(&probe->tracked);
	if (probe->messages)
		gputop_messages_publish(probe->messages, &writer->output, writer->record.frame + 1);
}
