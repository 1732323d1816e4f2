#include "capture/store/header.h"

#include "util/memory.h"

#include <errno.h>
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

int
gputop_checksum(int fd, const struct gputop_header *header, uint32_t *checksum)
{
	unsigned char *chunk = gputop_alloc(CHUNK_BYTES, 1);
	uLong crc = crc32(0, NULL, 0);
	off_t offset = 0;
	ssize_t size;

	while ((size = pread(fd, chunk, CHUNK_BYTES, offset)) > 0) {
		if (offset == 0) {
			memset(chunk + CHANGE_COUNTER_AT, 0, 4);
			memset(chunk + VALID_FOR_AT, 0, HEADER_BYTES - VALID_FOR_AT);
			memset(chunk + (size_t)(GPUTOP_CHECKSUM_PAGE - 1) * header->page_bytes, 0,
			       header->page_bytes);
		}
		crc = crc32(crc, chunk, (uInt)size);
		offset += size;
	}

	int result = size < 0 ? -errno : 0;
	free(chunk);
	*checksum = (uint32_t)crc;
	return result;
}
