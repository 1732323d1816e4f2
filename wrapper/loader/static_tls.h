/*
 * With any audit module, glibc sizes static thread-local storage before it loads the program's
 * libraries, and one that needs much of it (jemalloc, ThreadSanitizer) then fails to load. No code
 * of the program has run by then, so the process is executed again, asking glibc for the room.
 * See https://sourceware.org/bugzilla/show_bug.cgi?id=31991
 */
#pragma once

#include <link.h>

/* Call for each object loaded at start-up. It does not return if that one would not fit. */
void gputop_static_tls_make_room(const struct link_map *map);
