/* objects SCENE [FRAMES [PAUSE_MS]]: makes GL objects whose number and size are known. */
#include "tests/probe/surface.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define NAMED_IN_STACKS __attribute__((noinline, flatten))

static struct surface surface;

static GLuint
bind_new_texture(GLenum target, const char *label)
{
	GLuint texture;

	glGenTextures(1, &texture);
	glBindTexture(target, texture);
	if (label)
		glObjectLabel(GL_TEXTURE, texture, -1, label);
	return texture;
}

static void
specify(int width, int height)
{
	glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
}

static GLuint
make_texture(int width, int height, const char *label)
{
	GLuint texture = bind_new_texture(GL_TEXTURE_2D, label);

	specify(width, height);
	return texture;
}

static GLuint
make_buffer(GLenum target, int bytes, const char *label)
{
	GLuint buffer;

	glGenBuffers(1, &buffer);
	glBindBuffer(target, buffer);
	glBufferData(target, bytes, NULL, GL_STATIC_DRAW);
	glObjectLabel(GL_BUFFER, buffer, -1, label);
	return buffer;
}

static void
sizes(int frame)
{
	static const char blocks[16 * 16 * 16];
	GLuint name;

	if (frame > 0)
		return;
	make_texture(64, 64, "resized");
	specify(128, 32);
	make_texture(256, 256, "mipmapped");
	glGenerateMipmap(GL_TEXTURE_2D);
	bind_new_texture(GL_TEXTURE_2D, "compressed");
	glCompressedTexImage2D(GL_TEXTURE_2D, 0, GL_COMPRESSED_RGBA_S3TC_DXT5_EXT, 64, 64, 0,
			       sizeof(blocks), blocks);
	bind_new_texture(GL_TEXTURE_2D_ARRAY, "layers");
	glTexStorage3D(GL_TEXTURE_2D_ARRAY, 1, GL_RG16F, 32, 32, 5);
	bind_new_texture(GL_TEXTURE_2D_MULTISAMPLE, "samples");
	glTexStorage2DMultisample(GL_TEXTURE_2D_MULTISAMPLE, 4, GL_RGBA8, 50, 50, true);
	glCreateTextures(GL_TEXTURE_CUBE_MAP, 1, &name);
	glTextureStorage2D(name, 1, GL_RGBA16F, 16, 16);
	glObjectLabel(GL_TEXTURE, name, -1, "sky");
	glGenRenderbuffers(1, &name);
	glBindRenderbuffer(GL_RENDERBUFFER, name);
	glRenderbufferStorageMultisample(GL_RENDERBUFFER, 4, GL_DEPTH24_STENCIL8, 100, 10);
	make_buffer(GL_UNIFORM_BUFFER, 3000, "<b>\033[31m\xff");
	name = make_texture(512, 512, "deleted");
	glDeleteTextures(1, &name);
	glTexImage2D(GL_PROXY_TEXTURE_2D, 0, GL_RGBA8, 999, 999, 0, GL_RGBA, GL_UNSIGNED_BYTE,
		     NULL);
}

/* Each object is given its last size through a binding that came about in a roundabout way. */
static void
bindings(int frame)
{
	GLuint arrays[2], texture;
	GLint old_array;

	if (frame > 0)
		return;
	glGetIntegerv(GL_VERTEX_ARRAY_BINDING, &old_array);
	glGenVertexArrays(2, arrays);
	glBindVertexArray(arrays[0]);
	make_buffer(GL_ELEMENT_ARRAY_BUFFER, 1, "first");
	glBindVertexArray(arrays[1]);
	make_buffer(GL_ELEMENT_ARRAY_BUFFER, 100, "second");
	glBindVertexArray(arrays[0]);
	glBufferData(GL_ELEMENT_ARRAY_BUFFER, 5000, NULL, GL_STATIC_DRAW);
	glBindVertexArray((GLuint)old_array);

	make_texture(1, 1, "unit");
	glActiveTexture(GL_TEXTURE5);
	texture = make_texture(1, 1, "popped");
	glActiveTexture(GL_TEXTURE0);
	specify(10, 10);

	glBindTexture(GL_TEXTURE_2D, texture);
	glPushAttrib(GL_TEXTURE_BIT);
	make_texture(2, 2, "pushed");
	glPopAttrib();
	specify(20, 20);
}

static NAMED_IN_STACKS void
new_canvas(void)
{
	make_texture(64, 64, NULL);
	glBindTexture(GL_TEXTURE_2D, 0);
}

static NAMED_IN_STACKS void
use_scratch(void)
{
	GLuint texture = make_texture(64, 64, NULL);

	glDeleteTextures(1, &texture);
}

/* Temporary textures of the same shape must not get the blame. */
static void
leak(int frame)
{
	for (int i = 0; frame == 0 && i < 40; i++)
		make_texture(64, 64, NULL);
	use_scratch();
	new_canvas();
	use_scratch();
}

static void
leak_then_stall(int frame)
{
	new_canvas();
	sleep_ms(frame == 300 ? 500 : 1);
}

static void
varied_leak(int frame)
{
	make_texture(frame + 1, 2, NULL);
}

static void
fence_leak(__attribute__((unused)) int frame)
{
	glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
}

/* A cache that fills, a level that loads, a fence and a streaming buffer: nothing to report. */
static void
steady(int frame)
{
	if (frame == 0)
		make_buffer(GL_UNIFORM_BUFFER, 1, "stream");
	if (frame < 150)
		make_texture(8, 8, NULL);
	for (int i = 0; frame == 250 && i < 100; i++)
		make_texture(16, 16, NULL);
	glBufferData(GL_UNIFORM_BUFFER, 1000 + frame % 7 * 500, NULL, GL_STREAM_DRAW);
	glDeleteSync(glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0));
}

static void
with_context(EGLContext share, bool destroy, void (*work)(void))
{
	EGLContext context = eglCreateContext(surface.egl, surface.egl_config, share, NULL);

	if (!eglMakeCurrent(surface.egl, EGL_NO_SURFACE, EGL_NO_SURFACE, context))
		die("no second context");
	work();
	surface_bind(&surface);
	if (destroy)
		eglDestroyContext(surface.egl, context);
}

static GLuint handed_over;

static void
make_shared(void)
{
	glDeleteTextures(1, &handed_over);
	make_texture(8, 8, "shared");
}

static void
make_apart(void)
{
	make_texture(4, 4, "apart");
}

/* The contexts' first textures all have the same name. */
static void
sharing(int frame)
{
	if (frame > 0)
		return;
	make_texture(2, 2, "own");
	handed_over = make_texture(32, 32, "handed over");
	with_context(surface.egl_context, true, make_shared);
	with_context(EGL_NO_CONTEXT, false, make_apart);
	with_context(EGL_NO_CONTEXT, true, make_apart);
}

static void
killed(int frame)
{
	if (frame == 3)
		make_texture(256, 256, "late");
	if (frame == 5)
		raise(SIGKILL);
}

static void
forked(int frame)
{
	if (frame > 0)
		return;
	make_texture(8, 8, "before");
	if (fork() == 0) {
		make_texture(16, 16, "child");
		surface_swap(&surface);
		exit(0);
	}
	wait(NULL);
}

static void
closes_descriptors(int frame)
{
	if (frame == 0)
		closefrom(3);
	if (frame == 1)
		make_texture(8, 8, "after");
}

static void
too_many(int frame)
{
	static GLuint names[1100000];

	if (frame == 0)
		glGenBuffers(sizeof(names) / sizeof(*names), names);
}

static void
shaders(int frame)
{
	static char body[20000];

	if (frame > 0)
		return;

	GLuint program = glCreateProgram();
	snprintf(body, sizeof(body), "void main() { gl_Position = vec4(7); } /*%*s*/", 18000,
		 "the end");
	glAttachShader(program, compile_shader(GL_VERTEX_SHADER, body));
	glAttachShader(program, compile_shader(GL_FRAGMENT_SHADER, "void main() {}"));
	glLinkProgram(program);
}

/* For comparing with a driver's own figure: 16 textures of 64 MiB, in frame 151. */
static void
gibibyte(int frame)
{
	for (int i = 0; frame == 150 && i < 16; i++)
		glClearTexImage(make_texture(4096, 4096, NULL), 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
	glFinish();
}

int
main(int argc, char **argv)
{
#define SCENE(name)                                                                                \
	{                                                                                          \
#name, name                                                                        \
	}
	static const struct {
		const char *name;
		void (*frame)(int frame);
	} scenes[] = {
		SCENE(sizes),
		SCENE(bindings),
		SCENE(leak),
		SCENE(leak_then_stall),
		SCENE(varied_leak),
		SCENE(fence_leak),
		SCENE(steady),
		SCENE(sharing),
		SCENE(killed),
		SCENE(forked),
		SCENE(closes_descriptors),
		SCENE(too_many),
		SCENE(shaders),
		SCENE(gibibyte),
	};
	size_t scene = 0, count = sizeof(scenes) / sizeof(*scenes);
	int frames = argc > 2 ? parse_count(argv[2]) : 10;
	int pause_ms = argc > 3 ? parse_count(argv[3]) : 0;

	while (argc > 1 && scene < count && strcmp(argv[1], scenes[scene].name) != 0)
		scene++;
	if (argc < 2 || scene == count)
		die("usage: objects SCENE [FRAMES [PAUSE_MS]]");
	surface = surface_open((struct surface_options){ API_EGL, 16 });
	for (int frame = 0; frame < frames; frame++) {
		scenes[scene].frame(frame);
		surface_swap(&surface);
		if (pause_ms)
			sleep_ms(pause_ms);
	}
	if (glGetError() != GL_NO_ERROR)
		die("a GL call failed");
	surface_unbind(&surface);
	surface_destroy_context(&surface);
	return 0;
}
