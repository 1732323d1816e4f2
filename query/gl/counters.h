/* Per-frame counters: the sets that a context has, and a sample of the chosen one in each frame. */
#pragma once

#include "query/gl/backend.h"

#define GPUTOP_NO_SAMPLE (-1)

struct gputop_counter_set_entry {
	const struct gputop_counter_backend *backend;
	uint64_t id;
	char *name;
	bool is_described;
};

struct gputop_counter_sample {
	int32_t slot; /* of its latest piece, or GPUTOP_NO_SAMPLE */
	uint32_t generation;
	bool is_spoiled; /* it covers more or less than its frame */
};

struct gputop_counters {
	int32_t wanted;                      /* a set, or GPUTOP_NO_COUNTER_SET */
	int32_t sampling;                    /* the slot that has begun, or GPUTOP_NO_SAMPLE */
	bool is_paused;                      /* a piece is to begin at the next work */
	struct gputop_counter_sample sample; /* the pieces of this frame that have ended */
	const struct gputop_counter_backend *backend; /* of the set that is open, or NULL */
	struct gputop_counter_run run;
	uint32_t outstanding;
	uint32_t generation; /* samples from before the set was last closed are gone */
	bool busy[GPUTOP_MAX_SAMPLES];
	int32_t earlier_piece[GPUTOP_MAX_SAMPLES];
	int64_t retry_ns; /* after a failure */
	bool program_uses_vendor;
	/* A GPU has one hardware unit, which Mesa holds from a set's first sample to its closing.
	 */
	bool holds_unit;
	bool has_failed; /* a threaded driver tells of a busy unit only with the results */
	bool has_given_way;
	bool is_in_first_frame; /* with a set that the settings name */
	int64_t frame_begin_ns;
	uint32_t listed_targets; /* in a display list, so the program can use them unseen */

	struct gputop_counter_set_entry *sets;
	uint32_t set_count;
	bool is_listed_whole;
	int32_t auto_set;
	int auto_preference;
};

/* `counters` starts zeroed. Lists the sets in the catalog. */
void gputop_counters_start(struct gputop_counters *counters, struct gputop_query_pool *pool,
			   struct gputop_output *output);
/* Makes no GL call: the objects go with their context. */
void gputop_counters_free(struct gputop_counters *counters);

/* Adds the sets that are listed on demand, the first time. */
void gputop_counters_list_all(struct gputop_counters *counters);

/* Before the first frame: returns the set that `--counters name` means. If there is none, a notice
 * says why. */
int32_t gputop_counters_find(struct gputop_counters *counters, const char *name);

/* The set changes at the first frame that begins with no sample of the old one in flight. */
void gputop_counters_want(struct gputop_counters *counters, int32_t set);

static inline bool
gputop_counters_are_idle(const struct gputop_counters *counters)
{
	return counters->wanted == GPUTOP_NO_COUNTER_SET && !counters->backend;
}

void gputop_counters_begin_frame(struct gputop_counters *counters, int64_t now_ns);
struct gputop_counter_sample gputop_counters_end_frame(struct gputop_counters *counters);
/* Call before the context stops being current; and before work, if `is_paused`. */
void gputop_counters_pause(struct gputop_counters *counters);
void gputop_counters_resume(struct gputop_counters *counters);

/*
 * Publishes a sample as `frame`'s, or drops it if that is 0. Returns false if it has to wait.
 * GL_QUERY_BUFFER must be unbound.
 */
bool gputop_counters_collect(struct gputop_counters *counters, struct gputop_counter_sample sample,
			     uint64_t frame, int64_t age_ns);

/* The program comes first. It is about to use an object's name, a target, or a vendor's API. */
void gputop_counters_give_object(struct gputop_counters *counters, uint16_t object);
void gputop_counters_give_target(struct gputop_counters *counters, GLenum target, bool begins);
void gputop_counters_give_up_vendor(struct gputop_counters *counters);
/* Ends and drops our queries on some targets: bits from gputop_pipeline_target_bit(). */
void gputop_counters_interrupt(struct gputop_counters *counters, uint32_t targets);
/* Corrects the program's reading of GL_CURRENT_QUERY. */
void gputop_counters_hide(struct gputop_counters *counters, GLenum target, GLint *name);
