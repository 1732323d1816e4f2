/* Feeds a session as the sampler would, with the sampler's own writer. */
#pragma once

#include "model/device/feed.h"
#include "model/session.h"
#include "query/device/report.h"

#define RIG_KEY "0000:03:00.0"

struct rig {
	struct gputop_session *session;
	struct gputop_feed *feed;
	struct gputop_report report;
	bool answering;
	int64_t time_ns;
};

struct rig rig_new(void);
void rig_free(struct rig *rig);

/* Begins the answer of the source with this rank, about the device RIG_KEY. */
void rig_answer(struct rig *rig, const char *name, uint32_t rank, uint32_t process_rank);
void rig_failure(struct rig *rig, const char *name, uint32_t rank, const char *problem);
void rig_reading(struct rig *rig, enum gputop_reading_kind kind, const char *label, double value);

/* Ends a round that many seconds after the last, commits, and returns the first device. */
struct gputop_device *rig_round(struct rig *rig, double seconds, uint32_t late);
