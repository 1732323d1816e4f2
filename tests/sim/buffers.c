/* Buffer objects: shared anonymous memory, which lives as long as any mapping of it. */
#include "tests/sim/sim.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>

#define MAX_HANDLES 65536
#define OFFSET_SHIFT 32

static struct sim_buffer *buffers[MAX_HANDLES];

int
sim_buffer_create(size_t size, void *memory, uint32_t *handle)
{
	uint32_t unused = 1;

	while (unused < MAX_HANDLES && buffers[unused])
		unused++;
	struct sim_buffer *buffer = unused < MAX_HANDLES ? malloc(sizeof(*buffer)) : NULL;
	if (!buffer)
		return -ENOMEM;

	*buffer = (struct sim_buffer){ memory, size, .borrowed = memory != NULL, .references = 1 };
	if (!memory)
		buffer->memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
				      MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (buffer->memory == MAP_FAILED) {
		free(buffer);
		return -ENOMEM;
	}
	buffers[unused] = buffer;
	*handle = unused;
	return 0;
}

struct sim_buffer *
sim_buffer_find(uint32_t handle)
{
	return handle < MAX_HANDLES ? buffers[handle] : NULL;
}

void
sim_buffer_release(struct sim_buffer *buffer)
{
	if (--buffer->references > 0)
		return;
	if (!buffer->borrowed)
		munmap(buffer->memory, buffer->size);
	free(buffer);
}

int
sim_buffer_close(uint32_t handle)
{
	struct sim_buffer *buffer = sim_buffer_find(handle);

	if (!buffer)
		return -EINVAL;
	buffers[handle] = NULL;
	sim_buffer_release(buffer);
	return 0;
}

uint64_t
sim_buffer_offset(uint32_t handle)
{
	return (uint64_t)handle << OFFSET_SHIFT;
}

/* For valgrind, which refuses mremap's second mappings. Linux attaches a removed segment too. */
static void *
map_as_segment(struct sim_buffer *buffer, void *address)
{
	if (!buffer->has_segment) {
		buffer->segment = shmget(IPC_PRIVATE, buffer->size, 0600);
		void *memory = shmat(buffer->segment, NULL, 0);

		shmctl(buffer->segment, IPC_RMID, NULL);
		if (memory == MAP_FAILED)
			return MAP_FAILED;
		memcpy(memory, buffer->memory, buffer->size);
		munmap(buffer->memory, buffer->size);
		buffer->memory = memory;
		buffer->has_segment = true;
	}
	return shmat(buffer->segment, address, address ? SHM_REMAP : 0);
}

void *
sim_buffer_map(void *address, size_t size, int flags, uint64_t offset)
{
	struct sim_buffer *buffer = sim_buffer_find((uint32_t)(offset >> OFFSET_SHIFT));

	if (!buffer || buffer->borrowed || size > buffer->size) {
		errno = EINVAL;
		return MAP_FAILED;
	}
	/* With an old size of 0, mremap makes a second mapping of the same pages. */
	void *mapping = mremap(buffer->memory, 0, size,
			       MREMAP_MAYMOVE | (flags & MAP_FIXED ? MREMAP_FIXED : 0), address);
	return mapping == MAP_FAILED && errno == EINVAL
		       ? map_as_segment(buffer, flags & MAP_FIXED ? address : NULL)
		       : mapping;
}
