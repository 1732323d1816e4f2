/*
 * The machine's GPUs. Sources are merged before they get here (feed.h): a device has one reading
 * of each name, and a series of samples. Devices and readings are only ever added, so pointers to
 * devices and indexes of readings stay good.
 */
#pragma once

#include "model/counter.h"
#include "model/properties.h"
#include "model/range.h"
#include "protocol/device_records.h"
#include "util/index.h"
#include "util/series.h"

#include <stdbool.h>

struct gputop_context;
struct gputop_session;

/* "active", "asleep", "lost"; and "busy", "frequency", "temperature", "power", ... */
extern const char *const gputop_device_state_names[GPUTOP_DEVICE_STATE_COUNT];
extern const char *const gputop_reading_kind_names[GPUTOP_READING_KIND_COUNT];

/* Time-weighted sums, from which a summary takes its means. */
struct gputop_device_total {
	double sum, seconds, min, max;
};

struct gputop_use_total {
	double seconds; /* for which the process was there */
	struct gputop_device_total busy, memory, shared, cpu, host;
};

struct gputop_device_reading {
	enum gputop_reading_kind kind;
	char *label; /* "" for the main reading of its kind */
	/* Its name is unique in the device: "power", "busy.render", or a counter's own "GpuBusy".
	 */
	struct gputop_counter counter;
	char *problem; /* the reason and remedy while it has no value; else "" */
	bool current;  /* a source still offers it; false for the counters of an earlier set */
	struct gputop_device_total total;
};

struct gputop_device_process {
	int32_t pid;
	char *command; /* the whole command line */
	char *user;
	char *engines;      /* "render,copy": the classes that it has used */
	bool shares_client; /* it holds a descriptor that another process holds too */
	int64_t seen_ns;    /* the end of the last sample that had it */
	struct gputop_use_total total;
};

struct gputop_device_value {
	uint32_t reading;
	double value;
};

/* Unknown numbers are NAN. */
struct gputop_device_use {
	int32_t pid;
	double busy_pct;
	double memory_bytes;
	double shared_bytes;
	double cpu_pct;    /* of one core */
	double host_bytes; /* resident */
};

/* Rates cover the time from `begin_ns` to `end_ns`. A sample is in a range if they overlap. */
struct gputop_device_sample {
	int64_t begin_ns;
	int64_t end_ns;
	enum gputop_device_state state;
	uint32_t value_count;
	uint32_t use_count;
	struct gputop_device_value *values; /* the known ones, in order of reading */
	struct gputop_device_use *uses;
};

struct gputop_device {
	char *key;       /* its PCI address, if it has one */
	uint32_t number; /* from 1, as --list shows it */
	bool changed;    /* something other than samples did, since the last commit */
	enum gputop_device_state state;
	struct gputop_properties info; /* GPUTOP_DEVICE_* keys, and others */

	/* The first GPUTOP_MAIN_READINGS are the main ones: readings[GPUTOP_READING_POWER]. */
	struct gputop_device_reading *readings;
	uint32_t reading_count;
	struct gputop_device_process *processes; /* by pid; ended ones too, up to a limit */
	size_t process_count;
	struct gputop_series samples; /* of struct gputop_device_sample */

	struct gputop_properties sets; /* system-wide counter sets: name and description */
	char *set;                     /* the one selected, or "" */
	char *set_problem;             /* why that does not run, or "" */
	char *wanted_set;              /* see gputop_device_want_set() */

	struct gputop_index reading_index;
};

struct gputop_devices {
	struct gputop_session *session;
	struct gputop_device **items;
	size_t count;
	bool changed; /* `sources` did, since the last commit */
	/* Each back end's name, with "" if it works, or else the reason and the remedy. */
	struct gputop_properties sources;
	int64_t rounds; /* of live sampling so far: at 0, an empty list means "still looking" */
};

struct gputop_devices *gputop_devices_new(struct gputop_session *session);
void gputop_devices_commit(struct gputop_devices *devices);
void gputop_devices_free(struct gputop_devices *devices);

/* Reading. */

/* Its marketing name, or the best that is known. */
const char *gputop_device_name(const struct gputop_device *device);

/* Returns NULL before the first sample. */
const struct gputop_device_sample *gputop_device_latest(const struct gputop_device *device);

/* Returns the index of the first sample in memory that ended at or after `time_ns`. */
size_t gputop_device_search(const struct gputop_device *device, int64_t time_ns);

/* Returns NAN if the sample lacks the reading, or is NULL. */
double gputop_device_sample_value(const struct gputop_device_sample *sample, uint32_t reading);

/* Returns the index of the reading with this counter name, or GPUTOP_NONE. */
uint32_t gputop_device_find_reading(const struct gputop_device *device, const char *name);

/* Returns NULL if it is not known. */
struct gputop_device_process *gputop_device_find_process(const struct gputop_device *device,
							 int32_t pid);

/* The GPU that a context renders on, or NULL: software, or no way to tell. */
struct gputop_device *gputop_devices_match(const struct gputop_devices *devices,
					   const struct gputop_context *context);

/* A view's control: collect one of `sets`, or none for "". `set` follows with the next sample. */
void gputop_device_want_set(struct gputop_device *device, const char *name);

/* Writing, for the feed and for a capture's reader. Texts are copied as valid UTF-8. */

/* Finds or adds. These three return NULL or GPUTOP_NONE past the limits in device_records.h. */
struct gputop_device *gputop_devices_add(struct gputop_devices *devices, const char *key);
uint32_t gputop_device_add_reading(struct gputop_device *device, enum gputop_reading_kind kind,
				   const char *label);
struct gputop_device_process *gputop_device_add_process(struct gputop_device *device, int32_t pid);

/* Replaces one of the device's texts, such as a reading's problem, and notes the change. */
void gputop_device_set_text(struct gputop_device *device, char **text, const char *value);

/* Copies the sample, without the values that are unknown. Ignores one that is out of order. */
void gputop_device_add_sample(struct gputop_device *device,
			      const struct gputop_device_sample *sample);

/* Forgets every other device. Only before anything has seen them. */
void gputop_devices_keep_only(struct gputop_devices *devices, struct gputop_device *device);

/* Summaries. They point into the devices, and are good until the next commit. */

/* All NAN if it never had a value. For an amount (GPUTOP_AGGREGATE_SUM) they are per second. */
struct gputop_reading_summary {
	double mean, min, max;
};

struct gputop_process_summary {
	const struct gputop_device_process *process;
	double busy_pct; /* means, over the time that it was there */
	double memory_bytes;
	double shared_bytes;
	double cpu_pct;
	double host_bytes;
};

/* For qsort(): the busiest first, then the largest. */
int gputop_process_summary_compare(const void *a, const void *b);

struct gputop_device_summary {
	const struct gputop_device *device;
	enum gputop_device_state state;
	struct gputop_reading_summary *readings; /* one for each of the device's */
	uint32_t reading_count;
	struct gputop_process_summary *processes; /* busiest first */
	size_t process_count;
};

struct gputop_devices_summary {
	const struct gputop_devices *devices;
	struct gputop_device_summary *items;
	size_t count;
};

/* Over what is in memory within `range`; for NULL, the run's totals. Never returns NULL. */
struct gputop_devices_summary *gputop_devices_summarize(const struct gputop_devices *devices,
							const struct gputop_range *range);

/* Of each device's last sample alone, where an amount is that sample's own. */
struct gputop_devices_summary *
gputop_devices_summarize_latest(const struct gputop_devices *devices);

void gputop_devices_summary_free(struct gputop_devices_summary *summary);
