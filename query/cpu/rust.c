/* The grammar is that of "v0 Symbol Format" in the rustc book. */
#include "query/cpu/rust.h"

#include "util/clock.h"
#include "util/memory.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_TEXT_BYTES 4096
/* References to earlier parts can loop, or make a short symbol very long. */
#define MAX_DEPTH 128
#define MAX_STEPS 16384
#define HASH_DIGITS 16

struct parser {
	const char *begin, *at;
	bool failed, is_quiet;
	unsigned depth, steps;
	char text[MAX_TEXT_BYTES];
	size_t length;
};

struct word {
	const char *text;
	int length;
};

GPUTOP_PRINTF(2, 3)
static void
print(struct parser *parser, const char *format, ...)
{
	va_list arguments;

	if (parser->is_quiet)
		return;
	va_start(arguments, format);
	vsnprintf(parser->text + parser->length, sizeof(parser->text) - parser->length, format,
		  arguments);
	va_end(arguments);
	parser->length += strlen(parser->text + parser->length);
}

static bool
take(struct parser *parser, char letter)
{
	if (*parser->at != letter)
		return false;
	parser->at++;
	return true;
}

static char
next(struct parser *parser)
{
	parser->failed |= !*parser->at;
	if (parser->failed)
		return '\0';
	return *parser->at++;
}

/* For a list that ends with E: is there another item? Prints the separator before it. */
static bool
has_item(struct parser *parser, size_t index, const char *separator)
{
	if (parser->failed || take(parser, 'E'))
		return false;
	print(parser, "%s", index ? separator : "");
	return true;
}

static uint64_t
base_62(struct parser *parser)
{
	static const char digits[] =
		"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
	uint64_t value = 0;

	if (take(parser, '_'))
		return 0;
	while (!parser->failed && !take(parser, '_')) {
		const char *digit = strchrnul(digits, next(parser));

		parser->failed |= !*digit;
		value = value * 62 + (uint64_t)(digit - digits);
	}
	return value + 1;
}

static uint64_t
tagged_number(struct parser *parser, char tag)
{
	return take(parser, tag) ? base_62(parser) + 1 : 0;
}

/* A length, and that many bytes. A name that is not ASCII stays in Punycode. */
static struct word
word(struct parser *parser, bool is_v0)
{
	size_t length = 0;

	if (is_v0)
		take(parser, 'u');
	parser->failed |= !isdigit((unsigned char)*parser->at);
	if (!take(parser, '0')) {
		while (isdigit((unsigned char)*parser->at) && length < MAX_TEXT_BYTES)
			length = length * 10 + (size_t)(*parser->at++ - '0');
	}
	if (is_v0)
		take(parser, '_');
	parser->failed |= strnlen(parser->at, length) < length;
	if (parser->failed)
		return (struct word){ "", 0 };
	parser->at += length;
	return (struct word){ parser->at - length, (int)length };
}

enum production {
	VALUE_PATH,
	TYPE_PATH,
	TYPE,
	CONSTANT
};

static void parse(struct parser *parser, enum production production);

static void
parse_quietly(struct parser *parser, enum production production)
{
	bool was_quiet = parser->is_quiet;

	parser->is_quiet = true;
	parse(parser, production);
	parser->is_quiet = was_quiet;
}

static void
nested_path(struct parser *parser, enum production production)
{
	char space = next(parser);

	parse(parser, production);

	uint64_t number = tagged_number(parser, 's');
	struct word name = word(parser, true);
	if (isupper((unsigned char)space))
		print(parser, "::{%s%s%.*s#%" PRIu64 "}",
		      space == 'C'   ? "closure"
		      : space == 'S' ? "shim"
				     : (char[]){ space, 0 },
		      name.length ? ":" : "", name.length, name.text, number);
	else if (name.length)
		print(parser, "::%.*s", name.length, name.text);
}

static void
path(struct parser *parser, enum production production)
{
	char tag = next(parser);

	if (tag == 'C') {
		tagged_number(parser, 's');

		struct word crate = word(parser, true);
		print(parser, "%.*s", crate.length, crate.text);
	} else if (tag == 'N') {
		nested_path(parser, production);
	} else if (tag == 'M' || tag == 'X' || tag == 'Y') {
		if (tag != 'Y') {
			tagged_number(parser, 's');
			parse_quietly(parser, TYPE_PATH);
		}
		print(parser, "<");
		parse(parser, TYPE);
		if (tag != 'M') {
			print(parser, " as ");
			parse(parser, TYPE_PATH);
		}
		print(parser, ">");
	} else if (tag == 'I') {
		parse(parser, production);
		print(parser, "%s<", production == VALUE_PATH ? "::" : "");
		for (size_t i = 0; has_item(parser, i, ", "); i++) {
			if (tagged_number(parser, 'L'))
				print(parser, "'_");
			else
				parse(parser, take(parser, 'K') ? CONSTANT : TYPE);
		}
		print(parser, ">");
	} else {
		parser->failed = true;
	}
}

static void
function_type(struct parser *parser)
{
	tagged_number(parser, 'G');
	if (take(parser, 'U'))
		print(parser, "unsafe ");
	if (take(parser, 'K')) {
		struct word abi = take(parser, 'C') ? (struct word){ "C", 1 } : word(parser, true);

		print(parser, "extern \"%.*s\" ", abi.length, abi.text);
	}
	print(parser, "fn(");
	for (size_t i = 0; has_item(parser, i, ", "); i++)
		parse(parser, TYPE);
	print(parser, ")");
	if (!take(parser, 'u')) {
		print(parser, " -> ");
		parse(parser, TYPE);
	}
}

static void
trait_object(struct parser *parser)
{
	tagged_number(parser, 'G');
	print(parser, "dyn ");
	for (size_t i = 0; has_item(parser, i, " + "); i++) {
		parse(parser, TYPE_PATH);
		while (!parser->failed && take(parser, 'p')) {
			struct word name = word(parser, true);
			bool has_arguments =
				!parser->is_quiet && parser->text[parser->length - 1] == '>';

			/* An associated type joins the trait's arguments. */
			parser->length -= has_arguments;
			print(parser, "%s%.*s = ", has_arguments ? ", " : "<", name.length,
			      name.text);
			parse(parser, TYPE);
			print(parser, ">");
		}
	}
	tagged_number(parser, 'L');
}

static void
type(struct parser *parser)
{
	static const char *const basic[26] = {
		"i8",    "bool", "char", "f64", "str",  "f32",  NULL,  "u8", "isize",
		"usize", NULL,   "i32",  "u32", "i128", "u128", "_",   NULL, NULL,
		"i16",   "u16",  "()",   "...", NULL,   "i64",  "u64", "!",
	};
	char tag = next(parser);
	size_t count = 0;

	if (tag >= 'a' && tag <= 'z' && basic[tag - 'a']) {
		print(parser, "%s", basic[tag - 'a']);
	} else if (tag == 'A' || tag == 'S') {
		print(parser, "[");
		parse(parser, TYPE);
		if (tag == 'A') {
			print(parser, "; ");
			parse(parser, CONSTANT);
		}
		print(parser, "]");
	} else if (tag == 'T') {
		print(parser, "(");
		for (; has_item(parser, count, ", "); count++)
			parse(parser, TYPE);
		print(parser, "%s)", count == 1 ? "," : "");
	} else if (tag == 'R' || tag == 'Q') {
		tagged_number(parser, 'L');
		print(parser, "&%s", tag == 'Q' ? "mut " : "");
		parse(parser, TYPE);
	} else if (tag == 'P' || tag == 'O') {
		print(parser, "*%s ", tag == 'O' ? "mut" : "const");
		parse(parser, TYPE);
	} else if (tag == 'F') {
		function_type(parser);
	} else if (tag == 'D') {
		trait_object(parser);
	} else if (tag) {
		parser->at--;
		path(parser, TYPE_PATH);
	}
}

static void
constant(struct parser *parser)
{
	char tag = next(parser);

	if (tag == 'p') {
		print(parser, "_");
		return;
	}

	bool is_negative = take(parser, 'n');
	size_t digits = strspn(parser->at, "0123456789abcdef");
	if (tag == 'b')
		print(parser, "%s", *parser->at == '1' ? "true" : "false");
	else if (digits > 16)
		print(parser, "%s0x%.*s", is_negative ? "-" : "", (int)digits, parser->at);
	else
		print(parser, "%s%llu", is_negative ? "-" : "", strtoull(parser->at, NULL, 16));
	parser->at += digits;
	parser->failed |= !islower((unsigned char)tag) || !take(parser, '_');
}

static void
follow_reference(struct parser *parser, enum production production)
{
	uint64_t limit = (uint64_t)(parser->at - parser->begin) - 1, offset = base_62(parser);
	const char *after = parser->at;

	parser->failed |= offset >= limit;
	if (parser->failed || parser->is_quiet)
		return;
	parser->at = parser->begin + offset;
	parse(parser, production);
	parser->at = after;
}

static void
parse(struct parser *parser, enum production production)
{
	parser->failed |= parser->depth == MAX_DEPTH || ++parser->steps > MAX_STEPS;
	if (parser->failed)
		return;
	parser->depth++;
	if (take(parser, 'B'))
		follow_reference(parser, production);
	else if (production == TYPE)
		type(parser);
	else if (production == CONSTANT)
		constant(parser);
	else
		path(parser, production);
	parser->depth--;
}

/* Prints the escape at `text`, such as $LT$ or $u20$, and returns its length; 0 if it is none. */
static int
print_escape(struct parser *parser, const char *text)
{
	static const char *const escapes[][2] = {
		{ "..", "::" },  { "$SP$", "@" }, { "$BP$", "*" }, { "$RF$", "&" }, { "$LT$", "<" },
		{ "$GT$", ">" }, { "$LP$", "(" }, { "$RP$", ")" }, { "$C$", "," },
	};
	char *end;

	for (size_t i = 0; i < GPUTOP_COUNT(escapes); i++) {
		if (!strncmp(text, escapes[i][0], strlen(escapes[i][0]))) {
			print(parser, "%s", escapes[i][1]);
			return (int)strlen(escapes[i][0]);
		}
	}
	if (strncmp(text, "$u", 2) != 0)
		return 0;

	long code = strtol(text + 2, &end, 16);
	if (*end != '$' || code < ' ' || code > '~')
		return 0;
	print(parser, "%c", (int)code);
	return (int)(end + 1 - text);
}

/* The older scheme is a C++ nested name whose last part is "h" and a hash. */
static void
legacy_path(struct parser *parser)
{
	for (size_t i = 0; !parser->failed; i++) {
		struct word part = word(parser, false);

		if (*parser->at == 'E') {
			parser->failed |= !i || part.length != 1 + HASH_DIGITS ||
					  *part.text != 'h' ||
					  strspn(part.text + 1, "0123456789abcdef") < HASH_DIGITS;
			return;
		}
		print(parser, "%s", i ? "::" : "");
		for (int at = !strncmp(part.text, "_$", 2); at < part.length;) {
			int escaped = print_escape(parser, part.text + at);

			if (!escaped)
				print(parser, "%c", part.text[at]);
			at += escaped ? escaped : 1;
		}
	}
}

char *
gputop_demangle_rust(const char *symbol)
{
	struct parser parser = { 0 };

	if (!strncmp(symbol, "_R", 2)) {
		parser.begin = parser.at = symbol + 2;
		parse(&parser, VALUE_PATH);
	} else if (!strncmp(symbol, "_ZN", 3)) {
		parser.at = symbol + 3;
		legacy_path(&parser);
	}
	return parser.failed || !parser.length ? NULL : gputop_strdup(parser.text);
}
