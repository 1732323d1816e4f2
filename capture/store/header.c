#include "capture/store/header.h"

#include "util/memory.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

/* https://www.sqlite.org/fileformat2.html#the_database_header */
enum {
	PAGE_SIZE_AT = 16,
	WRITE_VERSION_AT = 18,
	CHANGE_COUNTER_AT = 24,
	PAGE_COUNT_AT = 28,
	USER_VERSION_AT = 60,
	APPLICATION_ID_AT = 68,
	VALID_FOR_AT = 92,
	HEADER_BYTES = 100,
	WAL_WRITE_VERSION = 2,
	LARGEST_PAGE_BYTES = 65536, /* written as 1 */
	CHUNK_BYTES = 4 * LARGEST_PAGE_BYTES,
};

static uint32_t
big_endian(const unsigned char *bytes, size_t size)
{
	uint32_t value = 0;

	for (size_t i = 0; i < size; i++)
		value = value << 8 | bytes[i];
	return value;
}

int
gputop_header_read(int fd, struct gputop_header *header)
{
	unsigned char bytes[HEADER_BYTES];
	struct stat status;
	ssize_t size = pread(fd, bytes, sizeof(bytes), 0);

	if (size < 0 || fstat(fd, &status) != 0)
		return -errno;
	if (size < HEADER_BYTES)
		return -ENODATA;

	uint32_t page_bytes = big_endian(bytes + PAGE_SIZE_AT, 2);
	*header = (struct gputop_header){
		.file_bytes = status.st_size,
		.page_bytes = page_bytes == 1 ? LARGEST_PAGE_BYTES : page_bytes,
		.application_id = big_endian(bytes + APPLICATION_ID_AT, 4),
		.version = big_endian(bytes + USER_VERSION_AT, 4),
		.changes = big_endian(bytes + CHANGE_COUNTER_AT, 4),
		.has_log = bytes[WRITE_VERSION_AT] == WAL_WRITE_VERSION,
	};
	header->database_bytes = (int64_t)header->page_bytes * big_endian(bytes + PAGE_COUNT_AT, 4);
	header->changes_agree = header->changes == big_endian(bytes + VALID_FOR_AT, 4);
	return 0;
}

struct part {
	int fd;
	uint32_t page_bytes;
	off_t begin, end;
	uLong crc;
	int result;
};

static void *
sum_part(void *data)
{
	struct part *part = data;
	unsigned char *chunk = gputop_alloc(CHUNK_BYTES, 1);
	off_t offset = part->begin;
	ssize_t size = 0;

	while (offset < part->end && (size = pread(part->fd, chunk, CHUNK_BYTES, offset)) > 0) {
		if (offset == 0) {
			memset(chunk + CHANGE_COUNTER_AT, 0, 4);
			memset(chunk + VALID_FOR_AT, 0, HEADER_BYTES - VALID_FOR_AT);
			memset(chunk + (size_t)(GPUTOP_CHECKSUM_PAGE - 1) * part->page_bytes, 0,
			       part->page_bytes);
		}
		size = size < part->end - offset ? size : part->end - offset;
		part->crc = crc32(part->crc, chunk, (uInt)size);
		offset += size;
	}
	part->result = size < 0 ? -errno : 0;
	free(chunk);
	return NULL;
}

/* Nothing loads until this is done, so a second thread takes half. */
int
gputop_checksum(int fd, const struct gputop_header *header, uint32_t *checksum)
{
	off_t middle = header->file_bytes / 2 / CHUNK_BYTES * CHUNK_BYTES;
	struct part first = { fd, header->page_bytes, 0, middle };
	struct part second = { fd, header->page_bytes, middle, header->file_bytes };
	pthread_t thread;
	bool has_thread = middle && pthread_create(&thread, NULL, sum_part, &first) == 0;

	sum_part(&second);
	if (has_thread)
		pthread_join(thread, NULL);
	else
		sum_part(&first);
	*checksum = (uint32_t)crc32_combine(first.crc, second.crc, second.end - second.begin);
	return first.result ? first.result : second.result;
}
