/*
 * A back end is one constant table, and one line in backends.c.
 *
 * Each runs in a process of its own, so it may block, crash, set variables and keep static state.
 * Its standard streams lead nowhere: whatever the user should know goes into a report.
 */
#pragma once

#include "protocol/device_records.h"
#include "util/log.h"

#include <stdbool.h>
#include <stddef.h>

#define GPUTOP_VENDOR_AMD 0x1002
#define GPUTOP_VENDOR_INTEL 0x8086
#define GPUTOP_VENDOR_NVIDIA 0x10de

/* A GPU as the kernel lists it. Finding this out wakes nothing. */
struct gputop_gpu {
	char key[GPUTOP_DEVICE_KEY_BYTES]; /* its PCI address, or else its name on its bus */
	char driver[32];
	uint16_t vendor_id; /* both 0 off the PCI bus */
	uint16_t device_id;
	int card;         /* N of /dev/dri/cardN, or -1 */
	int render;       /* N of /dev/dri/renderDN, or -1 */
	int accel;        /* N of /dev/accel/accelN, which makes it an NPU; or -1 */
	unsigned quirks;  /* see quirks.h */
	bool is_apu;      /* AMD's, on one chip with the CPU */
	bool leave_alone; /* it sleeps, or is about to: make no call that reaches it */
	char sysfs[320];  /* its folder, with the sysroot */
};

struct gputop_machine {
	const char *sysroot; /* "" for this machine's own */
	const struct gputop_gpu *gpus;
	size_t gpu_count;
};

/* Returns NULL if the kernel does not list it. */
const struct gputop_gpu *gputop_machine_find(const struct gputop_machine *machine, const char *key);

/* May the GPU with this key be touched now? True also for one that the kernel does not list. */
bool gputop_machine_may_touch(const struct gputop_machine *machine, const char *key);

/* Why something is missing, then what to do about it: "X is not readable. Run as root." */
struct gputop_problem {
	char text[512];
};

/* Sets the text, and returns `code`. */
int gputop_problem_set(struct gputop_problem *problem, int code, const char *format, ...)
	GPUTOP_PRINTF(3, 4);

/* How to give the sampler more rights, as the last sentence of a problem. */
#define GPUTOP_PRIVILEGE_REMEDY "Run gputop with sudo, or join the gputop group."

/* i915_query.c, and xe in older kernels, tell everybody else that all memory is free. */
#define GPUTOP_HIDDEN_MEMORY                                                                       \
	"The driver tells the memory in use only to a process with "                               \
	"CAP_PERFMON. " GPUTOP_PRIVILEGE_REMEDY

/* Texts may be NULL. Sources merge by kind and label, so use the kernel's labels where they fit. */
struct gputop_reading {
	enum gputop_reading_kind kind;
	const char *label;
	double value;        /* NAN: missing */
	const char *problem; /* why it is missing, and the remedy; NULL for a rate's first sample */
	double maximum;      /* top clock, power limit, critical temperature; 0: none */
	const char *unit;    /* NULL: the kind's own */
	const char *description;
	bool is_amount; /* a count since the last sample, not a level or a rate */
};

/* False for what a failing sensor gives, such as 511 C or all ones. Such a value is dropped. */
bool gputop_reading_is_possible(const struct gputop_reading *reading);

/* One process's use of one device. Unknown numbers are NAN. Its host side is looked up for you. */
struct gputop_process_use {
	int32_t pid;
	double busy_pct;
	double memory_bytes;
	double shared_bytes;
	const char *engines; /* the classes that it uses, as "render,copy"; optional */
	bool shares_client;  /* another process holds one of its descriptors too */
};

/* Collects one answer. Texts are copied, and none of these calls can fail. */
struct gputop_report;

/*
 * Names the device that the following calls are about. `key` is its PCI address in lower case, as
 * "0000:03:00.0"; without one, any text that is unique to it.
 */
void gputop_report_device(struct gputop_report *report, const char *key,
			  enum gputop_device_state state);

/* A static fact: a GPUTOP_DEVICE_* key or any other in snake_case. Once is enough. */
void gputop_report_info(struct gputop_report *report, const char *key, const char *format, ...)
	GPUTOP_PRINTF(3, 4);

/* With engines and no main busy reading, the busiest engine stands in for that. */
void gputop_report_reading(struct gputop_report *report, const struct gputop_reading *reading);

void gputop_report_process(struct gputop_report *report, const struct gputop_process_use *use);

/* A system-wide counter set that select() accepts. Once is enough; list the default first. */
void gputop_report_set(struct gputop_report *report, const char *name, const char *description);

/*
 * Says in every sample which set is selected and, unless `problem` is NULL, why it does not run
 * (no permission; another set holds the unit). Report its counters either way, with NAN if need
 * be: that is how they are listed.
 */
void gputop_report_set_state(struct gputop_report *report, const char *name, const char *problem);

/* Something to tell the user once, such as lost reports. Repeats of a text are dropped. */
void gputop_report_notice(struct gputop_report *report, const char *format, ...)
	GPUTOP_PRINTF(2, 3);

struct gputop_backend {
	const char *name; /* as users see it: "Level Zero" */
	/* Where two back ends answer, the higher wins. For both, fdinfo is 20 and sysfs 30. */
	uint32_t rank;
	uint32_t process_rank;
	/* It reads only this vendor's GPUs, and is not opened while one of them sleeps. 0: any. */
	uint16_t vendor_id;
	/* A process for each such GPU, whose `machine` holds that one; not sampled as it sleeps. */
	bool per_gpu;
	bool reads_files; /* it honours the sysroot; the others do not run with one */

	/* Returns 0, or a negative errno with `problem` set. `machine` is good during a call only.
	 */
	int (*open)(const struct gputop_machine *machine, void **state,
		    struct gputop_problem *problem);
	/*
	 * Reports every device, with all its readings and processes; rates cover the time since
	 * the last call. The first call comes straight after open(), as a baseline: its facts and
	 * sets are kept, and its readings are not.
	 */
	void (*sample)(void *state, const struct gputop_machine *machine,
		       struct gputop_report *report);
	/* Optional. Starts collecting `set` on a device, or stops for NULL. Ignore others' keys. */
	void (*select)(void *state, const char *key, const char *set);
	/* Optional. Called about every 50 ms between samples, to empty a kernel buffer. */
	void (*drain)(void *state);
	void (*close)(void *state);
};
