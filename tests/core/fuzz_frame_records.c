/* A probe's records, through the model to a report. */
#include "model/frames/decoder.h"
#include "protocol/ring.h"
#include "tui/report/report.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void
read_and_commit(const struct gputop_record *record, void *state)
{
	struct gputop_frame_decoder *decoder = state;
	/* A copy of its own, so that a read past the record's end is caught. */
	struct gputop_record *copy = memcpy(gputop_alloc(record->size, 1), record, record->size);

	gputop_frame_decoder_read(copy, decoder);
	if (record->value % 4 == 0)
		gputop_session_commit(decoder->assembler.context->session);
	free(copy);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct gputop_retention little = { 1, 8, 1 };
	struct gputop_session *session = gputop_session_new(&little);
	struct gputop_frame_decoder decoder = {
		.assembler = { gputop_session_add_context(session, 1, 1, 0),
			       { GPUTOP_ALL_TIME, INT64_MAX } },
	};
	void *aligned = memcpy(gputop_alloc(size, 1), data, size);
	FILE *out = fopen("/dev/null", "w");

	gputop_records_each(aligned, size, read_and_commit, &decoder);
	gputop_frame_decoder_finish(&decoder);
	gputop_session_commit(session);

	struct gputop_summary *summary = gputop_summarize_run(session);
	gputop_report_print(summary, out);
	gputop_summary_free(summary);
	gputop_session_free(session);
	fclose(out);
	free(aligned);
	return 0;
}
