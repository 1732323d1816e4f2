#include "query/device/drm/clients.h"

#include "query/device/files.h"
#include "query/device/quirks.h"
#include "util/clock.h"
#include "util/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FDINFO_BYTES 8192

static const struct gputop_gpu *
gpu_of_node(const struct gputop_machine *machine, const struct gputop_drm_descriptor *descriptor)
{
	for (size_t i = 0; i < machine->gpu_count; i++) {
		const struct gputop_gpu *gpu = &machine->gpus[i];
		const int minors[] = { [GPUTOP_NODE_CARD] = gpu->card,
				       [GPUTOP_NODE_RENDER] = gpu->render,
				       [GPUTOP_NODE_ACCEL] = gpu->accel };

		if (descriptor->minor == minors[descriptor->node])
			return gpu;
	}
	return NULL;
}

static bool
would_wake(const struct gputop_machine *machine, const struct gputop_gpu *owner)
{
	for (size_t i = 0; i < machine->gpu_count; i++) {
		const struct gputop_gpu *gpu = &machine->gpus[i];

		if (gpu->leave_alone && gpu->quirks & GPUTOP_DRIVER_FDINFO_WAKES &&
		    (owner ? owner == gpu : gpu->render < 0))
			return true;
	}
	return false;
}

static const char *
device_key(const struct gputop_machine *machine, const struct gputop_gpu *owner,
	   const struct gputop_fdinfo *info)
{
	if (*info->pdev)
		return info->pdev;
	if (owner)
		return owner->key;
	for (size_t i = 0; i < machine->gpu_count; i++)
		if (strcmp(machine->gpus[i].driver, info->driver) == 0)
			return machine->gpus[i].key;
	return info->driver;
}

/* Returns false if the descriptor has closed, or is not worth listing. */
static bool
read_client(struct gputop_client *client, const struct gputop_machine *machine, int32_t pid,
	    const struct gputop_drm_descriptor *descriptor)
{
	const struct gputop_gpu *owner = gpu_of_node(machine, descriptor);
	char text[FDINFO_BYTES] = "";

	client->pid = pid;
	client->fd = descriptor->fd;
	client->unlisted_render =
		!owner && descriptor->node == GPUTOP_NODE_RENDER ? descriptor->minor : -1;
	if (!would_wake(machine, owner) &&
	    gputop_read_text(text, sizeof(text), "%s/proc/%d/fdinfo/%d", machine->sysroot, pid,
			     descriptor->fd) < 0)
		return false;
	client->read_ns = gputop_now_ns();
	/* With no statistics, as from an older driver, it is still known to have the GPU open. */
	if (!gputop_fdinfo_parse(text, &client->info) && !owner)
		return false;
	if (!owner && gputop_driver_quirks(client->info.driver) & GPUTOP_DRIVER_NO_GPU)
		return false;
	GPUTOP_PRINT(client->key, "%s", device_key(machine, owner, &client->info));

	const struct gputop_gpu *gpu = gputop_machine_find(machine, client->key);
	if (gpu && gpu->is_apu) {
		client->info.resident_bytes += client->info.gtt_bytes;
		client->info.shared_bytes += client->info.gtt_shared_bytes;
	}
	return true;
}

#define ORDER(left, right) (((left) > (right)) - ((left) < (right)))

/* An id is unique only within its device. Without one, each descriptor stands for itself. */
static int
compare_clients(const void *a, const void *b)
{
	const struct gputop_client *left = a, *right = b;
	int order = strcmp(left->key, right->key);

	if (order == 0)
		order = ORDER(left->info.client_id, right->info.client_id);
	if (order != 0 || left->info.client_id != GPUTOP_FDINFO_ABSENT)
		return order;
	return left->pid != right->pid ? ORDER(left->pid, right->pid) : ORDER(left->fd, right->fd);
}

/* These keep a compositor's descriptor for it, and do no work with it. */
static bool
only_lends(const char *sysroot, int32_t pid)
{
	char name[32];

	gputop_read_text(name, sizeof(name), "%s/proc/%d/comm", sysroot, pid);
	return strncmp(name, "systemd", 7) == 0 || strncmp(name, "elogind", 7) == 0 ||
	       strcmp(name, "seatd") == 0;
}

/* A child inherits its parent's descriptors, so of the holders the lowest pid gets the credit. */
static struct gputop_client *
choose_holder(struct gputop_client *holders, size_t count, const char *sysroot)
{
	struct gputop_client *chosen = NULL;
	bool shared = false;

	for (size_t i = 1; i < count; i++)
		shared |= holders[i].pid != holders[0].pid;
	for (size_t i = 0; i < count; i++) {
		holders[i].shared = shared;
		holders[i].counted = false;
		if ((!chosen || holders[i].pid < chosen->pid) &&
		    !(shared && only_lends(sysroot, holders[i].pid)))
			chosen = &holders[i];
	}
	return chosen ? chosen : holders;
}

static const struct gputop_client *
find_counted(const struct gputop_clients *clients, const struct gputop_client *like)
{
	const struct gputop_client *found = clients->count
						    ? bsearch(like, clients->items, clients->count,
							      sizeof(*like), compare_clients)
						    : NULL;

	while (found && found > clients->items && compare_clients(found - 1, like) == 0)
		found--;
	while (found && !found->counted)
		found++;
	return found;
}

static void
measure(struct gputop_client *client, const struct gputop_client *before)
{
	for (size_t i = 0; i < client->info.engine_count; i++) {
		struct gputop_fdinfo_engine *engine = &client->info.engines[i];
		/* amdgpu lists an engine only from its first use. */
		struct gputop_fdinfo_engine earlier = *engine;

		earlier.busy_ns = 0;
		for (size_t j = 0; before && j < before->info.engine_count; j++)
			if (strcmp(before->info.engines[j].name, engine->name) == 0)
				earlier = before->info.engines[j];
		/* Another driver's sudden total is from before profiling was switched off. */
		if (!before ||
		    (before->info.engine_count == 0 && strcmp(client->info.driver, "amdgpu") != 0))
			client->busy_pct[i] = NAN;
		else
			client->busy_pct[i] = gputop_fdinfo_busy_pct(
				&earlier, engine, client->read_ns - before->read_ns);
	}
}

static struct gputop_clients
read_all(const struct gputop_scan *scan, const struct gputop_machine *machine)
{
	struct gputop_clients all = { 0 };
	struct gputop_client client;

	for (size_t i = 0; i < scan->count; i++) {
		const struct gputop_scanned_process *process = &scan->processes[i];

		/* The sampler's other processes open nodes only to query them. */
		if (process->descriptor_count && !*machine->sysroot &&
		    getpgid(process->pid) == getpgrp())
			continue;
		for (size_t j = 0; j < process->descriptor_count; j++)
			if (read_client(&client, machine, process->pid, &process->descriptors[j]))
				*GPUTOP_APPEND(all.items, all.count) = client;
	}
	if (all.count)
		qsort(all.items, all.count, sizeof(client), compare_clients);
	return all;
}

void
gputop_clients_update(struct gputop_clients *clients, const struct gputop_scan *scan,
		      const struct gputop_machine *machine)
{
	struct gputop_clients now = read_all(scan, machine);

	for (size_t first = 0, end = 0; first < now.count; first = end) {
		struct gputop_client *holder;

		while (end < now.count && compare_clients(&now.items[first], &now.items[end]) == 0)
			end++;
		holder = choose_holder(&now.items[first], end - first, machine->sysroot);
		holder->counted = true;
		measure(holder, find_counted(clients, holder));
	}
	free(clients->items);
	*clients = now;
}
