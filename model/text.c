#include "model/text.h"

#include "util/memory.h"

#include <iconv.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

/* Returns the length of the valid UTF-8 at the start of `bytes`. */
static size_t
valid_prefix(const char *bytes, size_t size)
{
	static _Thread_local iconv_t decoder;
	char *next = (char *)bytes;

	if (!decoder)
		decoder = iconv_open("UCS-4", "UTF-8");
	while (size) {
		unsigned char code[4];
		char *out = (char *)code, *start = next;
		size_t room = sizeof(code);

		iconv(decoder, &next, &size, &out, &room);
		/* UCS-4 goes on past Unicode's last plane. */
		if (room || code[0] || code[1] > 0x10)
			return (size_t)(start - bytes);
	}
	return (size_t)(next - bytes);
}

char *
gputop_text_clean(const char *bytes, size_t max_bytes)
{
	size_t size = strnlen(bytes, max_bytes);
	char *text = gputop_alloc(size * strlen(REPLACEMENT_CHARACTER) + 1, 1);
	char *end = text;

	for (size_t at = 0; at < size;) {
		if ((unsigned char)bytes[at] < 0x80) {
			*end++ = bytes[at++];
			continue;
		}

		size_t valid = valid_prefix(bytes + at, size - at);
		end = valid ? mempcpy(end, bytes + at, valid) : stpcpy(end, REPLACEMENT_CHARACTER);
		at += valid ? valid : 1;
	}
	return gputop_realloc(text, (size_t)(end - text) + 1, 1);
}

/* Returns the length of a character that breaks a line or reorders it (Unicode's UAX #9), or 0. */
static size_t
control_length(const unsigned char *text)
{
	if (text[0] < ' ' || text[0] == 0x7f)
		return 1;
	if ((text[0] == 0xc2 && text[1] < 0xa0) || (text[0] == 0xd8 && text[1] == 0x9c))
		return 2; /* U+0080 to U+009F, and U+061C */
	if (text[0] != 0xe2)
		return 0;

	unsigned code = 0x2000 | (text[1] & 0x3fU) << 6 | (text[2] & 0x3fU);
	bool is_control = code == 0x200e || code == 0x200f || (code >= 0x2028 && code <= 0x202e) ||
			  (code >= 0x2066 && code <= 0x2069);
	return is_control ? 3 : 0;
}

char *
gputop_text_printable(const char *text)
{
	char *printable = gputop_text_clean(text, SIZE_MAX);
	char *end = printable;

	for (const char *next = printable; *next;) {
		size_t length = control_length((const unsigned char *)next);

		*end++ = (char)(length ? '?' : *next);
		next += length ? length : 1;
	}
	*end = '\0';
	return printable;
}

char *
gputop_text_shell_word(const char *text)
{
	static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
				    "0123456789_-+=%@,.:/";

	if (*text && !text[strspn(text, plain)])
		return gputop_strdup(text);

	char *word = gputop_alloc(strlen(text) * 4 + 3, 1);
	char *end = stpcpy(word, "'");
	for (; *text; text++)
		end = *text == '\'' ? stpcpy(end, "'\\''") : mempcpy(end, text, 1);
	*end = '\'';
	return word;
}
