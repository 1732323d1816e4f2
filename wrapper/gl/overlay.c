#include "wrapper/gl/probe.h"
#include "wrapper/loader/real.h"

/* Outside a core profile a program may use names that it never generated, and those are small. */
#define UNLIKELY_NAME 0x00F7A001U

static const GLenum unpack_settings[] = { GL_UNPACK_ROW_LENGTH, GL_UNPACK_SKIP_ROWS,
					  GL_UNPACK_SKIP_PIXELS };

/* The plain calls would overwrite the setting of every other viewport or draw buffer too. */
static void
set_capability(const struct gputop_gl_overlay *overlay, const struct gputop_gl *gl,
	       GLenum capability, bool is_on)
{
	if (capability == GL_SCISSOR_TEST && gl->features & GPUTOP_GL_HAS_VIEWPORT_ARRAY)
		(is_on ? gl->Enablei : gl->Disablei)(capability, 0);
	else if (capability == GL_BLEND && overlay->ColorMaski)
		(is_on ? overlay->Enablei : overlay->Disablei)(capability, 0);
	else
		(is_on ? gl->Enable : gl->Disable)(capability);
}

static void
set_colour_mask(const struct gputop_gl_overlay *overlay, const GLint mask[4])
{
	if (overlay->ColorMaski)
		overlay->ColorMaski(0, mask[0] != 0, mask[1] != 0, mask[2] != 0, mask[3] != 0);
	else
		overlay->ColorMask(mask[0] != 0, mask[1] != 0, mask[2] != 0, mask[3] != 0);
}

/* Turns the capabilities off, and returns a bit for each that was on. */
static uint32_t
suspend(const struct gputop_gl_overlay *overlay, const struct gputop_gl *gl,
	const GLenum *capabilities, size_t count)
{
	uint32_t were_on = 0;

	for (size_t i = 0; i < count; i++) {
		if (gl->IsEnabled(capabilities[i])) {
			were_on |= 1U << i;
			set_capability(overlay, gl, capabilities[i], false);
		}
	}
	return were_on;
}

static void
resume(const struct gputop_gl_overlay *overlay, const struct gputop_gl *gl,
       const GLenum *capabilities, uint32_t were_on)
{
	for (size_t i = 0; were_on >> i; i++) {
		if (were_on >> i & 1)
			set_capability(overlay, gl, capabilities[i], true);
	}
}

static bool
load(struct gputop_gl_overlay *overlay, const struct gputop_gl *gl)
{
	bool is_whole = true;

#define LOAD(name) is_whole &= (overlay->name = gputop_loader_real("gl" #name)) != NULL;
	GPUTOP_OVERLAY_FUNCTIONS(LOAD)
	if (gl->es && gl->version >= 32) {
		LOAD(ColorMaski)
		LOAD(Enablei)
		LOAD(Disablei)
	}
	return is_whole;
}

static void
make_texture(struct gputop_gl_overlay *overlay, const struct gputop_gl *gl)
{
	bool is_core = !gl->es && !gl->has_lists;

	if (is_core)
		overlay->GenTextures(1, &overlay->texture);
	for (GLuint name = UNLIKELY_NAME; !overlay->texture; name++)
		overlay->texture = overlay->IsTexture(name) ? 0 : name;
	overlay->GenFramebuffers(1, &overlay->framebuffer);
}

/* ES always encodes what it writes to an sRGB window, so the texture has to decode it first. */
static void
examine_window(struct gputop_gl_overlay *overlay, const struct gputop_gl *gl)
{
	GLint encoding = GL_LINEAR;

	if (gl->es)
		overlay->GetFramebufferAttachmentParameteriv(
			GL_DRAW_FRAMEBUFFER, GL_BACK, GL_FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING,
			&encoding);
	overlay->format = encoding == GL_SRGB ? GL_SRGB8_ALPHA8 : GL_RGBA8;
	overlay->needs_draw = gl->es && gputop_gl_integer(gl, GL_SAMPLE_BUFFERS) > 0;
	overlay->width = 0;
}

static void
upload(struct gputop_gl_overlay *overlay, const struct gputop_gl *gl,
       const struct gputop_overlay_view *view)
{
	GLint buffer = gputop_gl_integer(gl, GL_PIXEL_UNPACK_BUFFER_BINDING);
	GLint texture = gputop_gl_integer(gl, GL_TEXTURE_BINDING_2D),
	      settings[GPUTOP_COUNT(unpack_settings)];
	GLsizei width = (GLsizei)view->width, height = (GLsizei)view->height;

	/* What another context has deleted stays bound here, but could not be bound again. */
	if ((texture && !overlay->IsTexture((GLuint)texture)) ||
	    (buffer && !overlay->IsBuffer((GLuint)buffer)))
		return;
	for (size_t i = 0; i < GPUTOP_COUNT(unpack_settings); i++) {
		settings[i] = gputop_gl_integer(gl, unpack_settings[i]);
		overlay->PixelStorei(unpack_settings[i], 0);
	}
	overlay->BindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
	overlay->BindTexture(GL_TEXTURE_2D, overlay->texture);
	if (view->width == overlay->width && view->height == overlay->height) {
		overlay->TexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, width, height, GL_RGBA,
				       GL_UNSIGNED_BYTE, view->pixels);
	} else {
		overlay->TexImage2D(GL_TEXTURE_2D, 0, (GLint)overlay->format, width, height, 0,
				    GL_RGBA, GL_UNSIGNED_BYTE, view->pixels);
		overlay->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
		overlay->FramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0,
					      GL_TEXTURE_2D, overlay->texture, 0);
	}
	overlay->BindTexture(GL_TEXTURE_2D, (GLuint)texture);
	overlay->BindBuffer(GL_PIXEL_UNPACK_BUFFER, (GLuint)buffer);
	for (size_t i = 0; i < GPUTOP_COUNT(unpack_settings); i++)
		overlay->PixelStorei(unpack_settings[i], settings[i]);
	overlay->version = view->version;
	overlay->width = view->width;
	overlay->height = view->height;
}

static void
make_program(struct gputop_gl_overlay *overlay)
{
	static const struct {
		GLenum stage;
		const char *source;
	} shaders[] = {
		{ GL_VERTEX_SHADER,
		  "#version 300 es\n"
		  "out highp vec2 at;"
		  "void main() {"
		  " at = vec2(gl_VertexID & 1, gl_VertexID >> 1);"
		  " gl_Position = vec4(at * vec2(2, -2) + vec2(-1, 1), 0, 1); }" },
		{ GL_FRAGMENT_SHADER, "#version 300 es\n"
				      "precision highp float;"
				      "uniform sampler2D picture; in vec2 at; out vec4 colour;"
				      "void main() {"
				      " colour = texelFetch(picture, ivec2(at * "
				      "vec2(textureSize(picture, 0))), 0); }" },
	};

	overlay->GenVertexArrays(1, &overlay->vertex_array);
	overlay->program = overlay->CreateProgram();
	for (size_t i = 0; i < GPUTOP_COUNT(shaders); i++) {
		GLuint shader = overlay->CreateShader(shaders[i].stage);

		overlay->ShaderSource(shader, 1, &shaders[i].source, NULL);
		overlay->CompileShader(shader);
		overlay->AttachShader(overlay->program, shader);
		overlay->DeleteShader(shader);
	}
	overlay->LinkProgram(overlay->program);
}

/* Switching programs would free one that is deleted but in use, and is an error in a feedback. */
static bool
can_switch_program(const struct gputop_gl_overlay *overlay, const struct gputop_gl *gl,
		   GLuint program)
{
	GLint is_deleted = GL_FALSE;

	if (program)
		overlay->GetProgramiv(program, GL_DELETE_STATUS, &is_deleted);
	return !is_deleted && !gputop_gl_integer(gl, GL_TRANSFORM_FEEDBACK_ACTIVE);
}

static void
draw_rectangle(struct gputop_gl_overlay *overlay, const struct gputop_gl *gl, const GLint area[4])
{
	static const GLenum capabilities[] = { GL_BLEND,           GL_DEPTH_TEST,
					       GL_STENCIL_TEST,    GL_CULL_FACE,
					       GL_SAMPLE_COVERAGE, GL_SAMPLE_ALPHA_TO_COVERAGE };
	GLuint program = (GLuint)gputop_gl_integer(gl, GL_CURRENT_PROGRAM);
	GLint viewport[4], mask[4];

	if (!can_switch_program(overlay, gl, program))
		return;
	if (!overlay->program)
		make_program(overlay);

	uint32_t were_on = suspend(overlay, gl, capabilities, GPUTOP_COUNT(capabilities));
	GLint vertex_array = gputop_gl_integer(gl, GL_VERTEX_ARRAY_BINDING),
	      unit = gputop_gl_integer(gl, GL_ACTIVE_TEXTURE);
	overlay->ActiveTexture(GL_TEXTURE0);
	GLint texture = gputop_gl_integer(gl, GL_TEXTURE_BINDING_2D),
	      sampler = gputop_gl_integer(gl, GL_SAMPLER_BINDING);
	gl->GetIntegerv(GL_VIEWPORT, viewport);
	gl->GetIntegerv(GL_COLOR_WRITEMASK, mask);

	overlay->UseProgram(overlay->program);
	overlay->BindVertexArray(overlay->vertex_array);
	overlay->BindTexture(GL_TEXTURE_2D, overlay->texture);
	overlay->BindSampler(0, 0);
	set_colour_mask(overlay, (const GLint[]){ 1, 1, 1, 1 });
	overlay->Viewport(area[0], area[1], area[2], area[3]);
	overlay->DrawArrays(GL_TRIANGLE_STRIP, 0, 4);

	overlay->Viewport(viewport[0], viewport[1], viewport[2], viewport[3]);
	set_colour_mask(overlay, mask);
	overlay->BindSampler(0, (GLuint)sampler);
	overlay->BindTexture(GL_TEXTURE_2D, (GLuint)texture);
	overlay->ActiveTexture((GLenum)unit);
	overlay->BindVertexArray((GLuint)vertex_array);
	overlay->UseProgram(program);
	resume(overlay, gl, capabilities, were_on);
}

static void
copy(struct gputop_gl_overlay *overlay, const struct gputop_gl *gl,
     const struct gputop_drawable *drawable, const struct gputop_overlay_view *view)
{
	/* The last is desktop GL's alone. */
	static const GLenum capabilities[] = { GL_SCISSOR_TEST, GL_RASTERIZER_DISCARD,
					       GL_FRAMEBUFFER_SRGB };
	GLint read = gputop_gl_integer(gl, GL_READ_FRAMEBUFFER_BINDING),
	      draw = gputop_gl_integer(gl, GL_DRAW_FRAMEBUFFER_BINDING);
	uint32_t were_on = suspend(overlay, gl, capabilities, GPUTOP_COUNT(capabilities) - gl->es);
	GLint width = (GLint)view->width, height = (GLint)view->height;
	const GLint area[4] = { (GLint)view->x, drawable->size.height - (GLint)view->y - height,
				width, height };

	overlay->BindFramebuffer(GL_READ_FRAMEBUFFER, overlay->framebuffer);
	if (draw)
		overlay->BindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
	if (overlay->drawable != drawable->id)
		examine_window(overlay, gl);
	overlay->drawable = drawable->id;
	if (view->width != overlay->width || view->height != overlay->height ||
	    (view->version != overlay->version && view->version % 2 == 0))
		upload(overlay, gl, view);

	bool is_ready = view->width == overlay->width && view->height == overlay->height;
	if (is_ready && overlay->needs_draw)
		draw_rectangle(overlay, gl, area);
	else if (is_ready)
		overlay->BlitFramebuffer(0, height, width, 0, area[0], area[1], area[0] + width,
					 area[1] + height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
	overlay->BindFramebuffer(GL_READ_FRAMEBUFFER, (GLuint)read);
	if (draw)
		overlay->BindFramebuffer(GL_DRAW_FRAMEBUFFER, (GLuint)draw);
	resume(overlay, gl, capabilities, were_on);
}

static void
give_up(struct gputop_probe *probe, const char *reason)
{
	probe->windows.overlay.has_failed = true;
	gputop_output_notice(&probe->writer.output, GPUTOP_TOPIC_RUN,
			     "The overlay is not shown: %s.", reason);
}

void
gputop_gl_overlay_draw(struct gputop_probe *probe, const struct gputop_drawable *drawable)
{
	struct gputop_gl_overlay *overlay = &probe->windows.overlay;
	struct gputop_gl *gl = &probe->gl;
	struct gputop_overlay_view view;

	if (overlay->has_failed || gl->blocked || drawable->size.width <= 0 ||
	    drawable->size.height <= 0 ||
	    !gputop_overlay_place(&probe->writer.output, (uint32_t)drawable->size.width,
				  (uint32_t)drawable->size.height, &view))
		return;
	if (overlay->drawable == drawable->id) {
		copy(overlay, gl, drawable, &view);
		return;
	}
	if (gl->version < 30 || (!overlay->texture && !load(overlay, gl))) {
		give_up(probe, "it needs OpenGL 3.0 or OpenGL ES 3.0");
		return;
	}

	/* Only the first copy to a window is checked, as asking for errors stalls a threaded
	 * driver. */
	bool muted = gputop_gl_guard(gl);
	if (!overlay->texture)
		make_texture(overlay, gl);
	copy(overlay, gl, drawable, &view);
	if (!gputop_gl_unguard(gl, muted))
		give_up(probe, "the driver cannot copy to this kind of window");
}
