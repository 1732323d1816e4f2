/*
 * The same calls in each frame, for linking with libGL, libOpenGL or libGLESv2. With BY_ADDRESS,
 * every GL function comes from eglGetProcAddress instead.
 */
#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl31.h>
#include <stddef.h>

#ifdef BY_ADDRESS
#define GL(name) ((__typeof__(gl##name) *)eglGetProcAddress("gl" #name))
#else
#define GL(name) gl##name
#endif

#define FRAMES 10

static const char *const source = "#version 310 es\nlayout(local_size_x = 1) in; void main() {}";
static GLubyte data[16384];

static void
compute(void)
{
	GLuint shader = GL(CreateShader)(GL_COMPUTE_SHADER);
	GLuint program = GL(CreateProgram)();
	GLint linked;

	GL(ShaderSource)(shader, 1, &source, NULL);
	GL(CompileShader)(shader);
	GL(AttachShader)(program, shader);
	GL(LinkProgram)(program);
	GL(GetProgramiv)(program, GL_LINK_STATUS, &linked);
	GL(UseProgram)(program);
	GL(DispatchCompute)(1, 1, 1);
	GL(DispatchCompute)(1, 1, 1);
	GL(UseProgram)(0);
}

static void
transfer(void)
{
	GL(BufferData)(GL_ARRAY_BUFFER, 4096, NULL, GL_DYNAMIC_DRAW);
	GL(BufferData)(GL_ARRAY_BUFFER, 1000, data, GL_DYNAMIC_DRAW);
	GL(BufferSubData)(GL_ARRAY_BUFFER, 0, 16, data);
	GL(MapBufferRange)(GL_ARRAY_BUFFER, 0, 300, GL_MAP_WRITE_BIT);
	GL(UnmapBuffer)(GL_ARRAY_BUFFER);
	GL(MapBufferRange)(GL_ARRAY_BUFFER, 0, 200, GL_MAP_READ_BIT);
	GL(UnmapBuffer)(GL_ARRAY_BUFFER);
	GL(TexImage2D)(GL_TEXTURE_2D, 0, GL_RGBA8, 64, 64, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
	GL(TexImage2D)
	(GL_TEXTURE_2D, 0, GL_RGB565, 32, 16, 0, GL_RGB, GL_UNSIGNED_SHORT_5_6_5, data);
	GL(TexSubImage2D)(GL_TEXTURE_2D, 0, 0, 0, 4, 4, GL_RGB, GL_UNSIGNED_BYTE, data);
	GL(ReadPixels)(0, 0, 8, 8, GL_RGBA, GL_UNSIGNED_BYTE, data);
}

static void
draw_and_wait(void)
{
	GL(DrawArrays)(GL_POINTS, 0, 0);
	GL(DrawArraysInstanced)(GL_POINTS, 0, 0, 2);
	GL(DrawElements)(GL_POINTS, 0, GL_UNSIGNED_BYTE, data);

	GLsync fence = GL(FenceSync)(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
	GL(ClientWaitSync)(fence, GL_SYNC_FLUSH_COMMANDS_BIT, 1000);
	GL(DeleteSync)(fence);
	GL(Finish)();
}

int
main(void)
{
	const EGLint wanted[] = { EGL_SURFACE_TYPE,
				  EGL_PBUFFER_BIT,
				  EGL_RENDERABLE_TYPE,
				  EGL_OPENGL_ES3_BIT,
				  EGL_RED_SIZE,
				  8,
				  EGL_NONE };
	const EGLint extent[] = { EGL_WIDTH, 8, EGL_HEIGHT, 8, EGL_NONE };
	const EGLint version[] = { EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE };
	EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
	EGLConfig config;
	EGLint count = 0;

	if (!eglInitialize(display, NULL, NULL) ||
	    !eglChooseConfig(display, wanted, &config, 1, &count) || count == 0)
		return 1;

	EGLSurface surface = eglCreatePbufferSurface(display, config, extent);
	if (!eglMakeCurrent(display, surface, surface,
			    eglCreateContext(display, config, EGL_NO_CONTEXT, version)))
		return 1;
	GL(BindBuffer)(GL_ARRAY_BUFFER, 1);
	for (int frame = 0; frame < FRAMES; frame++) {
		compute();
		transfer();
		draw_and_wait();
		eglSwapBuffers(display, surface);
	}
	return GL(GetError)() != GL_NO_ERROR;
}
