#include "tests/probe/surface.h"

#include "util/clock.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void
die(const char *why)
{
	fprintf(stderr, "%s: %s\n", program_invocation_short_name, why);
	exit(1);
}

enum api
parse_api(const char *name)
{
	static const char *const names[] = { "glx", "egl", "gles" };

	for (size_t api = 0; api < GPUTOP_COUNT(names); api++)
		if (strcmp(name, names[api]) == 0)
			return (enum api)api;
	die("the API is glx, egl or gles");
}

int
parse_count(const char *text)
{
	char *end;
	long count = strtol(text, &end, 10);

	if (end == text || *end || count < 0 || count > INT_MAX)
		die("expected a count");
	return (int)count;
}

static void
create_window(struct surface *surface, int size)
{
	XVisualInfo *visual = glXGetVisualFromFBConfig(surface->x, surface->glx_config);
	Window root = DefaultRootWindow(surface->x);
	XSetWindowAttributes attributes = {
		.colormap = XCreateColormap(surface->x, root, visual->visual, AllocNone),
	};

	surface->window =
		XCreateWindow(surface->x, root, 0, 0, size, size, 0, visual->depth, InputOutput,
			      visual->visual, CWColormap | CWBorderPixel, &attributes);
	XFree(visual);
	XMapWindow(surface->x, surface->window);
	XSync(surface->x, False);
}

static void
open_glx(struct surface *surface)
{
	const struct surface_options *options = &surface->options;
	const int wanted[] = { GLX_DOUBLEBUFFER, True, GLX_RED_SIZE, 8, None };
	int count = 0;

	XInitThreads();
	surface->x = XOpenDisplay(NULL);
	if (!surface->x)
		die("cannot open the X display");
	GLXFBConfig *configs =
		glXChooseFBConfig(surface->x, DefaultScreen(surface->x), wanted, &count);
	if (count == 0)
		die("no GLX config");
	surface->glx_config = configs[0];
	XFree(configs);
	create_window(surface, options->size);

	const int attributes[] = {
		GLX_CONTEXT_MAJOR_VERSION_ARB,
		3,
		GLX_CONTEXT_MINOR_VERSION_ARB,
		3,
		GLX_CONTEXT_PROFILE_MASK_ARB,
		options->core ? GLX_CONTEXT_CORE_PROFILE_BIT_ARB
			      : GLX_CONTEXT_COMPATIBILITY_PROFILE_BIT_ARB,
		GLX_CONTEXT_FLAGS_ARB,
		options->debug ? GLX_CONTEXT_DEBUG_BIT_ARB : 0,
		None,
	};
	surface->glx_context =
		glXCreateContextAttribsARB(surface->x, surface->glx_config, NULL, True, attributes);
	if (!surface->glx_context)
		die("cannot create a GLX context");
}

static void
create_pbuffer(struct surface *surface, int size)
{
	const EGLint extent[] = { EGL_WIDTH, size, EGL_HEIGHT, size, EGL_NONE };

	surface->egl_surface = eglCreatePbufferSurface(surface->egl, surface->egl_config, extent);
	if (!surface->egl_surface)
		die("cannot create a pbuffer");
}

static void
open_egl(struct surface *surface)
{
	const struct surface_options *options = &surface->options;
	bool es = options->api == API_GLES;
	const EGLint wanted[] = { EGL_SURFACE_TYPE,
				  EGL_PBUFFER_BIT,
				  EGL_RENDERABLE_TYPE,
				  es ? EGL_OPENGL_ES3_BIT : EGL_OPENGL_BIT,
				  EGL_RED_SIZE,
				  8,
				  EGL_NONE };
	EGLint attributes[16] = { EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION,
				  es ? 1 : 3 };
	EGLint *next = attributes + 4;
	EGLint count = 0;

	surface->egl = eglGetPlatformDisplayEXT(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
	if (!eglInitialize(surface->egl, NULL, NULL) ||
	    !eglBindAPI(es ? EGL_OPENGL_ES_API : EGL_OPENGL_API) ||
	    !eglChooseConfig(surface->egl, wanted, &surface->egl_config, 1, &count) || count == 0)
		die("cannot initialise EGL");
	if (!options->surfaceless)
		create_pbuffer(surface, options->size);

	if (!es) {
		*next++ = EGL_CONTEXT_OPENGL_PROFILE_MASK;
		*next++ = options->core ? EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT
					: EGL_CONTEXT_OPENGL_COMPATIBILITY_PROFILE_BIT;
	}
	if (options->debug || options->no_error) {
		*next++ =
			options->debug ? EGL_CONTEXT_OPENGL_DEBUG : EGL_CONTEXT_OPENGL_NO_ERROR_KHR;
		*next++ = EGL_TRUE;
	}
	*next = EGL_NONE;
	surface->egl_context =
		eglCreateContext(surface->egl, surface->egl_config, EGL_NO_CONTEXT, attributes);
	if (!surface->egl_context)
		die("cannot create an EGL context");
}

GLuint
compile_shader(GLenum type, const char *body)
{
	const char *desktop = type == GL_COMPUTE_SHADER ? "#version 430\n" : "#version 330\n";
	const char *sources[] = {
		epoxy_is_desktop_gl() ? desktop : "#version 310 es\nprecision mediump float;\n",
		body,
	};
	GLuint shader = glCreateShader(type);

	glShaderSource(shader, 2, sources, NULL);
	glCompileShader(shader);
	return shader;
}

static void
prepare_scene(void)
{
	static const char vertex[] =
		"void main() { gl_Position = vec4(gl_VertexID == 1, gl_VertexID == 2, 0, 1); }";
	static const char fragment[] = "out vec4 color; void main() { color = vec4(1, .5, 0, 1); }";
	GLuint program = glCreateProgram();
	GLuint array;
	GLint linked = 0;

	glAttachShader(program, compile_shader(GL_VERTEX_SHADER, vertex));
	glAttachShader(program, compile_shader(GL_FRAGMENT_SHADER, fragment));
	glLinkProgram(program);
	glGetProgramiv(program, GL_LINK_STATUS, &linked);
	if (!linked)
		die("cannot link the program");
	glUseProgram(program);
	glGenVertexArrays(1, &array);
	glBindVertexArray(array);
}

GLuint
make_framebuffer(int width, int height, GLenum format)
{
	GLuint texture, framebuffer;

	glGenTextures(1, &texture);
	glBindTexture(GL_TEXTURE_2D, texture);
	glTexStorage2D(GL_TEXTURE_2D, 1, format, width, height);
	glGenFramebuffers(1, &framebuffer);
	glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
	glFramebufferTexture2D(GL_FRAMEBUFFER,
			       format == GL_DEPTH_COMPONENT24 ? GL_DEPTH_ATTACHMENT
							      : GL_COLOR_ATTACHMENT0,
			       GL_TEXTURE_2D, texture, 0);
	glViewport(0, 0, width, height);
	return framebuffer;
}

struct surface
surface_open(struct surface_options options)
{
	struct surface surface = { .options = options };

	if (options.api == API_GLX)
		open_glx(&surface);
	else
		open_egl(&surface);
	surface_bind(&surface);
	prepare_scene();
	if (options.surfaceless)
		make_framebuffer(options.size, options.size, GL_RGBA8);
	return surface;
}

struct surface
surface_add_drawable(const struct surface *surface, int size)
{
	struct surface other = *surface;

	if (other.x)
		create_window(&other, size);
	else
		create_pbuffer(&other, size);
	return other;
}

void
surface_bind(const struct surface *surface)
{
	if (surface->x ? !glXMakeCurrent(surface->x, surface->window, surface->glx_context)
		       : !eglMakeCurrent(surface->egl, surface->egl_surface, surface->egl_surface,
					 surface->egl_context))
		die("cannot make the context current");
}

void
surface_unbind(const struct surface *surface)
{
	if (surface->x)
		glXMakeCurrent(surface->x, None, NULL);
	else
		eglMakeCurrent(surface->egl, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
}

void
surface_swap(const struct surface *surface)
{
	if (surface->x) {
		glXSwapBuffers(surface->x, surface->window);
		return;
	}
	glFlush(); /* swapping a pbuffer submits nothing */
	eglSwapBuffers(surface->egl, surface->egl_surface);
}

void
surface_destroy_context(const struct surface *surface)
{
	if (surface->x)
		glXDestroyContext(surface->x, surface->glx_context);
	else
		eglDestroyContext(surface->egl, surface->egl_context);
}

void
draw(int vertices)
{
	glDrawArrays(GL_TRIANGLES, 0, vertices);
}

void
sleep_ms(double ms)
{
	int64_t ns = (int64_t)(ms * 1e6);
	struct timespec left = { ns / GPUTOP_NS_PER_S, ns % GPUTOP_NS_PER_S };

	while (ns > 0 && nanosleep(&left, &left) < 0)
		continue;
}

void
spin_ms(double ms)
{
	if (ms <= 0)
		return;

	int64_t end_ns = gputop_clock_ns(CLOCK_THREAD_CPUTIME_ID) + (int64_t)(ms * 1e6);
	while (gputop_clock_ns(CLOCK_THREAD_CPUTIME_ID) < end_ns)
		for (volatile int i = 0; i < 10000; i++)
			continue;
}
