#include "wrapper/core/server.h"
#include "wrapper/core/settings.h"
#include "wrapper/gl/frame.h"
#include "wrapper/gl/table.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#define CHECK_IN_NS GPUTOP_NS_PER_S
/* A server that we have started needs a moment before it listens. */
#define EAGER_CHECK_IN_NS (50 * GPUTOP_NS_PER_MS)
#define EAGER_FOR_NS (3 * GPUTOP_NS_PER_S)
/* Long enough for most programs to load. */
#define FRAMELESS_PATIENCE_NS (5 * GPUTOP_NS_PER_S)

static void
report_failure(int error)
{
	static atomic_flag reported = ATOMIC_FLAG_INIT;

	if (!atomic_flag_test_and_set(&reported))
		gputop_log("cannot set up shared memory, so a GL context is not profiled: %s",
			   strerror(error));
}

static void
offer(struct gputop_probe *probe, int64_t now_ns)
{
	int error = gputop_output_offer(&probe->output, gputop_settings()->socket);

	if (!gputop_settings()->remote)
		return;
	gputop_server_start_once(error == -ENOENT || error == -ECONNREFUSED);
	if (error < 0 && now_ns - probe->created_ns < EAGER_FOR_NS)
		probe->next_check_in_ns = now_ns + EAGER_CHECK_IN_NS;
}

struct gputop_probe *
gputop_probe_new(const struct gputop_window_system *system, void *display, const void *handle,
		 uint32_t number)
{
	/* Most of it is never touched, and the program's heap stays as it would have been. */
	struct gputop_probe *probe = mmap(NULL, sizeof(*probe), PROT_READ | PROT_WRITE,
					  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (probe == MAP_FAILED) {
		report_failure(errno);
		return NULL;
	}

	int error = gputop_output_open(&probe->output, number);
	if (error < 0) {
		report_failure(-error);
		munmap(probe, sizeof(*probe));
		return NULL;
	}
	probe->system = system;
	probe->display = display;
	probe->handle = handle;
	probe->record.header =
		(struct gputop_record){ GPUTOP_RECORD_FRAME, sizeof(probe->record), 0 };
	probe->created_ns = gputop_now_ns();
	gputop_output_info(&probe->output, GPUTOP_INFO_COMMAND, program_invocation_short_name);
	gputop_output_info(&probe->output, GPUTOP_INFO_API, system->name);
	gputop_probe_check_in(probe, probe->created_ns);
	return probe;
}

static void
describe_driver(struct gputop_probe *probe)
{
	const struct gputop_gl *gl = &probe->gl;
	struct gputop_output *output = &probe->output;

	gputop_output_info(output, GPUTOP_INFO_RENDERER, (const char *)gl->GetString(GL_RENDERER));
	gputop_output_info(output, GPUTOP_INFO_VENDOR, (const char *)gl->GetString(GL_VENDOR));
	gputop_output_info(output, GPUTOP_INFO_VERSION, (const char *)gl->GetString(GL_VERSION));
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
	probe->objects.gl = &probe->gl;
	probe->passes.timer = &probe->timer;
	if (probe->gl.features & GPUTOP_GL_HAS_DEBUG)
		probe->max_debug_depth =
			gputop_gl_integer(&probe->gl, GL_MAX_DEBUG_GROUP_STACK_DEPTH);

	describe_driver(probe);
	gputop_timer_start(&probe->timer, &probe->objects, &probe->output);
	gputop_counters_start(&probe->counters, &probe->objects, &probe->output);
	probe->default_counter_set =
		*settings->counters ? gputop_counters_find(&probe->counters, settings->counters)
				    : GPUTOP_NO_COUNTER_SET;
	if (settings->debug_context)
		probe->messages =
			gputop_messages_start(&probe->gl, &probe->output, probe->forced_debug);
	gputop_boundary_start(probe);
	gputop_frame_start(probe);
	return true;
}

void
gputop_probe_check_in(struct gputop_probe *probe, int64_t now_ns)
{
	int saved_errno = errno;

	probe->next_check_in_ns = now_ns + CHECK_IN_NS;
	gputop_drawables_check_in(&probe->drawables);
	if (probe->output.inherited || !gputop_channel_is_watched(&probe->output.channel))
		offer(probe, now_ns);
	if (probe->messages)
		gputop_messages_publish(probe->messages, &probe->output, probe->record.frame + 1);
	if (now_ns - probe->created_ns > FRAMELESS_PATIENCE_NS &&
	    probe->draws >= GPUTOP_DRAWS_PER_CHECK)
		gputop_boundary_explain(probe);
	errno = saved_errno;
}

void
gputop_probe_check_in_if_due(struct gputop_probe *probe)
{
	int64_t now_ns = gputop_now_ns();

	if (now_ns >= probe->next_check_in_ns)
		gputop_probe_check_in(probe, now_ns);
}

void
gputop_probe_conclude(struct gputop_probe *probe)
{
	/* A forked child that never used the context has nothing to say. */
	if (probe->output.inherited || !probe->has_started)
		return;
	gputop_boundary_conclude(probe);
	gputop_results_give_up(probe);
	if (probe->messages)
		gputop_messages_publish(probe->messages, &probe->output, probe->record.frame + 1);
}

void
gputop_probe_free(struct gputop_probe *probe)
{
	gputop_probe_conclude(probe);
	gputop_output_close(&probe->output);
	gputop_counters_free(&probe->counters);
	if (probe->messages)
		gputop_messages_free(probe->messages);
	munmap(probe, sizeof(*probe));
}
