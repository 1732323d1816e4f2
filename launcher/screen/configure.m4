GPUTOP_FEATURE([x-present], [Display timing on X11], [xcb-present],
    [PKG_CHECK_MODULES([XCB], [xcb xcb-present], [], [found=no])])
AS_IF([test $have_x_present = yes], [GPUTOP_VIEWER_USES([$XCB_CFLAGS], [$XCB_LIBS])])
