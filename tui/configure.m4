GPUTOP_FEATURE([tui], [Terminal viewer], [ncursesw],
    [PKG_CHECK_MODULES([NCURSES], [ncursesw >= 6], [], [found=no])])
# The package's feature macros would clash with config.h's, which cover them.
AS_IF([test $have_tui = yes],
    [GPUTOP_VIEWER_USES([$(echo "$NCURSES_CFLAGS" | sed 's/-D_[[A-Z]]*_SOURCE[[=0-9]]*//g')],
        [$NCURSES_LIBS])])
