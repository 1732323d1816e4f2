/* The flight recorder, on made-up runs that take no time. */
#include "capture/load.h"
#include "launcher/flight/recorder.h"
#include "model/marks/marks.h"
#include "model/marks/wall_clock.h"
#include "tests/harness/scene.h"
#include "tests/harness/unit.h"

#include <glob.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define START_NS (1000 * GPUTOP_NS_PER_S)

struct rig {
	struct scene_plan plan;
	struct scene scene;
	struct gputop_flight *flight;
	char folder[32];
	glob_t files;
};

static void
start(struct rig *rig, int64_t frame_us, const char *rule, struct gputop_flight_settings settings)
{
	struct gputop_error error;

	*rig = (struct rig){
		.plan = { .start_ns = START_NS, .pid = 42, .drawable = 1, .cpu_us = frame_us },
		.scene = { &rig->plan },
		.folder = "flight-XXXXXX",
	};
	scene_start(&rig->scene, gputop_session_new(&gputop_retain_live));
	rig->scene.stream = scene_add_stream(&rig->scene, "game");
	rig->scene.session->live = true;
	/* The run starts at noon on 1 January 1970. */
	gputop_session_set(rig->scene.session, GPUTOP_RUN_CLOCK_OFFSET_NS, "42200000000000");
	setenv("TZ", "UTC", 1);
	settings.folder = mkdtemp(rig->folder);
	settings.keep_ns = settings.keep_ns ? settings.keep_ns : 10 * GPUTOP_NS_PER_S;
	settings.max_files = settings.max_files ? settings.max_files : 100;
	settings.max_bytes = settings.max_bytes ? settings.max_bytes : INT64_MAX;
	assert_int_equal(gputop_trigger_rules_add(&settings.rules, rule, &error), 0);
	rig->flight = gputop_flight_open(rig->scene.session, &settings);
}

static void
play(struct rig *rig, double seconds)
{
	struct gputop_session *session = rig->scene.session;
	int64_t end_ns = rig->scene.now_ns + (int64_t)(seconds * 1e9), committed_ns = 0;

	while (rig->scene.now_ns < end_ns) {
		scene_add_frame(&rig->scene);
		if (rig->scene.now_ns - committed_ns < 100 * GPUTOP_NS_PER_MS)
			continue;
		committed_ns = session->end_ns = rig->scene.now_ns;
		gputop_session_commit(session);
		while (gputop_flight_step(rig->flight))
			usleep(1000);
	}
}

/* Returns the slow frame's number. */
static int64_t
stall(struct rig *rig, int64_t extra_ms)
{
	rig->scene.extra_cpu_ns = extra_ms * GPUTOP_NS_PER_MS;

	int64_t number = scene_add_frame(&rig->scene)->number;
	rig->scene.extra_cpu_ns = 0;
	return number;
}

static size_t
list_files(struct rig *rig)
{
	char pattern[64];

	snprintf(pattern, sizeof(pattern), "%s/*", rig->folder);
	globfree(&rig->files);
	glob(pattern, 0, NULL, &rig->files);
	return rig->files.gl_pathc;
}

static size_t
land(struct rig *rig)
{
	struct gputop_error error;
	int files = gputop_flight_close(rig->flight, &error);

	assert_int_equal(files, list_files(rig));
	return rig->files.gl_pathc;
}

static void
clean(struct rig *rig)
{
	for (size_t i = 0; i < rig->files.gl_pathc; i++)
		unlink(rig->files.gl_pathv[i]);
	assert_int_equal(rmdir(rig->folder), 0);
	globfree(&rig->files);
	gputop_session_free(rig->scene.session);
}

/* Checks that a file has no gap, how long it goes on around its triggers, and what it found. */
static void
check_file(const char *path, int64_t frame, size_t triggers, double before_s, double after_s)
{
	struct gputop_session *session = gputop_session_new(&gputop_retain_all);
	struct gputop_summary *summary;
	struct gputop_error error;
	size_t count;

	assert_int_equal(gputop_load_summary(session, path, NULL, &summary, &error), 0);

	const struct gputop_stream_summary *stream = &summary->streams[0];
	const struct gputop_series *frames = &stream->stream->frames;
	struct gputop_mark *marks =
		gputop_marks_list(session->marks, GPUTOP_ALL_TIME, false, &count);
	assert_int_equal(count, triggers);
	assert_int_equal(stream->lost, 0);
	assert_int_equal(stream->hitch_count, triggers);
	assert_int_equal(stream->hitches[0].frame, frame);
	assert_near(marks[0].time_ns - gputop_stream_frame(stream->stream, 0)->end_ns,
		    before_s * 1e9, 3e7);
	assert_near(gputop_stream_frame(stream->stream, frames->count - 1)->end_ns -
			    marks[0].time_ns,
		    (after_s + 0.06) * 1e9, 7e7);
	free(marks);
	gputop_summary_free(summary);
	gputop_session_free(session);
}

TEST(each_trigger_gets_the_seconds_around_it)
{
	static const char *const rules[] = { "frame_ms>100", "hitch" };
	struct rig rig;

	for (size_t i = 0; i < GPUTOP_COUNT(rules); i++) {
		start(&rig, 10000, rules[i], (struct gputop_flight_settings){ 0 });
		play(&rig, 65);
		assert_int_equal(list_files(&rig), 0);

		int64_t first = stall(&rig, 190);
		play(&rig, 60);
		int64_t second = stall(&rig, 290);
		play(&rig, 20);
		assert_int_equal(land(&rig), 2);
		assert_non_null(strstr(rig.files.gl_pathv[0], "/19700101-120105-"));
		check_file(rig.files.gl_pathv[0], first, 1, 10, 2.2);
		check_file(rig.files.gl_pathv[1], second, 1, 10, 2.3);
		clean(&rig);
	}
}

TEST(a_fast_program_keeps_as_long)
{
	struct rig rig;

	start(&rig, 250, "frame_ms>100",
	      (struct gputop_flight_settings){ .keep_ns = 20 * GPUTOP_NS_PER_S });
	play(&rig, 40);

	int64_t frame = stall(&rig, 200);
	play(&rig, 3);
	assert_int_equal(land(&rig), 1);
	check_file(rig.files.gl_pathv[0], frame, 1, 20, 2.2);
	clean(&rig);
}

TEST(overlapping_triggers_share_a_file)
{
	struct rig rig;

	start(&rig, 10000, "frame_ms>100", (struct gputop_flight_settings){ 0 });
	play(&rig, 30);

	int64_t frame = stall(&rig, 290);
	play(&rig, 1.5);
	stall(&rig, 190);
	play(&rig, 10);
	assert_int_equal(land(&rig), 1);
	check_file(rig.files.gl_pathv[0], frame, 2, 10, 4);
	clean(&rig);
}

TEST(limits_stop_a_storm_but_not_a_crash)
{
	static const struct gputop_flight_settings limits[] = { { .max_files = 3 },
								{ .max_bytes = 1 } };
	struct rig rig;

	for (size_t i = 0; i < GPUTOP_COUNT(limits); i++) {
		start(&rig, 20000, "frame_ms>1", limits[i]);
		play(&rig, 300);

		int64_t now_ns = rig.scene.now_ns;
		struct gputop_trigger crash = { "crash", { now_ns, now_ns } };
		assert_null(gputop_flight_trigger(rig.flight, &crash, false));
		assert_non_null(gputop_flight_trigger(rig.flight, &crash, true));
		/* The second file is begun before the size of the first is known. */
		assert_in_range(land(&rig), i ? 2 : 4, i ? 3 : 4);
		clean(&rig);
	}
}

TEST(a_day_takes_no_more_memory_than_its_first_hours)
{
	struct rig rig;

	start(&rig, 100000, "frame_ms>500",
	      (struct gputop_flight_settings){ .keep_ns = 30 * GPUTOP_NS_PER_S });
	play(&rig, 2 * 3600);

	struct mallinfo2 early = mallinfo2();
	play(&rig, 22 * 3600);

	struct mallinfo2 late = mallinfo2();
	assert_true(late.uordblks + late.hblkhd < early.uordblks + early.hblkhd + (256 << 10));
	assert_true(rig.scene.stream->frames.count < 15000);
	assert_int_equal(land(&rig), 0);
	clean(&rig);
}

TEST(a_marker_in_every_frame_does_not_crowd_out_a_rare_one)
{
	struct gputop_session *session = gputop_session_new(&gputop_retain_live);
	char name[32];

	session->live = true;
	for (int frame = 0; frame < 10000; frame++) {
		snprintf(name, sizeof(name), "Frame %d", frame);
		gputop_marks_add(session->marks, GPUTOP_MARK_PROGRAM, frame * GPUTOP_NS_PER_MS,
				 name, SIZE_MAX);
	}
	gputop_marks_add(session->marks, GPUTOP_MARK_PROGRAM, 9999 * GPUTOP_NS_PER_MS,
			 "Level loaded", SIZE_MAX);
	assert_int_equal(session->marks->series[GPUTOP_MARK_PROGRAM].count, 1000 + 9 + 1);
	assert_int_equal(gputop_marks_find(session->marks, "Level loaded", 0),
			 9999 * GPUTOP_NS_PER_MS);
	assert_int_equal(session->notice_count, 1);
	gputop_session_free(session);
}

TEST(the_wall_clock_is_in_the_readers_zone)
{
	struct gputop_session *session = gputop_session_new(&gputop_retain_live);

	assert_string_equal(gputop_wall_clock(session, 0).iso, "");
	gputop_session_set(session, GPUTOP_RUN_CLOCK_OFFSET_NS, "86400000000000");
	setenv("TZ", "IST-5:30", 1);
	tzset();
	assert_string_equal(gputop_wall_clock(session, 1234567890).iso,
			    "1970-01-02T05:30:01.234+05:30");
	gputop_session_free(session);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_trigger_gets_the_seconds_around_it),
		cmocka_unit_test(a_fast_program_keeps_as_long),
		cmocka_unit_test(overlapping_triggers_share_a_file),
		cmocka_unit_test(limits_stop_a_storm_but_not_a_crash),
		cmocka_unit_test(a_day_takes_no_more_memory_than_its_first_hours),
		cmocka_unit_test(a_marker_in_every_frame_does_not_crowd_out_a_rare_one),
		cmocka_unit_test(the_wall_clock_is_in_the_readers_zone),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
