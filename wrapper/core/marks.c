#include "wrapper/core/marks.h"

#include "util/clock.h"

#define MARKS_PER_S 10
#define MARKS_AT_ONCE 100

void
gputop_mark_write(struct gputop_mark_allowance *allowance, struct gputop_output *output,
		  const char *text, size_t length)
{
	const int64_t each_ns = GPUTOP_NS_PER_S / MARKS_PER_S;
	int64_t now_ns = gputop_now_ns();
	union gputop_record_buffer record;

	if (allowance->spent_until_ns < now_ns)
		allowance->spent_until_ns = now_ns;
	if (allowance->spent_until_ns - now_ns >= MARKS_AT_ONCE * each_ns) {
		if (!allowance->has_explained)
			gputop_output_notice(
				output, GPUTOP_TOPIC_RUN,
				"The program inserts over %d markers a second. After the "
				"first %d, only that many become marks.",
				MARKS_PER_S, MARKS_AT_ONCE);
		allowance->has_explained = true;
		return;
	}
	allowance->spent_until_ns += each_ns;
	record.mark =
		(struct gputop_mark_record){ { GPUTOP_RECORD_MARK, sizeof(record.mark) }, now_ns };
	gputop_record_append(&record, text,
			     length < GPUTOP_MAX_NAME_BYTES ? length : GPUTOP_MAX_NAME_BYTES - 1);
	gputop_output_write(output, gputop_record_finish(&record));
}
