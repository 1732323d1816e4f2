#include "capture/writer.h"

#include "capture/draft.h"
#include "capture/frames/section.h"
#include "capture/frames/summaries.h"
#include "capture/run.h"
#include "capture/store/database.h"
#include "capture/store/states.h"
#include "util/memory.h"
#include "util/thread.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* About two million frames. A disk that falls further behind will not catch up. */
#define MAX_QUEUED_BYTES ((size_t)256 << 20)
/* Enough for the empty tables and a first commit. */
#define MIN_ROOM_BYTES (256 << 10)

struct gputop_writer {
	struct gputop_session *session;
	char *name;
	struct gputop_draft draft;
	void **states;
	bool has_rows;
	bool started;
	pthread_t thread;
	atomic_bool finished;
	struct gputop_database database; /* the thread's, once it runs */

	pthread_mutex_t lock; /* guards the rest */
	pthread_cond_t wake;
	struct gputop_batch *queue;
	struct gputop_batch **queue_end;
	size_t queued_bytes;
	bool closing;
	int failure;
	struct gputop_error error;
};

static struct gputop_batch *
collect_rows(const struct gputop_session *session, void **states, bool everything, int64_t from_ns)
{
	struct gputop_batch *batch = gputop_alloc(1, sizeof(*batch));

	batch->from_ns = from_ns;
	for (size_t i = 0; gputop_sections[i]; i++) {
		struct gputop_writing writing = { session, batch, everything, states[i], from_ns };

		if (gputop_sections[i]->write)
			gputop_sections[i]->write(&writing);
	}
	return batch;
}

/* Stops taking rows. The first failure is the one to report. */
static void
set_failure(struct gputop_writer *writer, int failure, const struct gputop_error *error)
{
	pthread_mutex_lock(&writer->lock);
	if (!writer->failure) {
		writer->failure = failure;
		writer->error = *error;
	}
	pthread_mutex_unlock(&writer->lock);
}

static void
enqueue(struct gputop_writer *writer, struct gputop_batch *batch)
{
	pthread_mutex_lock(&writer->lock);
	*writer->queue_end = batch;
	writer->queue_end = &batch->next;
	writer->queued_bytes += batch->size + batch->value_bytes;
	pthread_cond_signal(&writer->wake);
	pthread_mutex_unlock(&writer->lock);
}

size_t
gputop_writer_backlog_bytes(struct gputop_writer *writer)
{
	pthread_mutex_lock(&writer->lock);
	size_t queued_bytes = writer->failure ? 0 : writer->queued_bytes;
	pthread_mutex_unlock(&writer->lock);
	return queued_bytes;
}

static int
check_limits(struct gputop_writer *writer, struct gputop_error *error)
{
	size_t queued_bytes = gputop_writer_backlog_bytes(writer);

	if (queued_bytes > MAX_QUEUED_BYTES)
		return gputop_fail(error, -ENOBUFS, "cannot write %s: the disk is %zu MiB behind",
				   writer->name, queued_bytes >> 20);
	if (writer->session->last_stream_id > GPUTOP_MAX_CAPTURE_CONTEXTS)
		return gputop_fail(error, -EFBIG,
				   "cannot write %s: a capture holds at most %u contexts",
				   writer->name, GPUTOP_MAX_CAPTURE_CONTEXTS);
	return 0;
}

static void
consume(const struct gputop_session *session, void *data)
{
	struct gputop_writer *writer = data;
	struct gputop_error error;

	if (gputop_writer_check(writer, &error) < 0)
		return;

	int result = check_limits(writer, &error);
	if (result < 0) {
		/* The file still gets its checksum, so it would pass for the whole run. */
		struct gputop_batch *batch = gputop_alloc(1, sizeof(*batch));

		gputop_write_cut_short(batch, error.message);
		enqueue(writer, batch);
		set_failure(writer, result, &error);
		return;
	}
	enqueue(writer, collect_rows(session, writer->states, !writer->has_rows, INT64_MIN));
	writer->has_rows = true;
}

/* Waits for the oldest batch. Returns NULL when there will be no more. */
static struct gputop_batch *
dequeue(struct gputop_writer *writer)
{
	pthread_mutex_lock(&writer->lock);
	while (!writer->queue && !writer->closing)
		pthread_cond_wait(&writer->wake, &writer->lock);

	struct gputop_batch *batch = writer->queue;
	if (batch) {
		writer->queue = batch->next;
		writer->queued_bytes -= batch->size + batch->value_bytes;
		batch->next = NULL;
	}
	if (!writer->queue)
		writer->queue_end = &writer->queue;
	pthread_mutex_unlock(&writer->lock);
	return batch;
}

static void
remove_logs(const struct gputop_draft *draft)
{
	static const char *const suffixes[] = { "-wal", "-shm", "-journal" };

	for (size_t i = 0; i < GPUTOP_COUNT(suffixes); i++) {
		char *path = gputop_format("%s%s", draft->path, suffixes[i]);

		unlink(path);
		free(path);
	}
}

/* The file gets its tables before its name, so that whatever has the name can be read. */
static int
create_database(struct gputop_draft *draft, struct gputop_database *database,
		struct gputop_error *error)
{
	int result = gputop_database_create(database, draft->temporary, error);

	if (result < 0)
		return result;
	/* SQLite would take what a killed recorder left behind for part of the new file. */
	remove_logs(draft);
	result = gputop_draft_place(draft, error);
	return result < 0 ? result : gputop_database_open(database, draft->path, error);
}

/* A file cannot be closed under a reader, even an idle one. It keeps that file, and a copy is
 * closed. */
static int
seal_copy(const struct gputop_draft *draft, struct gputop_database *database,
	  struct gputop_error *error)
{
	struct gputop_draft copy;
	int result = gputop_draft_open_successor(draft, &copy, error);

	if (result == 0)
		result = gputop_database_move(database, copy.temporary, error);
	if (result == 0)
		result = gputop_database_seal(database, copy.fd, error);
	gputop_database_close(database);
	if (result == 0)
		result = gputop_draft_place(&copy, error);
	if (result == 0)
		remove_logs(draft);
	gputop_draft_close(&copy);
	return result;
}

static void *
write_batches(void *data)
{
	struct gputop_writer *writer = data;
	struct gputop_error error;
	int result = create_database(&writer->draft, &writer->database, &error);

	for (struct gputop_batch *batch; result == 0 && (batch = dequeue(writer));) {
		result = gputop_database_write(&writer->database, batch, &error);
		gputop_batch_free(batch);
		if (result == 0)
			result = gputop_draft_check_present(&writer->draft, &error);
	}
	if (result == 0)
		result = gputop_database_seal(&writer->database, writer->draft.fd, &error);
	if (result == -EBUSY)
		result = seal_copy(&writer->draft, &writer->database, &error);
	if (result < 0)
		set_failure(writer, result, &error);
	gputop_database_close(&writer->database);
	atomic_store(&writer->finished, true);
	return NULL;
}

static void
writer_free(struct gputop_writer *writer)
{
	if (writer->session)
		gputop_session_remove_consumer(writer->session, writer);
	gputop_batch_free(writer->queue);
	gputop_states_free(writer->states);
	gputop_draft_close(&writer->draft);
	free(writer->name);
	free(writer);
}

static struct gputop_writer *
writer_new(const char *path)
{
	struct gputop_writer *writer = gputop_alloc(1, sizeof(*writer));

	*writer = (struct gputop_writer){
		.name = gputop_strdup(path),
		.states = gputop_states_new(),
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.wake = PTHREAD_COND_INITIALIZER,
		.queue_end = &writer->queue,
	};
	writer->database.name = writer->name;
	return writer;
}

int
gputop_writer_open(struct gputop_session *session, const char *path, struct gputop_writer **opened,
		   struct gputop_error *error)
{
	struct gputop_writer *writer = writer_new(path);
	int result = gputop_draft_open(&writer->draft, writer->name, error);
	if (result == 0)
		result = gputop_draft_check_room(&writer->draft, MIN_ROOM_BYTES, error);
	if (result < 0) {
		writer_free(writer);
		return result;
	}
	writer->session = session;
	gputop_session_add_consumer(session, (struct gputop_consumer){ consume, writer });
	*opened = writer;
	return 0;
}

bool
gputop_writer_replaces(const struct gputop_writer *writer)
{
	return writer->draft.replaces;
}

void
gputop_writer_start(struct gputop_writer *writer)
{
	struct gputop_error error;

	if (writer->started)
		return;

	/* With SIGXFSZ blocked, a size limit is only an error. */
	int code = gputop_thread_start(&writer->thread, write_batches, writer);

	writer->started = code == 0;
	if (code)
		set_failure(writer,
			    gputop_fail(&error, code, "cannot start a thread to write %s: %s",
					writer->name, strerror(-code)),
			    &error);
}

int
gputop_writer_check(struct gputop_writer *writer, struct gputop_error *error)
{
	pthread_mutex_lock(&writer->lock);
	int failure = writer->failure;
	if (failure)
		*error = writer->error;
	pthread_mutex_unlock(&writer->lock);
	return failure;
}

int
gputop_writer_close(struct gputop_writer *writer, struct gputop_error *error)
{
	if (writer->started) {
		/* Summaries have to describe what the file holds: every frame, and no others. */
		if (writer->has_rows && gputop_writer_check(writer, error) == 0 &&
		    !writer->session->forgotten_contexts) {
			struct gputop_batch *batch = gputop_alloc(1, sizeof(*batch));

			gputop_summaries_write(batch, writer->session);
			enqueue(writer, batch);
		}
		pthread_mutex_lock(&writer->lock);
		writer->closing = true;
		pthread_cond_signal(&writer->wake);
		pthread_mutex_unlock(&writer->lock);
		pthread_join(writer->thread, NULL);
	}

	int result = gputop_writer_check(writer, error);
	writer_free(writer);
	return result;
}

/* A writer that has one batch, and no session. */
struct gputop_saving {
	struct gputop_writer *writer;
};

struct gputop_saving *
gputop_saving_begin_from(const struct gputop_session *session, const char *path, int64_t from_ns)
{
	struct gputop_saving *saving = gputop_alloc(1, sizeof(*saving));
	struct gputop_writer *writer = saving->writer = writer_new(path);
	struct gputop_error error;
	int result = gputop_draft_open(&writer->draft, writer->name, &error);

	if (result < 0) {
		set_failure(writer, result, &error);
		return saving;
	}
	enqueue(writer, collect_rows(session, writer->states, true, from_ns));
	writer->closing = true;
	gputop_writer_start(writer);
	return saving;
}

struct gputop_saving *
gputop_saving_begin(const struct gputop_session *session, const char *path)
{
	return gputop_saving_begin_from(session, path, INT64_MIN);
}

bool
gputop_saving_is_done(const struct gputop_saving *saving)
{
	return !saving->writer->started || atomic_load(&saving->writer->finished);
}

int
gputop_saving_end(struct gputop_saving *saving, struct gputop_error *error)
{
	struct gputop_writer *writer = saving->writer;

	free(saving);
	return gputop_writer_close(writer, error);
}

int
gputop_write_capture(const struct gputop_session *session, const char *path,
		     struct gputop_error *error)
{
	return gputop_saving_end(gputop_saving_begin(session, path), error);
}
