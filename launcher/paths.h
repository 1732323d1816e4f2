/* Finds gputop's other files relative to the running program, so an install can be moved whole. */
#pragma once

/*
 * Returns the absolute path of `name` in a folder given as GPUTOP_BIN_TO_WRAPPERS or
 * GPUTOP_BIN_TO_LIBEXEC; of the folder itself for NULL. To be freed.
 */
char *gputop_installed_path(const char *folder, const char *name);

/* Returns the path of `name` in gputop's part of the user's cache, to be freed. */
char *gputop_cache_path(const char *name);

/* Makes a private folder, and those above it. A failure shows when the folder is used. */
void gputop_make_folders(const char *folder);
