#include "tui/kit/lines.h"

#define ESCAPE 0x1b
#define TAB_COLUMNS 8
#define MAX_CHARACTER_BYTES 4

/* The parts of an ECMA-48 escape sequence. */
enum state {
	TEXT,
	ESCAPED,
	CONTROL_SEQUENCE,
	CONTROL_STRING
};

static enum state
after(enum state state, unsigned char byte)
{
	if (byte == ESCAPE)
		return ESCAPED;
	if (state == CONTROL_SEQUENCE)
		return byte >= '@' ? TEXT : state;
	if (state == CONTROL_STRING)
		return byte == '\a' ? TEXT : state;
	if (byte == '[')
		return CONTROL_SEQUENCE;
	if (byte == ']' || byte == 'P' || byte == 'X' || byte == '^' || byte == '_')
		return CONTROL_STRING;
	return byte < '0' ? ESCAPED : TEXT;
}

static void
end_line(struct gputop_line_reader *reader, struct gputop_session *session)
{
	gputop_session_add_output(session, reader->line, reader->length);
	reader->length = 0;
	reader->state = TEXT;
}

static void
add(struct gputop_line_reader *reader, struct gputop_session *session, char byte)
{
	bool begins_character = ((unsigned char)byte & 0xc0) != 0x80;

	if (reader->returned)
		reader->length = 0;
	reader->returned = false;
	if (reader->length + (begins_character ? MAX_CHARACTER_BYTES : 1) > sizeof(reader->line))
		end_line(reader, session);
	reader->line[reader->length++] = byte;
}

void
gputop_lines_feed(struct gputop_line_reader *reader, struct gputop_session *session,
		  const char *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		unsigned char byte = (unsigned char)bytes[i];

		if (byte == '\n') {
			end_line(reader, session);
		} else if (byte == ESCAPE || reader->state != TEXT) {
			reader->state = after(reader->state, byte);
		} else if (byte == '\r') {
			reader->returned = true;
		} else if (byte == '\t') {
			do
				add(reader, session, ' ');
			while (reader->length % TAB_COLUMNS != 0);
		} else if (byte == '\b') {
			reader->length -= reader->length > 0;
		} else if (byte >= ' ') {
			add(reader, session, bytes[i]);
		}
	}
}

void
gputop_lines_flush(struct gputop_line_reader *reader, struct gputop_session *session)
{
	if (reader->length > 0)
		end_line(reader, session);
}
