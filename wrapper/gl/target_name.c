/* Names a pass by a label, or else by size and format. No call here can fail. */
#include "wrapper/gl/targets.h"

#include <stdio.h>

struct attachment {
	GLenum point;
	GLenum kind; /* GL_TEXTURE or GL_RENDERBUFFER; GL_NONE if there is none */
	GLuint object;
};

static bool
read_label(const struct gputop_gl *gl, GLenum kind, GLuint object, char *name, size_t size)
{
	name[0] = '\0';
	if (gl->features & GPUTOP_GL_HAS_DEBUG)
		gl->GetObjectLabel(kind, object, (GLsizei)size, NULL, name);
	return name[0] != '\0';
}

static GLint
property(const struct gputop_gl *gl, GLenum point, GLenum name)
{
	GLint value = 0;

	gl->GetFramebufferAttachmentParameteriv(GL_DRAW_FRAMEBUFFER, point, name, &value);
	return value;
}

static struct attachment
main_attachment(const struct gputop_gl *gl)
{
	struct attachment found = { GL_COLOR_ATTACHMENT0 };

	found.kind = property(gl, found.point, GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE);
	if (found.kind == GL_NONE) {
		found.point = GL_DEPTH_ATTACHMENT;
		found.kind = property(gl, found.point, GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE);
	}
	if (found.kind == GL_NONE)
		return found;

	/* An object that was deleted while attached can no longer be asked anything. */
	found.object = property(gl, found.point, GL_FRAMEBUFFER_ATTACHMENT_OBJECT_NAME);
	if (!(found.kind == GL_TEXTURE ? gl->IsTexture : gl->IsRenderbuffer)(found.object))
		found.object = 0;
	return found;
}

/* Leaves `size` as it is where only binding a texture of unknown kind could tell. */
static void
read_size(const struct gputop_gl *gl, struct attachment attachment, struct gputop_size *size)
{
	if (attachment.kind == GL_TEXTURE && gl->features & GPUTOP_GL_HAS_DIRECT_ACCESS) {
		GLint level =
			property(gl, attachment.point, GL_FRAMEBUFFER_ATTACHMENT_TEXTURE_LEVEL);

		gl->GetTextureLevelParameteriv(attachment.object, level, GL_TEXTURE_WIDTH,
					       &size->width);
		gl->GetTextureLevelParameteriv(attachment.object, level, GL_TEXTURE_HEIGHT,
					       &size->height);
	} else if (attachment.kind == GL_RENDERBUFFER) {
		GLuint bound = gputop_gl_integer(gl, GL_RENDERBUFFER_BINDING);

		if (bound && !gl->IsRenderbuffer(bound))
			return;
		gl->BindRenderbuffer(GL_RENDERBUFFER, attachment.object);
		gl->GetRenderbufferParameteriv(GL_RENDERBUFFER, GL_RENDERBUFFER_WIDTH,
					       &size->width);
		gl->GetRenderbufferParameteriv(GL_RENDERBUFFER, GL_RENDERBUFFER_HEIGHT,
					       &size->height);
		gl->BindRenderbuffer(GL_RENDERBUFFER, bound);
	}
}

static const char *
type_suffix(GLint component_type)
{
	switch (component_type) {
	case GL_FLOAT:
		return "F";
	case GL_INT:
		return "I";
	case GL_UNSIGNED_INT:
		return "UI";
	default:
		return "";
	}
}

/* As in GL's own names: RGBA8, RG16F, R11G11B10F. */
static void
describe_color(const struct gputop_gl *gl, GLenum point, char *text, size_t size)
{
	const char *suffix =
		type_suffix(property(gl, point, GL_FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE));
	bool is_srgb = property(gl, point, GL_FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING) == GL_SRGB;
	char letters[5] = "", spelled_out[64] = "";
	int count = 0, length = 0, common_bits = 0;

	for (int channel = 0; channel < 4; channel++) {
		GLint bits = property(gl, point, GL_FRAMEBUFFER_ATTACHMENT_RED_SIZE + channel);

		if (bits <= 0)
			continue;
		common_bits = count == 0 || bits == common_bits ? bits : 0;
		letters[count++] = "RGBA"[channel];
		length += snprintf(spelled_out + length, sizeof(spelled_out) - length, "%c%d",
				   "RGBA"[channel], bits);
	}
	if (common_bits)
		snprintf(text, size, "%s%s%d%s", is_srgb ? "S" : "", letters, common_bits, suffix);
	else
		snprintf(text, size, "%s%s", spelled_out, suffix);
}

static void
describe_attachment(const struct gputop_gl *gl, struct attachment attachment,
		    struct gputop_size extent, char *name, size_t size)
{
	char format[80];

	read_size(gl, attachment, &extent);
	if (attachment.point == GL_DEPTH_ATTACHMENT)
		snprintf(format, sizeof(format), "depth%d",
			 property(gl, attachment.point, GL_FRAMEBUFFER_ATTACHMENT_DEPTH_SIZE));
	else
		describe_color(gl, attachment.point, format, sizeof(format));
	snprintf(name, size, "%dx%d %s", extent.width, extent.height, format);
}

bool
gputop_target_describe(const struct gputop_gl *gl, const struct gputop_render_target *target,
		       char *name, size_t size, GLuint *image)
{
	bool can_ask = !gl->blocked && gl->features & GPUTOP_GL_HAS_ATTACHMENT_INFO;
	GLuint object = target->object;

	if (target->is_program) {
		if (!(can_ask && gl->IsProgram(object) &&
		      read_label(gl, GL_PROGRAM, object, name, size)))
			snprintf(name, size, object ? "compute program %u" : "compute", object);
		return false;
	}

	/* The program's glBindFramebuffer may have failed. */
	if (can_ask)
		object = gputop_gl_integer(gl, GL_DRAW_FRAMEBUFFER_BINDING);
	if (object == 0) {
		snprintf(name, size, "default framebuffer");
		return false;
	}
	if (can_ask && read_label(gl, GL_FRAMEBUFFER, object, name, size))
		return false;

	struct attachment attachment = can_ask ? main_attachment(gl) : (struct attachment){ 0 };
	*image = attachment.object;
	if (!attachment.object)
		snprintf(name, size, "%dx%d framebuffer", target->viewport.width,
			 target->viewport.height);
	else if (read_label(gl, attachment.kind, attachment.object, name, size))
		return false;
	else
		describe_attachment(gl, attachment, target->viewport, name, size);
	return true;
}
