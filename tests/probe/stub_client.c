/*
 * stub_client FRAMES SWAP_FUNCTION: for stub_driver.c. Frame F has F % 3 + 1 draws. Every tenth
 * frame, it prints the disjoint flag if that is set. With STUB_GROUPS, each draw is in a group;
 * with STUB_THREADED, it checks for errors in each frame; with STUB_MANY_CONTEXTS, it makes 300.
 * With STUB_TARGETS, it draws to framebuffers 1 and 2, and deletes objects: see draw_targets().
 */
#define EGL_NO_X11
#define EGL_EGLEXT_PROTOTYPES
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES2/gl2.h>
#include <GLES2/gl2ext.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define GL(name) ((__typeof__(gl##name) *)eglGetProcAddress("gl" #name))

/* Each frame deletes objects that no pass uses, and frame 20 deletes framebuffer 2. */
static void
draw_targets(long frame)
{
	for (GLuint framebuffer = 1; framebuffer <= 2; framebuffer++) {
		GL(BindFramebuffer)(GL_FRAMEBUFFER, framebuffer);
		GL(DrawArrays)(GL_TRIANGLES, 0, 3);
	}
	GL(BindFramebuffer)(GL_FRAMEBUFFER, 1);
	GL(DeleteTextures)(1, &(GLuint){ 1 });
	GL(DeleteFramebuffers)(1, &(GLuint){ frame == 20 ? 2 : 65 });
}

int
main(int argc, char **argv)
{
	static const EGLint rectangle[] = { 1, 2, 3, 4 };
	EGLDisplay display = (EGLDisplay)1;
	EGLSurface surface = (EGLSurface)2;

	if (argc != 3 || !eglMakeCurrent(display, surface, surface,
					 eglCreateContext(display, NULL, EGL_NO_CONTEXT, NULL)))
		return 1;

	for (int i = getenv("STUB_MANY_CONTEXTS") ? 299 : 0; i > 0; i--)
		eglCreateContext(display, NULL, EGL_NO_CONTEXT, NULL);

	__typeof__(glDrawArrays) *draw = GL(DrawArrays);
	for (long frame = 1; frame <= strtol(argv[1], NULL, 10); frame++) {
		GLint is_disjoint = 0;

		if (getenv("STUB_TARGETS"))
			draw_targets(frame);
		for (long count = frame % 3 + 1; count > 0; count--) {
			if (getenv("STUB_GROUPS"))
				GL(PushGroupMarkerEXT)(0, "object");
			draw(GL_TRIANGLES, 0, 3);
			if (getenv("STUB_GROUPS"))
				GL(PopGroupMarkerEXT)();
		}
		if (getenv("STUB_THREADED"))
			GL(GetError)();
		if (strcmp(argv[2], "eglSwapBuffers") == 0)
			eglSwapBuffers(display, surface);
		else
			((PFNEGLSWAPBUFFERSWITHDAMAGEKHRPROC)eglGetProcAddress(argv[2]))(
				display, surface, rectangle, 1);
		if (frame % 10 != 0)
			continue;
		GL(GetIntegerv)(GL_GPU_DISJOINT_EXT, &is_disjoint);
		if (is_disjoint)
			printf("disjoint by frame %ld\n", frame);
		GL(GetGraphicsResetStatusEXT)();
	}
	return 0;
}
