# Only headers are needed: the sampler loads the libraries at run time.
GPUTOP_FEATURE([level-zero], [Level Zero], [the Level Zero headers, 1.8 or later], [
    PKG_CHECK_MODULES([LEVEL_ZERO], [level-zero >= 1.8], [], [found=no])
    DEPS_CFLAGS="$DEPS_CFLAGS $LEVEL_ZERO_CFLAGS"
])

GPUTOP_FEATURE([intel-oa], [Intel OA counters], [the libdrm headers], [
    PKG_CHECK_MODULES([INTEL_OA], [libdrm >= 2.4.100], [], [found=no])
    DEPS_CFLAGS="$DEPS_CFLAGS $INTEL_OA_CFLAGS"
])

GPUTOP_FEATURE([simulation], [Simulated Intel GPU for tests], [x86-64 and libdrm 2.4.113], [
    PKG_CHECK_MODULES([SIMULATION], [libdrm >= 2.4.113], [], [found=no])
    AS_IF([test "$host_cpu" != x86_64], [found=no])
    DEPS_CFLAGS="$DEPS_CFLAGS $SIMULATION_CFLAGS"
])
