"""Swaps 20 times through PyOpenGL, which opens each library with ctypes."""

import ctypes
import os

from OpenGL import GL

if os.environ["PYOPENGL_PLATFORM"] == "egl":
    from OpenGL import EGL

    display = EGL.eglGetDisplay(EGL.EGL_DEFAULT_DISPLAY)
    config, count = EGL.EGLConfig(), EGL.EGLint()
    EGL.eglInitialize(display, None, None)
    EGL.eglBindAPI(EGL.EGL_OPENGL_API)
    EGL.eglChooseConfig(display, [EGL.EGL_SURFACE_TYPE, EGL.EGL_PBUFFER_BIT, EGL.EGL_NONE],
                        ctypes.pointer(config), 1, ctypes.pointer(count))
    surface = EGL.eglCreatePbufferSurface(display, config,
                                          [EGL.EGL_WIDTH, 32, EGL.EGL_HEIGHT, 32, EGL.EGL_NONE])
    EGL.eglMakeCurrent(display, surface, surface,
                       EGL.eglCreateContext(display, config, EGL.EGL_NO_CONTEXT, None))

    def swap():
        EGL.eglSwapBuffers(display, surface)
else:
    from OpenGL import GLUT

    GLUT.glutInit()
    GLUT.glutInitDisplayMode(GLUT.GLUT_DOUBLE)
    GLUT.glutCreateWindow(b"client")
    swap = GLUT.glutSwapBuffers

for _ in range(20):
    GL.glClear(GL.GL_COLOR_BUFFER_BIT)
    swap()
