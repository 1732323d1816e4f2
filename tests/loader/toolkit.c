/* toolkit glx|egl: 20 frames through SDL2 or, with -DUSE_GLFW, through GLFW. Both dlopen GL. */
#include <stdbool.h>
#include <string.h>

#define FRAMES 20

#ifdef USE_GLFW
#include <GLFW/glfw3.h>

static bool
run(bool egl)
{
	if (!glfwInit())
		return false;
	glfwWindowHint(GLFW_CONTEXT_CREATION_API,
		       egl ? GLFW_EGL_CONTEXT_API : GLFW_NATIVE_CONTEXT_API);
	GLFWwindow *window = glfwCreateWindow(64, 64, "toolkit", NULL, NULL);
	if (!window)
		return false;
	glfwMakeContextCurrent(window);
	for (int frame = 0; frame < FRAMES; frame++)
		glfwSwapBuffers(window);
	glfwTerminate();
	return true;
}
#else
#include <SDL2/SDL.h>

static bool
run(bool egl)
{
	SDL_SetHint(SDL_HINT_VIDEO_X11_FORCE_EGL, egl ? "1" : "0");
	if (SDL_Init(SDL_INIT_VIDEO) < 0)
		return false;
	SDL_Window *window = SDL_CreateWindow("toolkit", 0, 0, 64, 64, SDL_WINDOW_OPENGL);
	if (!window || !SDL_GL_CreateContext(window))
		return false;
	for (int frame = 0; frame < FRAMES; frame++)
		SDL_GL_SwapWindow(window);
	SDL_Quit();
	return true;
}
#endif

int
main(int argc, char **argv)
{
	return argc == 2 && run(strcmp(argv[1], "egl") == 0) ? 0 : 1;
}
