/*
 * The sampler's records, and all that reads what they make. Random bytes seldom get the framing
 * right, so each line of the input is also made into a record: a letter each for its type, value
 * and number, then its texts, divided by commas.
 */
#include "capture/device/json.h"
#include "model/device/feed.h"
#include "model/session.h"
#include "tui/device/print.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_TEXT_BYTES 200U

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static int
feed_line(struct gputop_feed *feed, const uint8_t *line, size_t size)
{
	static const double numbers[] = { NAN, 0, 1, 55, -1, 1e308, INFINITY, 1e-308 };
	_Alignas(8) char bytes[sizeof(struct gputop_device_record) + MAX_TEXT_BYTES + 8] = "";
	struct gputop_device_record *record = (void *)bytes;
	size_t length = size - 3 < MAX_TEXT_BYTES ? size - 3 : MAX_TEXT_BYTES;

	record->header = (struct gputop_record){ line[0] % 16,
						 GPUTOP_RECORD_SIZE(sizeof(*record) + length + 1),
						 line[1] % 16U };
	record->reading.value = numbers[line[2] % 8];
	record->reading.maximum = numbers[line[2] / 8 % 8];
	record->reading.aggregate = line[2] / 128U;
	if (record->header.type == GPUTOP_DEVICE_RECORD_ROUND)
		record->time_ns = INT64_C(100000000) * line[2];
	for (size_t i = 0; i < length; i++)
		record->texts[i] = (char)(line[3 + i] == ',' ? 0 : line[3 + i]);
	return gputop_feed_take(feed, record, record->header.size);
}

static void
feed_lines(struct gputop_feed *feed, const uint8_t *data, size_t size)
{
	for (const uint8_t *end; (end = memchr(data, '\n', size)); data = end + 1) {
		size_t length = (size_t)(end - data);

		if (length >= 3 && feed_line(feed, data, length) < 0)
			return;
		size -= length + 1;
	}
}

static void
run(const uint8_t *data, size_t size, bool as_lines)
{
	static FILE *nowhere;
	struct gputop_session *session = gputop_session_new(&gputop_retain_live);
	struct gputop_feed *feed = gputop_feed_new(session->devices);
	struct gputop_devices_summary *summary;

	if (!nowhere && !(nowhere = fopen("/dev/null", "we")))
		abort();
	if (as_lines)
		feed_lines(feed, data, size);
	else
		gputop_feed_take(feed, data, size);
	gputop_session_commit(session);
	summary = gputop_devices_summarize(session->devices, as_lines ? NULL : &GPUTOP_ALL_TIME);
	json_decref(gputop_json_machine(summary));
	gputop_devices_print_readings(summary, nowhere);
	gputop_devices_print_info(summary, nowhere);
	gputop_devices_summary_free(summary);
	gputop_feed_free(feed);
	gputop_session_free(session);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	run(data, size, false);
	run(data, size, true);
	return 0;
}
