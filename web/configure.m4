# A release tarball has uPlot in web/uplot. A git checkout gets it from npm, as the lock file says.
AC_PATH_PROG([NPM], [npm])
uplotdir=web/npm/node_modules/uplot
GPUTOP_FEATURE([web], [Web UI], [libmicrohttpd, and npm to fetch uPlot], [
    PKG_CHECK_MODULES([MHD], [libmicrohttpd >= 0.9.71], [], [found=no])
    AS_IF([test -f "$srcdir/web/uplot/LICENSE"], [uplotdir='$(srcdir)/web/uplot'],
        [test $found = yes], [
        AC_MSG_CHECKING([whether npm can fetch uPlot])
        AS_IF([test -n "$NPM" && NPM=$NPM "$srcdir/web/fetch" web/npm --omit=dev >&AS_MESSAGE_LOG_FD 2>&1],
            [], [found=no])
        AC_MSG_RESULT([$found])])])
AS_IF([test "$have_web" = yes], [GPUTOP_VIEWER_USES([$MHD_CFLAGS], [$MHD_LIBS])])
AM_CONDITIONAL([FETCH_UPLOT], [test ! -f "$srcdir/web/uplot/LICENSE"])
AC_SUBST([uplotdir])
