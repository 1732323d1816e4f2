#include "capture/digits.h"
#include "capture/frames/thin.h"
#include "capture/load.h"
#include "capture/section.h"
#include "capture/store/integer.h"
#include "capture/store/pack.h"
#include "capture/store/reader.h"
#include "capture/writer.h"
#include "tests/capture/scene.h"
#include "tests/harness/unit.h"
#include "util/memory.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct recording {
	char folder[32];
	char *path;
	struct scene scene;
	struct gputop_session *session;
	struct gputop_writer *writer;
};

static void
begin(struct recording *recording)
{
	struct gputop_error error;

	*recording = (struct recording){ .folder = "/tmp/gputop-test-XXXXXX" };
	assert_non_null(mkdtemp(recording->folder));
	recording->path = gputop_format("%s/run", recording->folder);
	recording->session = gputop_session_new(&gputop_retain_live);
	scene_begin(&recording->scene, recording->session);
	assert_int_equal(
		gputop_writer_open(recording->session, recording->path, &recording->writer, &error),
		0);
	gputop_writer_start(recording->writer);
}

static void
close_writer(struct recording *recording)
{
	struct gputop_error error;

	assert_int_equal(gputop_writer_close(recording->writer, &error), 0);
	gputop_session_free(recording->session);
}

/* Also checks that closing left nothing else in the folder. */
static void
clean_up(struct recording *recording)
{
	assert_int_equal(unlink(recording->path), 0);
	assert_int_equal(rmdir(recording->folder), 0);
	free(recording->path);
}

static struct gputop_session *
load(const char *path)
{
	struct gputop_session *session = gputop_session_new(&gputop_retain_all);
	struct gputop_error error;

	if (gputop_load(session, path, NULL, &error) < 0)
		fail_msg("%s", error.message);
	return session;
}

static struct gputop_frame *
add_unsettled(struct recording *recording, int64_t number, int64_t end_ns)
{
	struct gputop_stream *stream = recording->scene.stream;

	stream->unsettled++;
	return gputop_stream_add_frame(stream, number, end_ns);
}

TEST(a_frame_that_waits_long_is_written_early)
{
	struct recording recording;

	begin(&recording);
	gputop_session_commit(recording.session);
	add_unsettled(&recording, 1, gputop_now_ns() - GPUTOP_NS_PER_S)->draws = 7;
	add_unsettled(&recording, 2, gputop_now_ns() + 1000 * GPUTOP_NS_PER_S);
	gputop_session_commit(recording.session);
	gputop_session_commit(recording.session);
	close_writer(&recording);

	struct gputop_session *session = load(recording.path);
	const struct gputop_stream *stream = gputop_session_next_stream(session, NULL);
	assert_int_equal(stream->frames.count, 1);
	assert_int_equal(gputop_stream_frame(stream, 0)->draws, 7);
	assert_true(gputop_stream_frame(stream, 0)->gpu_ns == GPUTOP_UNKNOWN);
	gputop_session_free(session);
	clean_up(&recording);
}

TEST(and_replaced_when_it_settles)
{
	struct recording recording;

	begin(&recording);
	gputop_context_add_name(recording.scene.stream->context, "glFinish");
	gputop_session_commit(recording.session);
	gputop_frame_add_call(add_unsettled(&recording, 1, gputop_now_ns() - GPUTOP_NS_PER_S));
	gputop_session_commit(recording.session);
	gputop_stream_frame(recording.scene.stream, 0)->gpu_ns = 123;
	recording.scene.stream->unsettled = 0;
	gputop_session_commit(recording.session);
	close_writer(&recording);

	struct gputop_session *session = load(recording.path);
	const struct gputop_stream *stream = gputop_session_next_stream(session, NULL);
	assert_int_equal(stream->frames.count, 1);
	assert_int_equal(gputop_stream_frame(stream, 0)->gpu_ns, 123);
	assert_int_equal(gputop_stream_frame(stream, 0)->detail->call_count, 1);
	gputop_session_free(session);
	clean_up(&recording);
}

/* Streams that are written in turns, with gaps and equal times, load as they were. */
TEST(random_streams_come_back)
{
	enum {
		STREAMS = 5,
		FRAMES = 20000
	};
	struct gputop_stream *streams[STREAMS];
	int64_t numbers[STREAMS] = { 0 }, times_ns[STREAMS] = { 0 }, sums[STREAMS] = { 0 };
	struct recording recording;
	uint64_t seed = 1;

	begin(&recording);
	for (size_t i = 0; i < STREAMS; i++)
		streams[i] = gputop_context_stream(recording.scene.stream->context, UINT64_MAX - i);
	for (size_t i = 0; i < FRAMES; i++) {
		size_t which = next_random(&seed) % STREAMS;

		numbers[which] += 1 + (int64_t)(next_random(&seed) % 2);
		times_ns[which] += (int64_t)(next_random(&seed) % 3);
		gputop_stream_add_frame(streams[which], numbers[which], times_ns[which])->draws =
			(int64_t)i;
		sums[which] += (int64_t)i * numbers[which] + times_ns[which];
		if (next_random(&seed) % 500 == 0)
			gputop_session_commit(recording.session);
	}
	gputop_session_commit(recording.session);
	close_writer(&recording);

	struct gputop_session *session = load(recording.path);
	for (size_t i = 0; i < STREAMS; i++) {
		const struct gputop_frame *frame;
		const struct gputop_stream *stream = session->contexts[0]->streams[i + 1];

		assert_true(stream->drawable == UINT64_MAX - i);
		GPUTOP_SERIES_EACH(frame, &stream->frames)
			sums[i] -= frame->draws * frame->number + frame->end_ns;
		assert_int_equal(sums[i], 0);
	}
	gputop_session_free(session);
	clean_up(&recording);
}

TEST(a_frame_comes_back_with_every_figure_and_detail)
{
	struct recording recording;

	begin(&recording);

	struct gputop_context *context = recording.scene.stream->context;
	struct gputop_frame *frame = gputop_stream_add_frame(recording.scene.stream, 1, 5000);
	uint32_t name = gputop_context_add_name(context, "name");
	uint32_t shader = gputop_context_add_shader(context, UINT64_MAX, "water");

	context->shaders[shader].build_ns = 77;
	for (int i = 0; i < GPUTOP_METRIC_COUNT; i++)
		*gputop_frame_figure(frame, i) = 100 + i;
	*gputop_frame_add_call(frame) =
		(struct gputop_frame_call){ .object = name + 1, .context = 3 };
	*gputop_frame_add_pass(frame) = (struct gputop_frame_pass){
		.pass = gputop_context_add_pass(context, GPUTOP_NONE, name),
		.run_weight = 8,
		.gpu_begin_ns = GPUTOP_UNKNOWN,
	};
	*gputop_frame_add_shader(frame) =
		(struct gputop_frame_shader){ shader, GPUTOP_NONE, 4, 50 };
	frame->detail->shader_frames = 16;
	for (int64_t i = 0; i < 41; i++)
		*gputop_frame_add_draw(frame) =
			(struct gputop_frame_draw){ name, name, shader, i, i };
	*gputop_frame_add_span(frame) = (struct gputop_frame_span){ name, 1, 4000, 60 };
	gputop_session_commit(recording.session);
	close_writer(&recording);

	struct gputop_session *session = load(recording.path);
	context = session->contexts[0];
	frame = gputop_stream_frame(context->streams[0], 0);
	for (int i = 0; i < GPUTOP_METRIC_COUNT; i++)
		assert_int_equal(*gputop_frame_figure(frame, i), 100 + i);
	assert_string_equal(context->shaders[0].name, "water");
	assert_true(context->shaders[0].hash == UINT64_MAX && context->shaders[0].build_ns == 77);

	const struct gputop_frame_detail *detail = frame->detail;
	assert_true(detail->calls->object == 1 && !detail->calls->tid &&
		    detail->calls->context == 3);
	assert_true(detail->passes->run_weight == 8 && !detail->passes->queue);
	assert_true(detail->passes->gpu_begin_ns == GPUTOP_UNKNOWN &&
		    !detail->passes->cpu_begin_ns);
	assert_true(detail->shaders->pass == GPUTOP_NONE && detail->shaders->gpu_ns == 50);
	assert_true(detail->shader_frames == 16 && !detail->shaders_are_sampled);
	assert_true(detail->draw_count == 41 && detail->draws[40].vertices == 40);
	assert_true(detail->spans->begin_ns == 4000 && detail->spans->queue == 1);
	gputop_session_free(session);
	clean_up(&recording);
}

TEST(the_end_of_a_run_is_saved_as_a_run_of_its_own)
{
	struct recording recording;
	struct gputop_error error;

	begin(&recording);
	while (recording.scene.frames < 100)
		scene_add_frame(&recording.scene);

	int64_t from_ns = gputop_stream_frame(recording.scene.stream, 70)->end_ns;
	char *path = gputop_format("%s-end", recording.path);
	struct gputop_saving *saving = gputop_saving_begin_from(recording.session, path, from_ns);
	close_writer(&recording);
	assert_int_equal(gputop_saving_end(saving, &error), 0);

	struct gputop_session *session = load(path);
	struct gputop_summary *summary = gputop_summarize_run(session);
	assert_true(session->start_ns == from_ns);
	assert_true(summary->streams->frames == 30 && summary->streams->lost == 0);
	gputop_summary_free(summary);
	gputop_session_free(session);
	unlink(path);
	free(path);
	clean_up(&recording);
}

TEST(a_capture_that_reached_a_limit_says_so)
{
	struct recording recording;
	struct gputop_error error;

	begin(&recording);
	for (int i = 0; i < 3; i++) {
		scene_add_frame(&recording.scene);
		gputop_session_commit(recording.session);
		recording.session->last_stream_id = UINT32_MAX;
	}
	assert_true(gputop_writer_close(recording.writer, &error) < 0);
	gputop_session_free(recording.session);

	struct gputop_session *session = load(recording.path);
	assert_int_equal(session->contexts[0]->streams[0]->frames.count, 1);
	assert_int_equal(session->notice_count, 1);
	assert_non_null(strstr(session->notices[0].text, "ends before its run did"));
	assert_non_null(strstr(session->notices[0].text, "at most 200000 contexts"));
	gputop_session_free(session);
	clean_up(&recording);
}

struct grown_row {
	int32_t id;
	int64_t start_ns;
	int64_t amount;
	uint32_t index;
	uint8_t flags;
	double level;
	const char *name;
	struct gputop_numbers numbers;
};

static bool
check_grown_row(struct gputop_loading *loading, const void *data)
{
	const struct grown_row *row = data;

	assert_true(row->amount == GPUTOP_UNKNOWN && row->index == GPUTOP_NONE);
	assert_true(row->flags == 0 && isnan(row->level) && !row->name && !row->numbers.count);
	*(int64_t *)loading->state = row->start_ns;
	return true;
}

TEST(what_a_file_predates_reads_as_unknown)
{
	struct gputop_stored_column columns[] = {
		GPUTOP_COLUMN("id", struct grown_row, id),
		GPUTOP_COLUMN("start_ns", struct grown_row, start_ns),
		GPUTOP_COLUMN("amount", struct grown_row, amount, .optional = true, .since = 9),
		GPUTOP_COLUMN("index", struct grown_row, index, .optional = true, .since = 9),
		GPUTOP_COLUMN("flags", struct grown_row, flags, .since = 9),
		GPUTOP_COLUMN("level", struct grown_row, level, .since = 9),
		GPUTOP_COLUMN("name", struct grown_row, name, .optional = true, .since = 9),
		GPUTOP_COLUMN("numbers", struct grown_row, numbers, .since = 9),
	};
	struct gputop_stored_table grown = { GPUTOP_TABLE("run", struct grown_row, columns),
					     .key_columns = 1, .load = check_grown_row };
	struct gputop_stored_table added = { GPUTOP_TABLE("added", struct grown_row, columns),
					     .since = 9 };
	struct recording recording;
	struct gputop_reader reader;
	struct gputop_error error;
	int64_t start_ns = 0;
	struct gputop_loading loading = { NULL, &start_ns };

	begin(&recording);
	recording.session->start_ns = 77;
	gputop_session_commit(recording.session);
	close_writer(&recording);

	int fd = open(recording.path, O_RDONLY | O_CLOEXEC);
	assert_int_equal(gputop_reader_open(&reader, recording.path, fd, &error), 0);
	assert_int_equal(gputop_reader_load(&reader, &added, loading, &error), 0);
	assert_int_equal(gputop_reader_load(&reader, &grown, loading, &error), 0);
	assert_int_equal(start_ns, 77);

	/* What every version has must be there. */
	added.since = columns[2].since = 0;
	assert_true(gputop_reader_load(&reader, &added, loading, &error) < 0);
	assert_true(gputop_reader_load(&reader, &grown, loading, &error) < 0);
	assert_non_null(strstr(error.message, "damaged: no such column: amount"));
	gputop_reader_close(&reader);
	close(fd);
	clean_up(&recording);
}

TEST(each_column_is_bounded_within_its_type)
{
	for (size_t i = 0; gputop_sections[i]; i++) {
		for (const struct gputop_stored_table *const *table = gputop_sections[i]->tables;
		     table && *table; table++) {
			for (size_t j = 0; j < (*table)->column_count; j++) {
				const struct gputop_stored_column *column = &(*table)->columns[j];

				if (!gputop_column_is_integer(column))
					assert_false((*table)->packed);
				else if (column->min < gputop_integer_types[column->type].min ||
					 column->max > gputop_integer_types[column->type].max)
					fail_msg("%s.%s", (*table)->name, column->name);
			}
		}
	}
}

TEST(packed_numbers_of_every_length_come_back)
{
	struct row {
		int64_t time_ns, value, other_ns;
	};
	static const struct gputop_stored_column columns[] = {
		GPUTOP_COLUMN("time_ns", struct row, time_ns, GPUTOP_AS_TIME),
		GPUTOP_COLUMN("value", struct row, value, .optional = true),
		GPUTOP_COLUMN("other_ns", struct row, other_ns, GPUTOP_AS_TIME),
	};
	const struct gputop_stored_table table = { GPUTOP_TABLE("", struct row, columns),
						   .key_columns = 1 };
	uint64_t seed = 3;

	for (int i = 0; i < 100000; i++) {
		struct row row = { (int64_t)next_random(&seed) / 8 };
		struct row back = row;
		char text[3 * GPUTOP_DIGITS_SIZE], *end = text;
		const char *next = text;

		row.value =
			i ? (int64_t)next_random(&seed) / (INT64_C(1) << i % 63) : GPUTOP_UNKNOWN;
		row.other_ns = row.time_ns + (int64_t)next_random(&seed) / (INT64_C(8) << i % 59);

		struct gputop_pack_field *fields = gputop_pack_prepare(&table, &back);
		assert_null(gputop_pack_put(&table, &row, &end));
		assert_null(gputop_pack_get(fields, row.time_ns, &next, end, &back));
		free(fields);
		assert_ptr_equal(next, end);
		assert_memory_equal(&row, &back, sizeof(row));
	}
}

TEST(thinned_passes_keep_their_total_and_slow_frames_keep_theirs)
{
	struct gputop_session *session = gputop_session_new(&gputop_retain_all);
	struct gputop_thinning thinning = { .every = 8 };
	struct scene scene = { .details = true };
	int64_t kept = 0, weighted[2] = { 0 };

	scene_begin(&scene, session);
	gputop_session_add_consumer(session,
				    (struct gputop_consumer){ gputop_thin_passes, &thinning });
	while (scene.frames < 13000) {
		scene_add_frame(&scene);
		if (scene.frames % 500 == 0)
			gputop_session_commit(session);
	}
	for (size_t i = 0; i < 10000; i++) {
		const struct gputop_frame *frame = gputop_stream_frame(scene.stream, i);

		if (frame->number % 100 == 50)
			assert_int_equal(frame->detail->pass_count, 3);
		if (!frame->detail->pass_count)
			continue;
		kept++;
		weighted[i % 2] += frame->detail->passes->frame_weight
					   ? frame->detail->passes->frame_weight
					   : 1;
	}
	assert_in_range(kept, 1400, 1600);
	assert_in_range(weighted[0], 4800, 5200);
	assert_in_range(weighted[1], 4800, 5200);
	free(thinning.done);
	gputop_session_free(session);
}

TEST(numbers_are_written_exactly)
{
	char text[GPUTOP_DIGITS_SIZE];
	uint64_t seed = 2;

	gputop_put_fixed(text, 16700000, 6);
	assert_string_equal(text, "16.7");
	gputop_put_fixed(text, -5, 3);
	assert_string_equal(text, "-0.005");
	gputop_put_fixed(text, 0, 9);
	assert_string_equal(text, "0");
	gputop_put_fixed(text, INT64_MIN, 0);
	assert_string_equal(text, "-9223372036854775808");
	for (int i = 0; i < 100000; i++) {
		double value = (double)(int64_t)(next_random(&seed) >> next_random(&seed) % 64) /
			       pow(10, (double)(next_random(&seed) % 12));

		const char *end = gputop_put_double(text, value);
		assert_ptr_equal(end, text + strlen(text));
		assert_true(strtod(text, NULL) == value);
	}
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_frame_that_waits_long_is_written_early),
		cmocka_unit_test(and_replaced_when_it_settles),
		cmocka_unit_test(random_streams_come_back),
		cmocka_unit_test(a_frame_comes_back_with_every_figure_and_detail),
		cmocka_unit_test(the_end_of_a_run_is_saved_as_a_run_of_its_own),
		cmocka_unit_test(a_capture_that_reached_a_limit_says_so),
		cmocka_unit_test(what_a_file_predates_reads_as_unknown),
		cmocka_unit_test(each_column_is_bounded_within_its_type),
		cmocka_unit_test(packed_numbers_of_every_length_come_back),
		cmocka_unit_test(thinned_passes_keep_their_total_and_slow_frames_keep_theirs),
		cmocka_unit_test(numbers_are_written_exactly),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
