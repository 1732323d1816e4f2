#include "wrapper/gl/probe.h"

#include <string.h>

static uint32_t
name_of(struct gputop_probe *probe, const struct gputop_render_target *target)
{
	uint32_t hash =
		target->object * 31 + target->attachment * 7 + (uint32_t)target->viewport.width;
	struct gputop_target_name *kept =
		&probe->targets.names[hash % GPUTOP_COUNT(probe->targets.names)];
	char name[GPUTOP_MAX_NAME_BYTES];

	if (!kept->is_used || memcmp(&kept->target, target, sizeof(*target)) != 0) {
		gputop_target_describe(&probe->gl, target, name, sizeof(name));
		*kept = (struct gputop_target_name){
			*target, gputop_output_name(&probe->writer.output, name, sizeof(name)),
			!probe->gl.blocked
		};
	}
	return kept->name;
}

/* The name waits until now, because a pass often clears before it sets its viewport. */
void
gputop_targets_end_pass(struct gputop_probe *probe)
{
	struct gputop_targets *targets = &probe->targets;

	probe->is_ready = false;
	if (!targets->is_open)
		return;
	targets->is_open = false;
	targets->current.generation = targets->generation;
	if (!targets->current.is_program)
		targets->current.viewport = gputop_probe_drawn_viewport(probe);
	gputop_passes_rename(&probe->passes, name_of(probe, &targets->current));
	gputop_passes_pop(&probe->passes);
}

void
gputop_targets_work(struct gputop_probe *probe, bool is_dispatch)
{
	struct gputop_targets *targets = &probe->targets;
	struct gputop_render_target next = { .object = targets->framebuffer,
					     .attachment = targets->attachment };

	targets->is_active |= is_dispatch;
	if (!targets->is_active || targets->has_groups)
		return;
	if (is_dispatch)
		next = (struct gputop_render_target){ .object = targets->program,
						      .is_program = true };
	if (targets->is_open && targets->current.object == next.object &&
	    targets->current.is_program == next.is_program)
		return;

	gputop_targets_end_pass(probe);
	gputop_passes_push(&probe->passes, 0);
	targets->current = next;
	targets->is_open = true;
}

static void
end_drawing_pass(struct gputop_probe *probe)
{
	if (!probe->targets.current.is_program)
		gputop_targets_end_pass(probe);
	probe->is_ready = false;
}

void
gputop_targets_bind(struct gputop_probe *probe, GLuint framebuffer)
{
	if (framebuffer == probe->targets.framebuffer)
		return;
	end_drawing_pass(probe);
	probe->targets.framebuffer = framebuffer;
	probe->targets.attachment = 0;
	probe->targets.is_active = true;
}

void
gputop_targets_attach(struct gputop_probe *probe, GLuint object, GLint level)
{
	end_drawing_pass(probe);
	probe->targets.attachment = object * 32 + (uint32_t)level + 2;
}

void
gputop_targets_delete(struct gputop_probe *probe, GLsizei count, const GLuint *framebuffers)
{
	for (GLsizei i = 0; framebuffers && i < count; i++)
		if (framebuffers[i] == probe->targets.framebuffer)
			gputop_targets_bind(probe, 0);
	probe->targets.generation++;
}

void
gputop_targets_yield_to_groups(struct gputop_probe *probe)
{
	gputop_targets_end_pass(probe);
	gputop_passes_forget_frame(&probe->passes);
	probe->targets.has_groups = true;
}
