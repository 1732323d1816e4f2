GPUTOP_FEATURE([tests], [Tests], [cmocka, libepoxy, libX11 and pytest], [
    PKG_CHECK_MODULES([CMOCKA], [cmocka], [], [found=no])
    PKG_CHECK_MODULES([CLIENT], [epoxy x11], [], [found=no])
    AC_PATH_PROGS([PYTEST], [pytest-3 pytest])
    AS_IF([test -z "$PYTEST"], [found=no])
])
