#include "launcher/flight/recorder.h"

#include "capture/writer.h"
#include "model/cpu/cpu.h"
#include "model/marks/marks.h"
#include "model/marks/wall_clock.h"
#include "util/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

/* Frames are judged this late, when their GPU times and the frames after them have come. */
#define JUDGING_LAG_NS (1200 * GPUTOP_NS_PER_MS)
#define CHECK_INTERVAL_NS (400 * GPUTOP_NS_PER_MS)
/* Held beyond --keep: the tail, the lag, and time for a slow disk. */
#define SLACK_NS (6 * GPUTOP_NS_PER_S)
/* Triggers share a file for this long after its first. */
#define MAX_SHARING_NS (30 * GPUTOP_NS_PER_S)
#define MAX_MARKS_IN_FILE 50
/* The session's other series scale with its frames. This covers device samples 60 ms apart. */
#define FRAMES_PER_S 256
#define CPU_ITEMS_PER_FRAME 4
#define MAX_HELD_BYTES (1000U << 20)

struct flight_file {
	char *path;       /* NULL before the first trigger */
	int64_t first_ns; /* where its first trigger begins */
	int64_t due_ns;
	int64_t written_ns; /* how far it goes on disk; 0 if it is not there */
	int64_t bytes;
	unsigned marks;
	bool is_pending;
	char why[sizeof((struct gputop_trigger){ 0 }.why)];
};

struct gputop_flight {
	struct gputop_session *session;
	struct gputop_flight_settings settings;
	struct gputop_trigger_watch watch;
	struct flight_file file; /* the latest */
	struct gputop_saving *saving;
	char *saving_path;
	int64_t files, bytes, ignored;
	bool had_last_word;
	int failure;
	struct gputop_error error;
};

static void
fire(void *flight, const struct gputop_trigger *trigger)
{
	gputop_flight_trigger(flight, trigger, false);
}

struct gputop_flight *
gputop_flight_open(struct gputop_session *session, const struct gputop_flight_settings *settings)
{
	struct gputop_flight *flight = gputop_alloc(1, sizeof(*flight));

	*flight = (struct gputop_flight){
		.session = session,
		.settings = *settings,
		.watch = { settings->rules, fire, flight, session->start_ns },
	};
	/* From here it only rises, to what the run needs. */
	session->retention.frames = FRAMES_PER_S * (size_t)(SLACK_NS / GPUTOP_NS_PER_S);
	session->retention.frame_bytes = MAX_HELD_BYTES;
	return flight;
}

static size_t
count_since(const struct gputop_series *series, size_t time_offset, int64_t time_ns)
{
	return series->count - gputop_series_search(series, time_offset, time_ns);
}

static size_t
count_cpu_items(const struct gputop_cpu *cpu, int64_t since_ns)
{
	size_t samples =
		count_since(&cpu->samples, offsetof(struct gputop_cpu_sample, time_ns), since_ns);
	size_t spans = count_since(&cpu->spans, offsetof(struct gputop_cpu_span, end_ns), since_ns);
	size_t tasks = count_since(&cpu->tasks, offsetof(struct gputop_cpu_task, end_ns), since_ns);

	return MAX(samples, MAX(spans, tasks));
}

static void
hold_enough(struct gputop_flight *flight)
{
	struct gputop_session *session = flight->session;
	int64_t span_ns = flight->settings.keep_ns + SLACK_NS;
	const struct gputop_stream *stream = NULL;
	size_t most = 0, streams = 0;

	if (flight->file.is_pending && session->end_ns > flight->file.first_ns)
		span_ns += session->end_ns - flight->file.first_ns;
	/* Each stream gets an equal share, however few frames it draws. */
	while ((stream = gputop_session_next_stream(session, stream))) {
		size_t count = stream->frames.count;
		size_t recent = count - gputop_stream_search(stream, session->end_ns - span_ns);

		most = MAX(most, recent);
		streams += count > GPUTOP_HITCH_NEIGHBOURS;
	}

	size_t least =
		(size_t)((flight->settings.keep_ns + SLACK_NS) / GPUTOP_NS_PER_S) * FRAMES_PER_S;
	size_t items = count_cpu_items(session->cpu, session->end_ns - span_ns);
	size_t needed = MAX(most * streams, items / CPU_ITEMS_PER_FRAME);

	/* A quarter more is room for what the next commit brings. */
	session->retention.frames = MAX(session->retention.frames, MAX(least, needed + needed / 4));
}

/* Waits for the file that is being written, and counts it. */
static void
end_saving(struct gputop_flight *flight)
{
	struct gputop_error error;
	struct stat status;

	if (!flight->saving)
		return;

	int result = gputop_saving_end(flight->saving, &error);
	if (result < 0) {
		flight->failure = result;
		flight->error = error;
		gputop_log("%s", error.message);
	} else if (stat(flight->saving_path, &status) == 0) {
		bool is_latest = !strcmp(flight->saving_path, flight->file.path);

		flight->bytes += status.st_size;
		flight->file.bytes = is_latest ? status.st_size : 0;
		gputop_log("saved %s", flight->saving_path);
	}
	free(flight->saving_path);
	flight->saving = NULL;
}

static time_t
wall_seconds(const struct gputop_session *session, int64_t time_ns)
{
	return (time_t)(gputop_wall_clock_ns(session, time_ns) / GPUTOP_NS_PER_S);
}

static void
note_missing_start(struct gputop_session *session, int64_t from_ns)
{
	const struct gputop_stream *stream = NULL;

	while ((stream = gputop_session_next_stream(session, stream))) {
		if (stream->forgotten &&
		    gputop_stream_frame(stream, 0)->end_ns > from_ns + GPUTOP_NS_PER_S)
			gputop_session_notice(session, GPUTOP_TOPIC_RUN,
					      "The flight recorder holds at most %u MB of frames, "
					      "which was less than --keep asks for.",
					      MAX_HELD_BYTES >> 20);
	}
}

/* The file describes a run of its own, which starts later than the real one, and has ended. */
static struct gputop_properties
describe_file(const struct gputop_flight *flight, int64_t from_ns)
{
	const struct gputop_session *session = flight->session;
	char *ending = gputop_format("saved by the flight recorder (%s)", flight->file.why),
	     stamp[32];
	time_t started = wall_seconds(session, from_ns);
	struct gputop_properties run = { 0 };
	struct tm utc;

	gputop_properties_set(&run, GPUTOP_RUN_ENDING, ending);
	for (size_t i = 0; i < session->run.count; i++)
		gputop_properties_set(&run, session->run.items[i].key, session->run.items[i].value);
	if (from_ns > session->start_ns && gmtime_r(&started, &utc) &&
	    strftime(stamp, sizeof(stamp), "%FT%TZ", &utc))
		gputop_properties_set(&run, GPUTOP_RUN_STARTED, stamp);
	free(ending);
	return run;
}

static void
begin_saving(struct gputop_flight *flight)
{
	struct flight_file *file = &flight->file;
	int64_t from_ns = file->first_ns - flight->settings.keep_ns;

	end_saving(flight);
	note_missing_start(flight->session, from_ns);

	struct gputop_session view = *flight->session;
	view.run = describe_file(flight, from_ns);
	flight->saving = gputop_saving_begin_from(&view, file->path, from_ns);
	flight->saving_path = gputop_strdup(file->path);
	gputop_properties_free(&view.run);
	/* A file that is written again counts once. */
	flight->bytes -= file->bytes;
	file->bytes = 0;
	file->written_ns = view.end_ns;
	file->is_pending = false;
}

static char *
name_file(const struct gputop_flight *flight, const struct gputop_trigger *trigger)
{
	time_t when = wall_seconds(flight->session, trigger->time.begin_ns);
	char stamp[32], suffix[16] = "";
	struct tm local;

	strftime(stamp, sizeof(stamp), "%Y%m%d-%H%M%S", localtime_r(&when, &local));
	for (int copy = 2;; copy++) {
		char *path = gputop_format("%s/%s-%s%s.gputop", flight->settings.folder, stamp,
					   trigger->kind, suffix);

		if (access(path, F_OK) < 0 &&
		    !(flight->file.path && !strcmp(path, flight->file.path)))
			return path;
		free(path);
		snprintf(suffix, sizeof(suffix), "-%d", copy);
	}
}

static bool
has_room(struct gputop_flight *flight, bool is_last_word)
{
	const struct gputop_flight_settings *settings = &flight->settings;

	if (flight->files < settings->max_files && flight->bytes < settings->max_bytes)
		return true;
	if (is_last_word && !flight->had_last_word)
		return flight->had_last_word = true;
	if (flight->ignored++ == 0)
		gputop_log("the flight recorder has reached %s, and saves only a crash from now on",
			   flight->files < settings->max_files ? "--max-size" : "--max-files");
	return false;
}

static bool
shares_file(const struct flight_file *file, const struct gputop_trigger *trigger)
{
	return file->path && trigger->time.end_ns - file->first_ns <= MAX_SHARING_NS &&
	       (file->is_pending || trigger->time.begin_ns < file->written_ns);
}

const char *
gputop_flight_trigger(struct gputop_flight *flight, const struct gputop_trigger *trigger,
		      bool is_last_word)
{
	struct flight_file *file = &flight->file;

	if (!shares_file(file, trigger)) {
		if (file->is_pending)
			begin_saving(flight);
		if (!has_room(flight, is_last_word))
			return NULL;

		char *path = name_file(flight, trigger);
		free(file->path);
		*file = (struct flight_file){ .path = path, .first_ns = trigger->time.begin_ns };
		memcpy(file->why, trigger->why, sizeof(file->why));
		flight->files++;
	}
	if (trigger->time.begin_ns < file->first_ns)
		file->first_ns = trigger->time.begin_ns;
	if (trigger->time.end_ns + GPUTOP_FLIGHT_TAIL_NS > file->due_ns)
		file->due_ns = trigger->time.end_ns + GPUTOP_FLIGHT_TAIL_NS;
	file->is_pending = true;
	if (file->marks++ < MAX_MARKS_IN_FILE)
		gputop_marks_add(flight->session->marks, GPUTOP_MARK_TRIGGER,
				 trigger->time.begin_ns, trigger->why, sizeof(trigger->why));
	return file->path;
}

bool
gputop_flight_step(struct gputop_flight *flight)
{
	int64_t now_ns = flight->session->end_ns;

	if (now_ns - JUDGING_LAG_NS - flight->watch.checked_ns >= CHECK_INTERVAL_NS)
		gputop_trigger_watch_check(&flight->watch, flight->session,
					   now_ns - JUDGING_LAG_NS);
	hold_enough(flight);
	if (flight->saving && gputop_saving_is_done(flight->saving))
		end_saving(flight);
	if (flight->file.is_pending && !flight->saving && now_ns >= flight->file.due_ns)
		begin_saving(flight);
	return flight->saving != NULL;
}

int
gputop_flight_close(struct gputop_flight *flight, struct gputop_error *error)
{
	gputop_trigger_watch_check(&flight->watch, flight->session, INT64_MAX);
	if (flight->file.is_pending)
		begin_saving(flight);
	end_saving(flight);
	if (flight->ignored)
		gputop_log("%" PRId64 " triggers came after the limit, and were not saved",
			   flight->ignored);

	int result = flight->failure
			     ? gputop_fail(error, flight->failure, "a capture is missing: %s",
					   flight->error.message)
			     : (int)flight->files;
	free(flight->file.path);
	free(flight);
	return result;
}
