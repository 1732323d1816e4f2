/*
 * A channel of GPU objects, and all that reads what it makes. Random bytes seldom get the framing
 * right, so each piece of the input is a byte for its type and one for its words, then the words.
 * Type 0 is written onto the board, which is then counted.
 */
#include "capture/memory/json.h"
#include "model/memory/decoder.h"
#include "tui/memory/memory.h"
#include "util/clock.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static struct gputop_object_board board;

static uint32_t
unwind(__attribute__((unused)) const struct gputop_memory_decoder *decoder,
       const struct gputop_object_stack_record *record, size_t stack_bytes)
{
	return stack_bytes >= 8 ? (uint32_t)record->stack[stack_bytes / 8 - 1] : GPUTOP_NONE;
}

static void
feed(struct gputop_memory_decoder *decoder, const uint8_t *data, size_t size)
{
	for (int64_t now_ns = 1; size >= 2; now_ns += GPUTOP_NS_PER_S) {
		size_t bytes = 8 * (size_t)data[1] + 8;
		size_t given = size - 2 < bytes ? size - 2 : bytes;
		struct gputop_record *record = calloc(1, bytes);

		if (!record)
			abort();
		memcpy(record, data + 2, given);
		if (data[0] % 8 == 0) {
			memcpy(&board, record, bytes);
			gputop_memory_decoder_count(decoder, &board, NULL, now_ns,
						    data[0] & 8 ? now_ns : GPUTOP_UNKNOWN);
		} else if (data[0] % 8 == 7) {
			gputop_memory_decoder_lost(decoder);
			gputop_session_commit(decoder->memory->session);
		} else {
			record->type = data[0] % 8;
			record->size = (uint16_t)bytes;
			gputop_memory_decoder_read(record, decoder);
		}
		free(record);
		data += 2 + given;
		size -= 2 + given;
	}
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static FILE *nowhere;
	struct gputop_session *session = gputop_session_new(&gputop_retain_live);
	struct gputop_memory_decoder decoder = { session->memory,
						 gputop_memory_add_process(session->memory, 1),
						 unwind };

	if (!nowhere && !(nowhere = fopen("/dev/null", "we")))
		abort();
	memset(&board, 0, 8 * (UINT8_MAX + 1));
	feed(&decoder, data, size);
	gputop_memory_decoder_finish(&decoder);
	gputop_session_commit(session);

	struct gputop_summary *summary = gputop_summarize_run(session);
	json_decref(gputop_json_memory(summary->memory));
	gputop_memory_report.print(summary, nowhere);
	gputop_summary_free(summary);
	gputop_session_free(session);
	return 0;
}
