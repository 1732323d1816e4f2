/* Makes one sample of a device from the answers of all sources. */
#pragma once

#include "model/device/devices.h"

/* One record of an answer. */
struct gputop_offer {
	struct gputop_device *device;
	const struct gputop_device_record *record;
	const char *texts[GPUTOP_DEVICE_RECORD_TEXTS];
};

struct gputop_answer {
	const struct gputop_device_record *source; /* its first record */
	const char *name;
	const char *problem; /* why the source does not work, or "" */
	const char *key;     /* the device that it is confined to, or "" */
	struct gputop_offer *offers;
	size_t offer_count;
};

/* Would the source read this device, if it worked? */
bool gputop_answer_concerns(const struct gputop_answer *answer, const struct gputop_device *device);

/* Adds the sample. `answers` is reordered. `some_late` says that more sources have yet to answer.
 */
void gputop_merge_answers(struct gputop_device *device, const struct gputop_answer **answers,
			  size_t count, struct gputop_range time, bool some_late);
