# GPUTOP_SUMMARY(LABEL, VALUE)
# Adds a row to the summary that configure ends with.
AC_DEFUN([GPUTOP_SUMMARY], [gputop_summary="$gputop_summary
  $1: $2"])

# GPUTOP_FEATURE(NAME, LABEL, NEEDS, CHECK, [DEFAULT = check])
# An optional part, with --enable-NAME=yes|no|check. CHECK sets found=no when NEEDS is missing,
# which fails configure for "yes". Gives $have_NAME, and HAVE_NAME for make and C.
AC_DEFUN([GPUTOP_FEATURE], [
AC_ARG_ENABLE([$1],
    [AS_HELP_STRING([--enable-$1], [$2; needs $3 (default: ]m4_default([$5], [check])[)])],
    [], [AS_TR_SH([enable_$1])=m4_default([$5], [check])])
found=no
AS_IF([test "$AS_TR_SH([enable_$1])" != no], [found=yes
$4])
AS_IF([test "$AS_TR_SH([enable_$1]):$found" = yes:no], [AC_MSG_ERROR([--enable-$1 needs $3])])
AS_TR_SH([have_$1])=$found
AS_IF([test $found = yes], [AC_DEFINE(AS_TR_CPP([HAVE_$1]), [1], [$2])])
AM_CONDITIONAL(AS_TR_CPP([HAVE_$1]), [test $found = yes])
AS_IF([test "$AS_TR_SH([enable_$1]):$found" = check:no], [found="no (needs $3)"])
GPUTOP_SUMMARY([$2], [$found])
])

# GPUTOP_VIEWER_USES(CFLAGS, LIBS)
# Adds a library to the gputop program and to the unit tests.
AC_DEFUN([GPUTOP_VIEWER_USES], [
DEPS_CFLAGS="$DEPS_CFLAGS $1"
VIEWER_LIBS="$VIEWER_LIBS $2"
])

# GPUTOP_RELATIVE_DIR(MACRO, FROM, TO)
# Defines MACRO as the path between two install folders, so that an install can be moved whole.
AC_DEFUN([GPUTOP_RELATIVE_DIR], [
gputop_relative=$(
    test "$prefix" = NONE && prefix=$ac_default_prefix
    test "$exec_prefix" = NONE && exec_prefix=$prefix
    from=$2
    to=$3
    for level in 1 2 3 4; do eval from=\"$from\" to=\"$to\"; done
    realpath -ms --relative-to="$from" "$to")
AC_DEFINE_UNQUOTED([$1], ["$gputop_relative"], [A path between two install folders])
])
