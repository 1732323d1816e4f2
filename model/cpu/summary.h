/* What a report says about the CPUs. It points into the model, and is good until a commit. */
#pragma once

#include "model/cpu/driver_time.h"

struct gputop_cpu_task_summary {
	const char *domain;
	const char *name;
	int64_t count;
	int64_t total_ns; /* elapsed, over all threads, with the tasks inside it */
	int64_t longest_ns;
	int64_t cpu_ns; /* sampled while it was a thread's innermost task */
};

/* The three times add up to the life of the thread, or of all threads, within the range. */
struct gputop_cpu_times {
	int64_t running_ns;
	int64_t preempted_ns;
	int64_t wait_ns;
	int64_t waits;       /* voluntary context switches */
	int64_t preemptions; /* the other context switches */
};

struct gputop_cpu_thread_summary {
	uint32_t thread;
	struct gputop_cpu_times times;
};

/* Something that looks wrong. */
struct gputop_cpu_finding {
	const char *key; /* "serial", "oversubscribed", ... */
	char evidence[200];
	const char *advice;
};

struct gputop_cpu_summary {
	const struct gputop_cpu *cpu;
	struct gputop_range range; /* what it covers, cut to the run */
	int64_t elapsed_ns;
	struct gputop_cpu_times times; /* running_ns is the CPU time */
	double mean_busy_cpus;

	/* Unknown where the hardware does not count them: a GPUTOP_TOPIC_CPU notice says why. */
	int64_t instructions;
	int64_t cycles;
	double cpi;
	double frequency_mhz;
	double system_busy_pct;

	/* Entry N is the time in which the program kept N CPUs busy. */
	int64_t *concurrency_ns;
	size_t concurrency_count;

	struct gputop_cpu_profile profile;
	struct gputop_cpu_hotspot *hotspots; /* most self time first */
	size_t hotspot_count;
	struct gputop_cpu_driver_time *driver_times; /* none for a program that does not draw */
	size_t driver_time_count;

	/* The same, limited to the slow frames: the hitches, and the process that had them. */
	int64_t slow_frames;
	struct gputop_cpu_profile slow_profile;
	struct gputop_cpu_hotspot *slow_hotspots;
	size_t slow_hotspot_count;

	struct gputop_cpu_thread_summary *threads; /* those alive in the range, busiest first */
	size_t thread_count;
	struct gputop_cpu_task_summary *tasks; /* most time first */
	size_t task_count;
	struct gputop_cpu_task_summary *frames; /* ITT frames, for each domain */
	size_t frame_count;
	struct gputop_cpu_finding *findings;
	size_t finding_count;
};

/*
 * Summarizes what is in memory within `range`, or the run's totals for NULL. Returns NULL if the
 * session has no CPU data.
 */
struct gputop_cpu_summary *gputop_cpu_summarize(const struct gputop_cpu *cpu,
						const struct gputop_range *range);

/* Takes NULL too. */
void gputop_cpu_summary_free(struct gputop_cpu_summary *summary);
