/*
 * A libEGL with a made-up OpenGL ES driver, for faults that no real one shows on demand. A draw
 * takes 1 ms. Anything that would block or fail aborts. These variables set it up:
 *   STUB_NO_TIMERS   no extension, though GetProcAddress still answers
 *   STUB_BITS        the width of its clock (64)
 *   STUB_LATENCY     swaps before a result is available (0)
 *   STUB_DISJOINT    the frame in which the clock jumps
 *   STUB_GARBAGE     the frame whose last timestamp is earlier than its first
 *   STUB_LOSE        the frame from which the context is lost
 *   STUB_VENDOR, STUB_RENDERER   with these it has OpenGL ES 3, and says that its clock has 64 bits
 *   STUB_START_MS    what its clock reads at first
 *   STUB_POLL_WAITS  asking whether a result is available waits for it
 *   STUB_MAX_STAMPS  in a frame
 *   STUB_THREADED    a question waits for the calls before it. It prints each of ours that does
 */
#define EGL_NO_X11
#define EGL_EGLEXT_PROTOTYPES
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl3.h>

#include <GLES2/gl2ext.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_QUERIES 32768
#define MS UINT64_C(1000000)

static struct query {
	uint64_t value;
	long frame;
} queries[MAX_QUERIES];
static GLuint query_count, bound_framebuffer;
static uint64_t clock_ns = 12345;
static long frame = 1;
static long frame_stamps;
static bool is_disjoint, is_current, knows_of_loss, has_queued_calls;

static long
setting(const char *name, long otherwise)
{
	const char *value = getenv(name);

	return value ? strtol(value, NULL, 10) : otherwise;
}

static void
require(bool condition, const char *what)
{
	if (condition)
		return;
	fprintf(stderr, "stub driver: %s\n", what);
	abort();
}

static bool
is_lost(void)
{
	return frame >= setting("STUB_LOSE", 1L << 30);
}

static void
require_timers(void)
{
	require(!setting("STUB_NO_TIMERS", 0), "a call from an extension that is not there");
	require(!knows_of_loss, "a query after the program learned that the context is lost");
}

static void
catch_up(const char *who)
{
	if (has_queued_calls && setting("STUB_THREADED", 0)) {
		usleep(100);
		printf("%s waits in frame %ld\n", who, frame);
	}
	has_queued_calls = false;
}

static uint64_t
read_clock(void)
{
	return (clock_ns + setting("STUB_START_MS", 0) * MS) &
	       UINT64_MAX >> (64 - setting("STUB_BITS", 64));
}

const GLubyte *
glGetString(GLenum name)
{
	if (name == GL_EXTENSIONS)
		return (const GLubyte *)(setting("STUB_NO_TIMERS", 0)
						 ? "GL_EXT_disjoint_timer_query_not"
						 : "GL_EXT_disjoint_timer_query");
	if (!getenv("STUB_RENDERER"))
		return (const GLubyte *)(name == GL_VERSION ? "OpenGL ES 2.0 stub" : "Stub");
	if (name == GL_VERSION)
		return (const GLubyte *)"OpenGL ES 3.0 stub";
	return (const GLubyte *)getenv(name == GL_VENDOR ? "STUB_VENDOR" : "STUB_RENDERER");
}

void
glBindFramebuffer(__attribute__((unused)) GLenum target, GLuint framebuffer)
{
	bound_framebuffer = framebuffer;
}

void
glGetFramebufferAttachmentParameteriv(__attribute__((unused)) GLenum target,
				      __attribute__((unused)) GLenum attachment,
				      __attribute__((unused)) GLenum pname, GLint *params)
{
	*params = GL_NONE;
}

void
glDeleteFramebuffers(__attribute__((unused)) GLsizei n,
		     __attribute__((unused)) const GLuint *framebuffers)
{
}

void
glDeleteTextures(__attribute__((unused)) GLsizei n, __attribute__((unused)) const GLuint *textures)
{
}

void
glGetIntegerv(GLenum pname, GLint *data)
{
	if (pname == GL_DRAW_FRAMEBUFFER_BINDING && getenv("STUB_RENDERER")) {
		printf("asked for framebuffer %u in frame %ld\n", bound_framebuffer, frame);
		*data = (GLint)bound_framebuffer;
		return;
	}
	require(pname == GL_GPU_DISJOINT_EXT, "a query for state that ES 2.0 lacks");
	*data = is_disjoint;
	is_disjoint = false;
}

GLenum
glGetGraphicsResetStatusEXT(void)
{
	knows_of_loss = is_lost();
	return is_lost() ? GL_UNKNOWN_CONTEXT_RESET_EXT : GL_NO_ERROR;
}

void
glDrawArrays(__attribute__((unused)) GLenum mode, __attribute__((unused)) GLint first,
	     __attribute__((unused)) GLsizei count)
{
	clock_ns += MS;
	has_queued_calls = true;
	if (frame == setting("STUB_DISJOINT", 0)) {
		clock_ns += 5 * MS;
		is_disjoint = true;
	}
	if (frame == setting("STUB_GARBAGE", 0))
		clock_ns -= 2 * MS;
}

void
glGenQueriesEXT(GLsizei n, GLuint *ids)
{
	require_timers();
	for (GLsizei i = 0; i < n; i++)
		ids[i] = ++query_count;
	require(query_count < MAX_QUERIES, "queries without end");
}

void
glGetQueryivEXT(__attribute__((unused)) GLenum target, __attribute__((unused)) GLenum pname,
		GLint *params)
{
	require_timers();
	catch_up("the probe");
	*params = getenv("STUB_RENDERER") ? 64 : (GLint)setting("STUB_BITS", 64);
}

void
glQueryCounterEXT(GLuint id, __attribute__((unused)) GLenum target)
{
	require_timers();
	require(++frame_stamps <= setting("STUB_MAX_STAMPS", MAX_QUERIES), "a split render pass");
	queries[id] = (struct query){ read_clock(), frame };
}

static bool
is_available(GLuint id)
{
	return is_lost() || frame > queries[id].frame + setting("STUB_LATENCY", 0);
}

void
glGetQueryObjectuivEXT(GLuint id, __attribute__((unused)) GLenum pname, GLuint *params)
{
	require_timers();
	catch_up("the probe");
	require(is_available(id) || !setting("STUB_POLL_WAITS", 0), "a poll that waits");
	*params = is_available(id);
}

void
glGetQueryObjectui64vEXT(GLuint id, __attribute__((unused)) GLenum pname, GLuint64 *params)
{
	require_timers();
	require(is_available(id), "a wait for a result");
	if (!is_lost())
		*params = queries[id].value;
}

void
glGetInteger64v(__attribute__((unused)) GLenum pname, GLint64 *data)
{
	*data = (GLint64)read_clock();
}

GLsync
glFenceSync(__attribute__((unused)) GLenum condition, __attribute__((unused)) GLbitfield flags)
{
	return (GLsync)(intptr_t)frame;
}

/* A fence that follows a swap passes with the frame before it. */
GLenum
glClientWaitSync(GLsync sync, GLbitfield flags, GLuint64 timeout)
{
	require(flags == 0 && timeout == 0, "a wait for a fence");
	return frame >= (intptr_t)sync + setting("STUB_LATENCY", 0) ? GL_ALREADY_SIGNALED
								    : GL_TIMEOUT_EXPIRED;
}

void
glDeleteSync(__attribute__((unused)) GLsync sync)
{
}

GLenum
glGetError(void)
{
	catch_up("the program");
	return GL_NO_ERROR;
}

void
glPushGroupMarkerEXT(__attribute__((unused)) GLsizei length,
		     __attribute__((unused)) const GLchar *marker)
{
}

void
glPopGroupMarkerEXT(void)
{
}

static void
unexpected(void)
{
	require(false, "a call that the probe has no reason to make");
}

/* Like GLVND, it has an answer for every name that starts with "gl". */
__eglMustCastToProperFunctionPointerType
eglGetProcAddress(const char *procname)
{
	Dl_info own;

	if (!dladdr(&frame, &own))
		return NULL;

	void *found = dlsym(dlopen(own.dli_fname, RTLD_LAZY | RTLD_NOLOAD), procname);
	if (!found && strncmp(procname, "gl", 2) == 0)
		return unexpected;
	return (__eglMustCastToProperFunctionPointerType)found;
}

EGLContext
eglCreateContext(__attribute__((unused)) EGLDisplay dpy, __attribute__((unused)) EGLConfig config,
		 __attribute__((unused)) EGLContext share_context,
		 __attribute__((unused)) const EGLint *attrib_list)
{
	static int count;

	return queries + count++;
}

EGLBoolean
eglMakeCurrent(__attribute__((unused)) EGLDisplay dpy, __attribute__((unused)) EGLSurface draw,
	       __attribute__((unused)) EGLSurface read, EGLContext ctx)
{
	is_current = ctx != EGL_NO_CONTEXT;
	return EGL_TRUE;
}

EGLContext
eglGetCurrentContext(void)
{
	return is_current ? queries : EGL_NO_CONTEXT;
}

EGLBoolean
eglSwapBuffers(__attribute__((unused)) EGLDisplay dpy, __attribute__((unused)) EGLSurface surface)
{
	clock_ns += 3 * MS + 7;
	frame_stamps = 0;
	has_queued_calls = true;
	frame++;
	return EGL_TRUE;
}

EGLBoolean
eglSwapBuffersWithDamageKHR(EGLDisplay dpy, EGLSurface surface, const EGLint *rects, EGLint n_rects)
{
	require(n_rects == 1 && rects[0] == 1 && rects[3] == 4, "changed rectangles");
	/* By the name that the program would get, as a layer on top of the driver does. */
	return ((PFNEGLSWAPBUFFERSPROC)dlsym(RTLD_DEFAULT, "eglSwapBuffers"))(dpy, surface);
}

EGLBoolean
eglSwapBuffersWithDamageEXT(EGLDisplay dpy, EGLSurface surface, const EGLint *rects, EGLint n_rects)
{
	require(n_rects == 1 && rects[0] == 1 && rects[3] == 4, "changed rectangles");
	clock_ns += 3 * MS;
	frame++;
	return dpy && surface;
}
