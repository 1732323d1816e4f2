AC_PREREQ([2.69])
AC_INIT([gputop], [1.0.0])
AC_CONFIG_SRCDIR([protocol/record.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AC_CANONICAL_HOST
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects dist-xz no-dist-gzip tar-pax -Wno-portability])
AM_SILENT_RULES([yes])

AC_USE_SYSTEM_EXTENSIONS
AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
AC_PROG_LN_S
AC_SYS_LARGEFILE
PKG_PROG_PKG_CONFIG
AC_PATH_PROG([PYTHON], [python3])
AS_IF([test -z "$PYTHON"], [AC_MSG_ERROR([python3 is needed to generate sources])])

WARNING_CFLAGS="-Wall -Wextra -Wconversion -Wno-sign-conversion -Wshadow -Wformat=2 -Wvla \
-Wstrict-prototypes -Wmissing-prototypes -Wpointer-arith -Wwrite-strings -Wundef \
-Wno-missing-field-initializers"
AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])
AC_SUBST([WARNING_CFLAGS])
AC_SUBST([DEPS_CFLAGS])
AC_SUBST([VIEWER_LIBS], ["-lm -pthread"])

AC_ARG_WITH([wrappersdir],
    [AS_HELP_STRING([--with-wrappersdir=DIR], [the wrapper libraries (default: LIBDIR/wrappers)])],
    [wrappersdir=$withval], [wrappersdir='${libdir}/wrappers'])
AC_SUBST([wrappersdir])
GPUTOP_RELATIVE_DIR([GPUTOP_BIN_TO_WRAPPERS], [$bindir], [$wrappersdir])
GPUTOP_RELATIVE_DIR([GPUTOP_BIN_TO_LIBEXEC], [$bindir], [$libexecdir/$PACKAGE])

PKG_CHECK_MODULES([UV], [libuv >= 1.34])
GPUTOP_VIEWER_USES([$UV_CFLAGS], [$UV_LIBS])

m4_include([wrapper/loader/configure.m4])
m4_include([wrapper/vulkan/configure.m4])
m4_include([query/device/configure.m4])
m4_include([query/device/intel/configure.m4])
m4_include([query/cpu/configure.m4])
m4_include([capture/configure.m4])
m4_include([tui/configure.m4])
m4_include([web/configure.m4])
m4_include([launcher/screen/configure.m4])
m4_include([demo/configure.m4])
m4_include([tests/configure.m4])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

echo "
$PACKAGE_STRING, to be installed in $prefix
$gputop_summary
"
