/*
 * A GLVND vendor library that forwards to Mesa's and counts swaps. It sits below everything that
 * gputop touches, so its count is independent.
 *
 * It adds a byte to the file $SWAP_LOG for each swap. With $SWAP_LIMIT, it ends the program as the
 * swap after that many begins, so that a program with no end has an exact count too.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <glvnd/libeglabi.h>
#include <glvnd/libglxabi.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void *(*mesa_glx_function)(const GLubyte *name);
static void *(*mesa_egl_function)(const char *name);
static int log_fd = -1;
static long limit;

static void
count_swap(void)
{
	static atomic_long swaps;

	if (limit && swaps++ >= limit)
		_exit(0);
	if (write(log_fd, ".", 1) != 1)
		abort();
}

static void
swap_glx(Display *display, GLXDrawable drawable)
{
	__typeof__(swap_glx) *swap = mesa_glx_function((const GLubyte *)"glXSwapBuffers");

	count_swap();
	swap(display, drawable);
}

static EGLBoolean
swap_egl(EGLDisplay display, EGLSurface surface)
{
	__typeof__(swap_egl) *swap = mesa_egl_function("eglSwapBuffers");

	count_swap();
	return swap(display, surface);
}

static EGLBoolean
swap_egl_damage(EGLDisplay display, EGLSurface surface, const EGLint *rectangles, EGLint count)
{
	__typeof__(swap_egl_damage) *swap = mesa_egl_function("eglSwapBuffersWithDamageKHR");

	count_swap();
	return swap(display, surface, rectangles, count);
}

static void *
glx_function(const GLubyte *name)
{
	return strcmp((const char *)name, "glXSwapBuffers") == 0 ? swap_glx
								 : mesa_glx_function(name);
}

static void *
egl_function(const char *name)
{
	if (strcmp(name, "eglSwapBuffers") == 0)
		return swap_egl;
	if (strstr(name, "eglSwapBuffersWithDamage"))
		return swap_egl_damage;
	return mesa_egl_function(name);
}

static void *
start(const char *mesa, const char *entry)
{
	const char *log = getenv("SWAP_LOG");
	const char *most = getenv("SWAP_LIMIT");
	void *handle = dlopen(mesa, RTLD_LAZY);

	if (!handle || !log)
		abort();
	log_fd = open(log, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
	limit = most ? strtol(most, NULL, 10) : 0;
	return dlsym(handle, entry);
}

/* NOLINTBEGIN(bugprone-reserved-identifier): GLVND chose these names */
Bool
__glx_Main(uint32_t version, const __GLXapiExports *exports, __GLXvendorInfo *vendor,
	   __GLXapiImports *imports)
{
	__PFNGLXMAINPROC mesa_main = start("libGLX_mesa.so.0", __GLX_MAIN_PROTO_NAME);
	Bool result = mesa_main(version, exports, vendor, imports);

	mesa_glx_function = imports->getProcAddress;
	imports->getProcAddress = glx_function;
	return result;
}

EGLBoolean
__egl_Main(uint32_t version, const __EGLapiExports *exports, __EGLvendorInfo *vendor,
	   __EGLapiImports *imports)
{
	__PFNEGLMAINPROC mesa_main = start("libEGL_mesa.so.0", __EGL_MAIN_PROTO_NAME);
	EGLBoolean result = mesa_main(version, exports, vendor, imports);

	mesa_egl_function = imports->getProcAddress;
	imports->getProcAddress = egl_function;
	return result;
}
/* NOLINTEND(bugprone-reserved-identifier) */
