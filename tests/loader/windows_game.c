/* A Windows program that draws 20 frames, of one call each. */
#ifdef _WIN32
#include <windows.h>

#include <GL/gl.h>

int
main(void)
{
	HWND window = CreateWindowA("STATIC", "game", WS_VISIBLE | WS_POPUP, 0, 0, 64, 64, NULL,
				    NULL, NULL, NULL);
	PIXELFORMATDESCRIPTOR format = {
		.nSize = sizeof(format),
		.nVersion = 1,
		.dwFlags = PFD_DRAW_TO_WINDOW | PFD_SUPPORT_OPENGL | PFD_DOUBLEBUFFER,
	};
	HDC surface = GetDC(window);

	SetPixelFormat(surface, ChoosePixelFormat(surface, &format), &format);
	wglMakeCurrent(surface, wglCreateContext(surface));
	for (int frame = 0; frame < 20; frame++) {
		glDrawArrays(GL_TRIANGLES, 0, 3);
		SwapBuffers(surface);
	}
	return 0;
}
#else
typedef int nothing_to_build;
#endif
