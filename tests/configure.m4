GPUTOP_FEATURE([tests], [Tests], [cmocka, libepoxy, libX11 and pytest], [
    PKG_CHECK_MODULES([CMOCKA], [cmocka], [], [found=no])
    PKG_CHECK_MODULES([CLIENT], [epoxy x11], [], [found=no])
    AC_PATH_PROGS([PYTEST], [pytest-3 pytest])
    dnl Benchmarks need the same modules as tests, and the first python3 in PATH may lack them.
    AS_IF([test -z "$PYTEST"], [found=no], [TEST_PYTHON=`sed -n '1s/^@%:@! *//p' "$PYTEST"`])
    AC_SUBST([TEST_PYTHON])
])
