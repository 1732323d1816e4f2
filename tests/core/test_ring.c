#include "protocol/channel.h"
#include "tests/harness/unit.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define MAX_WORDS 12

static const struct gputop_channel_layout layout = { GPUTOP_CHANNEL_FRAMES, 4096, 2048, 256 };

/* Its length and its content both follow from its number, so a torn one shows. */
struct numbered {
	struct gputop_record header;
	uint64_t words[MAX_WORDS];
};

struct seen {
	uint32_t count, first, last;
};

static struct numbered
make_record(uint32_t number)
{
	struct numbered record = { { 1, (uint16_t)(8 + 8 * (number % MAX_WORDS)), number } };

	for (uint32_t i = 0; i < MAX_WORDS; i++)
		record.words[i] = (uint64_t)number * 1000 + i;
	return record;
}

static void
write_records(struct gputop_channel *channel, uint32_t first, uint32_t last)
{
	for (uint32_t number = first; number <= last; number++) {
		struct numbered record = make_record(number);

		gputop_ring_write(&channel->ring, &record.header);
	}
}

static void
check_record(const struct gputop_record *record, void *data)
{
	struct numbered expected = make_record(record->value);
	struct seen *seen = data;

	assert_memory_equal(record, &expected, expected.header.size);
	assert_true(record->value > seen->last);
	seen->first = seen->count++ ? seen->first : record->value;
	seen->last = record->value;
}

static void
ignore_record(const struct gputop_record *record, void *data)
{
	(void)record, (void)data;
}

static void
open_pair(struct gputop_channel *writer, struct gputop_channel *reader)
{
	assert_int_equal(gputop_channel_create(writer, &layout, 7), 0);
	assert_int_equal(gputop_channel_open(reader, writer->fd), 0);
}

static void
close_pair(struct gputop_channel *writer, struct gputop_channel *reader)
{
	gputop_channel_close(writer);
	assert_true(reader->header->closed);
	gputop_channel_release(reader);
}

TEST(a_reader_that_keeps_up_loses_nothing)
{
	struct gputop_channel writer, reader;
	struct seen seen = { 0 };

	open_pair(&writer, &reader);
	for (uint32_t number = 1; number < 1000; number += 10) {
		write_records(&writer, number, number + 9);
		assert_int_equal(gputop_channel_drain(&reader, check_record, &seen), 0);
	}
	assert_int_equal(seen.count, 1000);
	close_pair(&writer, &reader);
}

TEST(a_full_ring_keeps_its_newest_records)
{
	struct gputop_channel writer, reader;
	struct seen seen = { 0 };

	open_pair(&writer, &reader);
	write_records(&writer, 1, 1000);
	assert_true(gputop_channel_drain(&reader, check_record, &seen) > 0);
	assert_int_equal(seen.last, 1000);
	assert_int_equal(seen.count, 1000 - seen.first + 1);
	assert_in_range(seen.count, 20, 40);
	close_pair(&writer, &reader);
}

static void *
write_many(void *channel)
{
	write_records(channel, 1, 300000);
	return NULL;
}

/* Both sides use one mapping here, so that ThreadSanitizer can see that they share it. */
TEST(a_racing_reader_never_sees_a_torn_record)
{
	struct gputop_channel writer;
	struct seen seen = { 0 };
	pthread_t thread;

	assert_int_equal(gputop_channel_create(&writer, &layout, 1), 0);
	struct gputop_ring ring = writer.ring;
	assert_int_equal(pthread_create(&thread, NULL, write_many, &writer), 0);
	while (seen.last < 300000)
		assert_true(gputop_ring_read(&ring, gputop_ring_head(&ring), check_record, &seen) >=
			    0);
	pthread_join(thread, NULL);
	gputop_channel_close(&writer);
}

TEST(the_catalog_outlasts_the_ring_and_has_a_limit)
{
	struct gputop_channel writer, reader;
	struct numbered record = make_record(1);
	struct seen seen = { 0 };

	open_pair(&writer, &reader);
	assert_int_equal(gputop_channel_describe(&writer, &record.header), 0);
	write_records(&writer, 2, 1000);
	gputop_channel_drain(&reader, check_record, &seen);
	assert_int_equal(seen.first, 1);

	for (int i = 1; i < 4096 / 16; i++)
		assert_int_equal(gputop_channel_describe(&writer, &record.header), 0);
	assert_int_equal(gputop_channel_describe(&writer, &record.header), -ENOSPC);
	close_pair(&writer, &reader);
}

TEST(the_writer_knows_when_it_is_watched)
{
	struct gputop_channel writer, reader;

	open_pair(&writer, &reader);
	assert_false(gputop_channel_is_watched(&writer));
	gputop_channel_drain(&reader, ignore_record, NULL);
	assert_true(gputop_channel_is_watched(&writer));
	assert_false(gputop_channel_is_watched(&writer));
	close_pair(&writer, &reader);
}

TEST(garbage_ends_the_read)
{
	uint64_t seed = 1;

	for (int round = 0; round < 200; round++) {
		struct gputop_channel writer, reader;

		open_pair(&writer, &reader);
		for (size_t i = 0; i < layout.ring_bytes / sizeof(uintptr_t); i++)
			writer.ring.words[i] = (uintptr_t)next_random(&seed);
		writer.header->head = next_random(&seed) >> (round % 56) | 8;
		assert_int_equal(gputop_channel_drain(&reader, ignore_record, NULL), -EPROTO);
		close_pair(&writer, &reader);
	}
}

TEST(only_a_sealed_channel_of_this_version_opens)
{
	struct gputop_channel writer, reader;
	int unsealed = memfd_create("test", 0);

	assert_int_equal(gputop_channel_create(&writer, &layout, 1), 0);
	assert_int_equal(write(unsealed, writer.header, 4096 + 4096 + 2048), 4096 + 4096 + 2048);
	assert_int_equal(gputop_channel_open(&reader, unsealed), -EPROTO);
	writer.header->layout.ring_bytes *= 2;
	assert_int_equal(gputop_channel_open(&reader, writer.fd), -EPROTO);
	writer.header->version++;
	assert_int_equal(gputop_channel_open(&reader, writer.fd), -EPROTONOSUPPORT);
	gputop_channel_close(&writer);
	close(unsealed);
}

TEST(a_descriptor_that_the_program_reused_is_left_alone)
{
	struct gputop_channel writer;
	int other = open("/dev/null", O_RDONLY);

	assert_int_equal(gputop_channel_create(&writer, &layout, 1), 0);
	int number = dup2(other, writer.fd);
	assert_int_equal(gputop_channel_offer(&writer, "/nonexistent/socket"), -ENOENT);
	assert_int_not_equal(writer.fd, number);
	gputop_channel_close(&writer);
	assert_int_equal(close(number), 0);
	close(other);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_reader_that_keeps_up_loses_nothing),
		cmocka_unit_test(a_full_ring_keeps_its_newest_records),
		cmocka_unit_test(a_racing_reader_never_sees_a_torn_record),
		cmocka_unit_test(the_catalog_outlasts_the_ring_and_has_a_limit),
		cmocka_unit_test(the_writer_knows_when_it_is_watched),
		cmocka_unit_test(garbage_ends_the_read),
		cmocka_unit_test(only_a_sealed_channel_of_this_version_opens),
		cmocka_unit_test(a_descriptor_that_the_program_reused_is_left_alone),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
