#include "wrapper/gl/probe.h"

/* The plain calls would overwrite the scissors of every other viewport too. */
static void
set(const struct gputop_gl *gl, bool is_enabled, const GLint box[4])
{
	if (gl->features & GPUTOP_GL_HAS_VIEWPORT_ARRAY) {
		(is_enabled ? gl->Enablei : gl->Disablei)(GL_SCISSOR_TEST, 0);
		gl->ScissorIndexed(0, box[0], box[1], box[2], box[3]);
	} else {
		(is_enabled ? gl->Enable : gl->Disable)(GL_SCISSOR_TEST);
		gl->Scissor(box[0], box[1], box[2], box[3]);
	}
}

void
gputop_scissor_impose(struct gputop_probe *probe)
{
	struct gputop_scissor *scissor = &probe->scissor;

	if (scissor->is_imposed)
		return;
	if (!scissor->is_known) {
		scissor->is_enabled = probe->gl.IsEnabled(GL_SCISSOR_TEST);
		probe->gl.GetIntegerv(GL_SCISSOR_BOX, scissor->box);
	}
	set(&probe->gl, true, (const GLint[]){ 0, 0, 1, 1 });
	scissor->is_known = scissor->is_imposed = true;
}

void
gputop_scissor_lift(struct gputop_probe *probe)
{
	struct gputop_scissor *scissor = &probe->scissor;

	gputop_probe_unready(probe);
	if (scissor->is_imposed && !probe->gl.blocked) {
		set(&probe->gl, scissor->is_enabled, scissor->box);
		scissor->is_imposed = false;
	}
}

void
gputop_scissor_forget(struct gputop_probe *probe)
{
	gputop_scissor_lift(probe);
	probe->scissor.is_known = probe->scissor.is_imposed;
}

void
gputop_scissor_set_box(struct gputop_probe *probe, GLint x, GLint y, GLsizei width, GLsizei height)
{
	GLint *box = probe->scissor.box;

	if (width < 0 || height < 0 || probe->gl.blocked)
		return;
	box[0] = x;
	box[1] = y;
	box[2] = width;
	box[3] = height;
}
