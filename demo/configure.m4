GPUTOP_FEATURE([demo], [Demo and GL check], [libepoxy with EGL], [
    PKG_CHECK_MODULES([EPOXY], [epoxy], [], [found=no])
    AS_IF([test "$($PKG_CONFIG --variable=epoxy_has_egl epoxy)" = 0], [found=no])
])

demo_glx=no
AS_IF([test "$have_demo:$($PKG_CONFIG --variable=epoxy_has_glx epoxy)" = yes:1 &&
       test "$enable_glx" != no],
    [PKG_CHECK_MODULES([X11], [x11], [demo_glx=yes], [:])])
AS_IF([test $demo_glx = yes], [AC_DEFINE([HAVE_DEMO_GLX], [1], [The demo can open a window])])
AM_CONDITIONAL([HAVE_DEMO_GLX], [test $demo_glx = yes])
DEPS_CFLAGS="$DEPS_CFLAGS $EPOXY_CFLAGS $X11_CFLAGS"

GPUTOP_FEATURE([demo-vulkan], [Vulkan demo and check], [the demo with GLX, the Vulkan layer and glslangValidator], [
    AC_PATH_PROGS([GLSLANG], [glslangValidator glslang])
    AS_IF([test "$demo_glx:$have_vulkan" = yes:yes && test -n "$GLSLANG"], [], [found=no])
])
