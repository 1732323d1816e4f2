/*
 * Text from programs and files. All text in the model is valid UTF-8, but it can hold control
 * characters, quotes and markup: each view escapes what is special to it.
 */
#pragma once

#include <stddef.h>

/* Returns a copy of at most `max_bytes` of `bytes`, with U+FFFD in place of invalid UTF-8. */
char *gputop_text_clean(const char *bytes, size_t max_bytes);

/* Returns a copy that is safe on one line: controls, those of direction too, become '?'. */
char *gputop_text_printable(const char *text);

/* Returns a copy that a POSIX shell reads as one word, quoted only if it has to be. */
char *gputop_text_shell_word(const char *text);
