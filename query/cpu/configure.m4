GPUTOP_FEATURE([cpu], [CPU profiling], [libdw, on x86-64 or aarch64], [
    AS_CASE([$host_cpu], [x86_64|aarch64], [], [found=no])
    PKG_CHECK_MODULES([DW], [libdw >= 0.176 libelf], [], [found=no])
])
AS_IF([test "$have_cpu" = yes], [GPUTOP_VIEWER_USES([$DW_CFLAGS], [$DW_LIBS])])
