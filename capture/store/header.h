/* What gputop reads of a database file's own bytes: its header, and a checksum of the rest. */
#pragma once

#include "capture/load.h"

#define GPUTOP_SQLITE_MAGIC "SQLite format 3"

/* The checksum is stored in this page, which it leaves out: that of the first table created. */
#define GPUTOP_CHECKSUM_PAGE 2

struct gputop_header {
	int64_t file_bytes;
	int64_t database_bytes; /* what the header says the file has */
	uint32_t page_bytes;
	uint32_t application_id;
	uint32_t version;
	uint32_t changes;   /* SQLite counts the transactions that change a file... */
	bool changes_agree; /* ...in two places */
	bool has_log;       /* it is in WAL mode, as a capture is until it is closed */
};

/* Returns -ENODATA for a file too short to have a header. */
int gputop_header_read(int fd, struct gputop_header *header);

/* The CRC-32 of the file, but for what storing it changes. */
int gputop_checksum(int fd, const struct gputop_header *header, uint32_t *checksum);
