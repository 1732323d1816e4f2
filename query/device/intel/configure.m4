GPUTOP_FEATURE([simulation], [Simulated Intel GPU for tests], [x86-64 and libdrm], [
    PKG_CHECK_MODULES([SIMULATION], [libdrm >= 2.4.113], [], [found=no])
    AS_IF([test "$host_cpu" != x86_64], [found=no])
    DEPS_CFLAGS="$DEPS_CFLAGS $SIMULATION_CFLAGS"
])
