#include "query/device/intel/oa/inspect.h"

#include "util/clock.h"

#include <link.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

struct image_search {
	struct gputop_image *image;
	const void *function;
};

/* Returns how much of a segment lies from `address` on. */
static size_t
room_at(const struct gputop_image *image, const void *address, bool must_execute)
{
	for (size_t i = 0; i < image->count; i++) {
		const struct gputop_segment *segment = &image->segments[i];
		uintptr_t offset = (uintptr_t)address - segment->start;

		if (offset < segment->size && (segment->executable || !must_execute))
			return segment->size - offset;
	}
	return 0;
}

static int
visit_library(struct dl_phdr_info *library, __attribute__((unused)) size_t size, void *data)
{
	const struct image_search *search = data;
	struct gputop_image *image = search->image;

	image->count = 0;
	for (size_t i = 0; i < library->dlpi_phnum; i++) {
		const ElfW(Phdr) *header = &library->dlpi_phdr[i];

		if (header->p_type == PT_LOAD && image->count < GPUTOP_COUNT(image->segments))
			image->segments[image->count++] =
				(struct gputop_segment){ library->dlpi_addr + header->p_vaddr,
							 header->p_memsz, header->p_flags & PF_X };
	}
	return gputop_image_has_code(image, search->function);
}

void
gputop_image_find(struct gputop_image *image, const void *function)
{
	if (!dl_iterate_phdr(visit_library, &(struct image_search){ image, function }))
		image->count = 0;
}

bool
gputop_image_has_text(const struct gputop_image *image, const char *text)
{
	size_t room = room_at(image, text, false);

	return room > 0 && memchr(text, '\0', room);
}

bool
gputop_image_has_code(const struct gputop_image *image, const void *function)
{
	return room_at(image, function, true) > 0;
}

bool
gputop_copy_if_mapped(void *target, uintptr_t source, size_t size)
{
	struct iovec to = { target, size };
	struct iovec from = { (void *)source, size };

	return process_vm_readv(getpid(), &to, 1, &from, 1, 0) == (ssize_t)size;
}
