# The probe is generated from Khronos's registry, and compiled against the GL, GLX and EGL headers.
AC_ARG_WITH([khronos-api],
    [AS_HELP_STRING([--with-khronos-api=DIR], [the folder with gl.xml and glx.xml (default: /usr/share/khronos-api)])],
    [KHRONOS_DIR=$withval], [KHRONOS_DIR=/usr/share/khronos-api])
AC_ARG_WITH([egl-headers],
    [AS_HELP_STRING([--with-egl-headers=DIR], [the folder with egl.h and eglext.h (default: from pkg-config)])],
    [EGL_HEADERS_DIR=$withval], [EGL_HEADERS_DIR=$($PKG_CONFIG --variable=includedir egl)/EGL])
AC_SUBST([KHRONOS_DIR])
AC_SUBST([EGL_HEADERS_DIR])

# GPUTOP_CHECK_PROBE: sets found=no unless the probe can be built.
AC_DEFUN([GPUTOP_CHECK_PROBE], [
AS_IF([test -f "$KHRONOS_DIR/gl.xml" && test -f "$EGL_HEADERS_DIR/eglext.h"], [], [found=no])
AC_CHECK_HEADER([GL/gl.h], [], [found=no])
])
