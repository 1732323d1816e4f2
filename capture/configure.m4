PKG_CHECK_MODULES([CAPTURE], [sqlite3 >= 3.31 jansson >= 2.11 zlib])
GPUTOP_VIEWER_USES([$CAPTURE_CFLAGS], [$CAPTURE_LIBS])

GPUTOP_FEATURE([import], [Import of logs], [libcsv], [
    AC_CHECK_HEADER([csv.h], [], [found=no])
    AC_CHECK_LIB([csv], [csv_parse], [:], [found=no])])
AS_IF([test "$have_import" = yes], [GPUTOP_VIEWER_USES([], [-lcsv])])
