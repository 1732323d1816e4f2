m4_include([wrapper/configure.m4])

GPUTOP_FEATURE([intercept], [GL Intercept], [x86 or aarch64, gl.xml and the GL and EGL headers], [
    AS_CASE([$host_cpu], [x86_64|i?86|aarch64], [], [found=no])
    GPUTOP_CHECK_PROBE
])
GPUTOP_FEATURE([glx], [GLX], [GL Intercept and GL/glx.h], [
    found=$have_intercept
    AC_CHECK_HEADER([GL/glx.h], [], [found=no])
])
GPUTOP_FEATURE([egl], [EGL], [GL Intercept], [found=$have_intercept])
AS_IF([test "$have_intercept:$have_glx:$have_egl" = yes:no:no],
    [AC_MSG_ERROR([with neither GLX nor EGL, give --disable-intercept too])])

# Before glibc 2.34 these are libraries of their own. A probe may run on one: see old_glibc.h.
AC_SUBST([PROBE_LIBS], ['-Wl,--push-state,--no-as-needed -l:libdl.so.2 -l:libpthread.so.0 -Wl,--pop-state'])
AC_CHECK_FUNC([dlvsym], [dl_libs=], [dl_libs="-ldl -pthread"])
GPUTOP_VIEWER_USES([], [$dl_libs])

# GPUTOP_LINKS_32(FLAGS, SOURCE): sets found=no unless SOURCE links as a 32-bit x86 library.
AC_DEFUN([GPUTOP_LINKS_32], [
AS_IF([test "$have_intercept:$host_cpu" = yes:x86_64 &&
       printf '%s\n' $2 | $CC -m32 -fPIC -shared $1 -x c - -o conftest.so 2>&AS_MESSAGE_LOG_FD],
    [], [found=no])
rm -f conftest.so
])
GPUTOP_FEATURE([probe32], [32-bit probe], [an x86-64 build and gcc-multilib],
    [GPUTOP_LINKS_32([], ['@%:@include <errno.h>' 'int get(void) { return errno; }'])], [no])

found=yes
GPUTOP_LINKS_32([-nostdlib], ['int nothing;'])
AM_CONDITIONAL([HAVE_HINT32], [test "$found:$have_probe32" = yes:no])
AM_CONDITIONAL([HAVE_PLATFORMS], [test $found = yes])
AS_IF([test $found = yes],
    [AC_DEFINE([HAVE_PLATFORMS], [1], [32-bit programs get files of their own through $PLATFORM])])

AC_ARG_WITH([system-gl],
    [AS_HELP_STRING([--with-system-gl=DIR],
        [where a program finds GL with no audit module and no launcher (default: /usr/$LIB)])],
    [], [with_system_gl='/usr/$LIB'])
AC_DEFINE_UNQUOTED([GPUTOP_SYSTEM_GL_DIR], ["$with_system_gl"], [Where the installed aliases lead])
AC_SUBST([SYSTEM_GL_DIR], [$(echo "$with_system_gl" | sed 's/\$/$$/g')])

GPUTOP_RELATIVE_DIR([GPUTOP_LIB_TO_BIN], [$libdir], [$bindir])
GPUTOP_RELATIVE_DIR([GPUTOP_WRAPPERS_TO_BIN], [$wrappersdir], [$bindir])
gputop_transform=$(echo "$program_transform_name" | sed 's/\$\$/$/g')
gputop_name=$(echo gputop | sed "$gputop_transform")
AC_DEFINE_UNQUOTED([GPUTOP_PROGRAM_NAME], ["$gputop_name"], [The installed name of the gputop program])
