#include "tui/kit/characters.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

/* Returns the locale to go back to. */
static locale_t
enter_utf8(void)
{
	static locale_t utf8;

	if (!utf8)
		utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
	return uselocale(utf8);
}

static struct gputop_character
decode(const char *text)
{
	mbstate_t state = { 0 };
	wchar_t code;
	size_t bytes = mbrtowc(&code, text, strnlen(text, MB_CUR_MAX), &state);
	int columns;

	if (bytes > MB_CUR_MAX)
		return (struct gputop_character){ '?', 1, 1 };
	columns = wcwidth(code);
	/* Other characters of no width can reorder or hide their neighbours. */
	if (columns < 0 || (columns == 0 && !iswctype(code, wctype("combining"))))
		return (struct gputop_character){ '?', 1, bytes };
	return (struct gputop_character){ code, columns, bytes };
}

struct gputop_character
gputop_character_at(const char *text)
{
	unsigned char first = (unsigned char)*text;
	struct gputop_character character;
	locale_t previous;

	if (first < 0x80)
		return (struct gputop_character){ first < ' ' || first == 0x7f ? '?' : first, 1,
						  1 };
	previous = enter_utf8();
	character = decode(text);
	uselocale(previous);
	return character;
}

void
gputop_character_print(uint32_t code, FILE *out)
{
	locale_t previous = enter_utf8();

	fprintf(out, "%lc", (wint_t)code);
	uselocale(previous);
}
