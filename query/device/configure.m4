GPUTOP_FEATURE([libdrm], [Intel memory size], [libdrm], [
    PKG_CHECK_MODULES([LIBDRM], [libdrm >= 2.4.108], [], [found=no])
])
DEPS_CFLAGS="$DEPS_CFLAGS $LIBDRM_CFLAGS"

GPUTOP_FEATURE([nvml], [NVIDIA NVML], [nothing to build], [:])
