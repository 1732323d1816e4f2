/*
 * A stand-in for the Linux i915 driver, loaded with LD_PRELOAD, on which Mesa's iris and anv,
 * Intel's Level Zero driver and IGT's tools run unmodified. docs/intel.md says what it models.
 *
 * The library lives in the root of a tree that tree.py builds, and finds the tree by its own path.
 * Functions return a negative errno, as the kernel does.
 */
#pragma once

#include "util/clock.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define SIM_DRAW_NS GPUTOP_NS_PER_MS
#define SIM_ENGINE_BUSY_PCT 40
#define SIM_POWER_W 15
#define SIM_MEMORY_BYTES (UINT64_C(8) << 30)
#define SIM_MEMORY_USED_BYTES (UINT64_C(2) << 30)
#define SIM_TIMESTAMP_HZ 12000000

#define SIM_POINTER(address) ((void *)(uintptr_t)(address))

static inline uint64_t
sim_ticks(int64_t time_ns)
{
	return (uint64_t)(time_ns * (SIM_TIMESTAMP_HZ / 1000000) / 1000);
}

/* --- Standing in for libc --- */

/* Declares `wrapper` as the definition of libc's `symbol`. */
#define SIM_EXPORT(symbol) __asm__(symbol) __attribute__((visibility("default")))
/* Exports the wrapper of `symbol` under another of libc's names too. */
#define SIM_ALIAS(wrapper, symbol, other)                                                          \
	extern __typeof__(wrapper) wrapper##_as_##other SIM_EXPORT(#other)                         \
		__attribute__((alias(symbol)))
/* The definition that `wrapper` hides. */
#define SIM_NEXT(wrapper, symbol)                                                                  \
	({                                                                                         \
		static void *next;                                                                 \
		if (!next)                                                                         \
			next = dlsym(RTLD_NEXT, symbol);                                           \
		(__typeof__(&(wrapper)))next;                                                      \
	})

/* --- settings.c --- */

const char *sim_root(void);

/* Reads a number from the tree's settings folder, where a test can change it at any time. */
long sim_setting(const char *name);

/* In the order of OA_FORMATS in chips.py. */
enum sim_oa_format {
	SIM_OA_A45,
	SIM_OA_A32U40,
	SIM_OA_A24U40,
	SIM_OA_MPEC,
	SIM_OA_PEC
};

/* The settings that never change. */
struct sim_machine {
	int device_id;
	int version; /* of the graphics, times 100 */
	int subslices;
	int eus_per_subslice;
	bool has_vram;
	bool is_xe;
	enum sim_oa_format oa_format; /* of the graphics unit */
	bool real_time;
	unsigned latency;
	bool trace;
};

const struct sim_machine *sim_machine(void);

void sim_trace(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* One lock covers all of the driver's state. */
void sim_lock(void);
void sim_unlock(void);

/* --- paths.c --- */

/* Returns the tree's version of a simulated path, in `buffer`, or else `path` itself. */
const char *sim_path(int folder, const char *path, char buffer[PATH_MAX]);

/* Removes the tree's root from the start of `path`, in place. */
char *sim_path_outside(char *path);

/* Returns the DRM minor number that a file stands for, or -1. */
int sim_node_minor(dev_t device, ino_t inode);
bool sim_is_node(int fd);

/* --- descriptors.c --- */

/* What a descriptor made by the simulation does. Any entry can be NULL. */
struct sim_file {
	ssize_t (*read)(int fd, void *buffer, size_t size);
	void (*before_pread)(int fd);
	int (*ioctl)(unsigned long request, void *argument);
	void (*close)(int fd);
};

/* Gives `fd` this behaviour until it is closed, and returns it. */
int sim_file_adopt(int fd, const struct sim_file *file);

/* --- readings.c --- */

/* Returns a descriptor for a file whose text changes with time, or -1 if `path` is not one. */
int sim_reading_open(int folder, const char *path);

/* --- drm_core.c, i915.c, i915_query.c, xe.c --- */

/* A table of these ends with a request of 0. */
struct sim_ioctl {
	unsigned long request;
	int (*handle)(void *argument); /* NULL: succeed and do nothing */
};

extern const struct sim_ioctl sim_i915_ioctls[];
extern const struct sim_ioctl sim_xe_ioctls[];

int sim_drm_ioctl(unsigned long request, void *argument);
void sim_sync_object_follow(uint32_t handle, uint64_t batch);
int sim_i915_get_param(void *argument);
int sim_i915_query(void *argument);

/* Returns a new id, for objects that have no state. */
uint32_t sim_new_id(void);

/* --- buffers.c --- */

struct sim_buffer {
	char *memory;
	size_t size;
	bool borrowed, has_segment;
	int segment;
	unsigned references;
	uint64_t last_batch;
};

/* Uses `memory` if it is not NULL, and allocates otherwise. */
int sim_buffer_create(size_t size, void *memory, uint32_t *handle);
struct sim_buffer *sim_buffer_find(uint32_t handle);
int sim_buffer_close(uint32_t handle);
void sim_buffer_release(struct sim_buffer *buffer);
uint64_t sim_buffer_offset(uint32_t handle);
void *sim_buffer_map(void *address, size_t size, int flags, uint64_t offset);

/* --- queue.c --- */

struct sim_binding {
	struct sim_buffer *buffer;
	uint64_t address;
};

struct sim_batch {
	struct sim_batch *next;
	uint64_t number;
	int64_t submitted_ns;
	int64_t due_ns;
	uint64_t start_address;
	size_t binding_count;
	struct sim_binding bindings[];
};

/* Takes over a batch from malloc, and returns its number. Numbers start at 1. */
uint64_t sim_queue_submit(struct sim_batch *batch);
bool sim_queue_is_done(uint64_t number);

/* Returns -ETIME if the batch is not done by then. It may release the lock meanwhile. */
int sim_queue_wait(uint64_t number, int64_t deadline_ns);

/* --- gpu.c --- */

/* All that the GPU's counters depend on. */
struct sim_progress {
	int64_t time_ns;
	uint64_t vertices;
	uint64_t primitives;
	bool on_half_the_subslices;
};

struct sim_progress sim_gpu_progress(void);
int64_t sim_gpu_clock_ns(void);
int64_t sim_gpu_cost_ns(const struct sim_batch *batch);
void sim_gpu_run(const struct sim_batch *batch);

/* --- oa_report.c, oa_stream.c, pmu.c --- */

#define SIM_OA_MAX_REPORT_BYTES 576

/* Counters are numbered by their place in a report, after its header. */
#define SIM_OA_FIRST_B_COUNTER 44
uint64_t sim_oa_counter(int index, const struct sim_progress *progress);

/* As i915_perf_oa_timestamp_frequency(): Alchemist's and Meteor Lake's is twice the engines'. */
int sim_oa_timestamp_hz(void);

/* Returns the report's size. */
size_t sim_oa_report(void *report, enum sim_oa_format format, uint32_t id,
		     const struct sim_progress *progress);

struct sim_oa_request {
	enum sim_oa_format format;
	uint64_t config;
	uint64_t exponent;
	bool per_context;
	bool on_half_the_subslices;
};

bool sim_oa_is_allowed(void);
int sim_oa_add_config(const char uuid[36], uint32_t register_count);
int sim_oa_open(const struct sim_oa_request *request);

struct perf_event_attr;
bool sim_pmu_owns(const struct perf_event_attr *attributes);
int sim_pmu_open(const struct perf_event_attr *attributes, int leader);
