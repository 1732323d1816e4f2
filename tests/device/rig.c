#include "tests/device/rig.h"

#include "tests/harness/unit.h"

#include <stdlib.h>

struct rig
rig_new(void)
{
	struct gputop_session *session = gputop_session_new(&gputop_retain_live);

	session->live = true;
	session->start_ns = session->end_ns = 1000000000;
	return (struct rig){ session, gputop_feed_new(session->devices),
			     .report.sysroot = "/nonexistent", .time_ns = session->start_ns };
}

void
rig_free(struct rig *rig)
{
	free(rig->report.bytes);
	gputop_feed_free(rig->feed);
	gputop_session_free(rig->session);
}

static void
end_answer(struct rig *rig)
{
	if (rig->answering)
		gputop_report_end(&rig->report);
	rig->answering = false;
}

void
rig_answer(struct rig *rig, const char *name, uint32_t rank, uint32_t process_rank)
{
	end_answer(rig);
	gputop_report_begin(&rig->report, rank,
			    &(struct gputop_backend){ name, rank, process_rank }, NULL, NULL);
	gputop_report_device(&rig->report, RIG_KEY, GPUTOP_DEVICE_ACTIVE);
	rig->answering = true;
}

void
rig_failure(struct rig *rig, const char *name, uint32_t rank, const char *problem)
{
	end_answer(rig);
	gputop_report_begin(&rig->report, rank, &(struct gputop_backend){ name, rank }, NULL,
			    problem);
	gputop_report_end(&rig->report);
}

void
rig_reading(struct rig *rig, enum gputop_reading_kind kind, const char *label, double value)
{
	gputop_report_reading(&rig->report, &(struct gputop_reading){ kind, label, value });
}

struct gputop_device *
rig_round(struct rig *rig, double seconds, uint32_t late)
{
	static uint64_t seed = 1;
	const struct gputop_devices *devices = rig->session->devices;

	end_answer(rig);
	rig->time_ns += llround(seconds * 1e9);
	gputop_report_round(&rig->report, rig->time_ns, late);
	/* A stream can be cut anywhere. */
	for (size_t at = 0, size; at < rig->report.size; at += size) {
		size = 1 + next_random(&seed) % 200;
		if (size > rig->report.size - at)
			size = rig->report.size - at;
		assert_int_equal(gputop_feed_take(rig->feed, rig->report.bytes + at, size), 0);
	}
	rig->report.size = 0;
	gputop_session_commit(rig->session);
	return devices->count ? devices->items[0] : NULL;
}
