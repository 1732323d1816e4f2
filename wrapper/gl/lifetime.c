#include "wrapper/gl/lifetime.h"

#include "wrapper/core/settings.h"
#include "wrapper/gl/frame.h"
#include "wrapper/gl/table.h"

#include <stdio.h>
#include <sys/mman.h>

struct gputop_probe *
gputop_probe_new(const struct gputop_window_system *system, void *display, const void *handle,
		 uint32_t number, struct gputop_probe *share)
{
	/* Most of it is never touched, and the program's heap stays as it would have been. */
	struct gputop_probe *probe = mmap(NULL, sizeof(*probe), PROT_READ | PROT_WRITE,
					  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (probe == MAP_FAILED)
		return NULL;
	if (!gputop_frame_writer_open(&probe->writer, system->name, number)) {
		munmap(probe, sizeof(*probe));
		return NULL;
	}
	probe->system = system;
	probe->display = display;
	probe->handle = handle;
	probe->calls.functions = gputop_timed_functions;
	gputop_drawables_check_in(&probe->drawables);
	gputop_gl_objects_open(&probe->tracked, share ? &share->tracked : NULL, &probe->gl,
			       &probe->frame_count);
	return probe;
}

static void
describe_driver(struct gputop_probe *probe)
{
	struct gputop_gl *gl = &probe->gl;
	struct gputop_output *output = &probe->writer.output;
	const char *renderer = (const char *)gl->GetString(GL_RENDERER);
	const char *vendor = (const char *)gl->GetString(GL_VENDOR);

	gputop_output_info(output, GPUTOP_INFO_RENDERER, renderer);
	gputop_output_info(output, GPUTOP_INFO_VENDOR, vendor);
	gputop_output_info(output, GPUTOP_INFO_VERSION, (const char *)gl->GetString(GL_VERSION));
	gputop_output_info(output, GPUTOP_INFO_DETAIL,
			   gputop_detail_names[gputop_settings()->detail]);
	gl->quirks = gputop_quirks_of(vendor, renderer);
	probe->system->identify(probe);

	if (gl->features & GPUTOP_GL_HAS_UUID &&
	    gputop_gl_integer(gl, GL_NUM_DEVICE_UUIDS_EXT) > 0) {
		GLubyte uuid[GL_UUID_SIZE_EXT] = { 0 };
		char text[2 * GL_UUID_SIZE_EXT + 1];

		gl->GetUnsignedBytei_vEXT(GL_DEVICE_UUID_EXT, 0, uuid);
		for (size_t i = 0; i < sizeof(uuid); i++)
			snprintf(text + 2 * i, 3, "%02x", uuid[i]);
		gputop_output_info(output, GPUTOP_INFO_DEVICE_UUID, text);
	}
}

bool
gputop_probe_start(struct gputop_probe *probe)
{
	const struct gputop_settings *settings = gputop_settings();

	if (!gputop_gl_load(&probe->gl, gputop_loader_real))
		return false;
	probe->has_started = true;
	probe->pool.gl = &probe->gl;
	gputop_passes_start(&probe->passes, &probe->writer.output,
			    gputop_timer_as_pass_clock(&probe->timer), probe->budget.passes);
	if (probe->gl.features & GPUTOP_GL_HAS_DEBUG)
		probe->max_debug_depth =
			gputop_gl_integer(&probe->gl, GL_MAX_DEBUG_GROUP_STACK_DEPTH);

	describe_driver(probe);
	gputop_timer_start(&probe->timer, &probe->pool, &probe->writer.output);
	gputop_counters_start(&probe->counters, &probe->pool, &probe->writer.output);
	probe->default_counter_set =
		*settings->counters ? gputop_counters_find(&probe->counters, settings->counters)
				    : GPUTOP_NO_COUNTER_SET;
	if (settings->debug_context)
		probe->messages = gputop_messages_start(&probe->gl, &probe->writer.output,
							probe->forced_debug);
	gputop_boundary_start(probe);
	gputop_budget_start(&probe->budget, settings->detail);
	gputop_frame_start(probe);
	return true;
}

void
gputop_probe_conclude(struct gputop_probe *probe)
{
	/* A forked child that never used the context has nothing to say. */
	if (probe->writer.output.inherited || !probe->has_started)
		return;
	probe->gl.blocked |= GPUTOP_GL_ABSENT;
	gputop_boundary_conclude(probe);
	probe->gl.blocked &= ~GPUTOP_GL_ABSENT;
	gputop_results_give_up(probe);
	gputop_gl_objects_check_in(&probe->tracked);
	if (probe->messages)
		gputop_messages_publish(probe->messages, &probe->writer.output,
					probe->writer.record.frame + 1);
}

void
gputop_probe_free(struct gputop_probe *probe)
{
	gputop_probe_conclude(probe);
	gputop_output_close(&probe->writer.output);
	gputop_windows_close(&probe->windows);
	gputop_gl_objects_close(&probe->tracked);
	gputop_counters_free(&probe->counters);
	if (probe->messages)
		gputop_messages_free(probe->messages);
	munmap(probe, sizeof(*probe));
}
