#include "wrapper/gl/g_hooks.h"
#include "wrapper/gl/message_filter.h"
#include "wrapper/gl/probe.h"

#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define INBOX_BYTES (64U << 10)
#define MAX_TEXT_BYTES 1024U
#define MAX_LOGGED 1024U

static const GLenum collected_types[] = { GL_DEBUG_TYPE_PERFORMANCE, GL_DEBUG_TYPE_ERROR };

struct logged_message {
	GLenum source, type, severity;
	GLuint id;
	char *text;
};

struct gputop_messages {
	const struct gputop_gl *gl;
	/* A driver can call back from its own threads. No GL or program code runs under this. */
	pthread_mutex_t lock;

	bool is_on;
	GLDEBUGPROC callback;
	const void *callback_data;
	struct gputop_message_filter filters[GPUTOP_COUNT(collected_types)];
	uint32_t log_limit, log_first, log_count;
	struct logged_message log[MAX_LOGGED];

	_Atomic uint32_t inbox_bytes;
	bool inbox_overflowed;
	_Alignas(8) char inbox[INBOX_BYTES];
};

static void
add_to_inbox(struct gputop_messages *messages, struct logged_message message, size_t length)
{
	uint32_t used = messages->inbox_bytes;
	union gputop_record_buffer record;

	record.message = (struct gputop_message_record){
		.header = { GPUTOP_RECORD_MESSAGE, sizeof(record.message), message.severity },
		.time_ns = gputop_now_ns(),
		.gl_type = message.type,
		.id = message.id,
	};
	while (length > 0 && message.text[length - 1] == '\n')
		length--;
	gputop_record_append(&record, message.text,
			     length < MAX_TEXT_BYTES ? length : MAX_TEXT_BYTES);
	if (gputop_record_finish(&record)->size > INBOX_BYTES - used) {
		messages->inbox_overflowed = true;
		return;
	}
	memcpy(messages->inbox + used, &record, record.header.size);
	messages->inbox_bytes = used + record.header.size;
}

static void
add_to_log(struct gputop_messages *messages, struct logged_message message, size_t length)
{
	if (messages->log_count < messages->log_limit &&
	    (message.text = strndup(message.text, length)))
		messages->log[(messages->log_first + messages->log_count++) % MAX_LOGGED] = message;
}

static void GLAPIENTRY
receive(GLenum source, GLenum type, GLuint id, GLenum severity, GLsizei length, const GLchar *text,
	const void *data)
{
	struct gputop_messages *messages = (struct gputop_messages *)data;
	struct logged_message message = { source, type, severity, id, (char *)text };
	size_t text_length = strnlen(text, length < 0 ? INT_MAX : length);

	pthread_mutex_lock(&messages->lock);
	GLDEBUGPROC callback = messages->callback;
	const void *callback_data = messages->callback_data;
	bool is_wanted = messages->is_on;

	for (size_t i = 0; i < GPUTOP_COUNT(collected_types); i++) {
		if (type != collected_types[i])
			continue;
		add_to_inbox(messages, message, text_length);
		is_wanted &=
			gputop_message_filter_allows(&messages->filters[i], source, id, severity);
	}
	if (is_wanted && !callback)
		add_to_log(messages, message, text_length);
	pthread_mutex_unlock(&messages->lock);

	if (is_wanted && callback)
		callback(source, type, id, severity, length, text, callback_data);
}

static void
enable_collected(const struct gputop_gl *gl)
{
	for (size_t i = 0; i < GPUTOP_COUNT(collected_types); i++)
		gl->DebugMessageControl(GL_DONT_CARE, collected_types[i], GL_DONT_CARE, 0, NULL,
					GL_TRUE);
}

struct gputop_messages *
gputop_messages_start(const struct gputop_gl *gl, struct gputop_output *output, bool forced_debug)
{
	if (!(gl->features & GPUTOP_GL_HAS_DEBUG) || gl->no_error) {
		gputop_output_notice(output, GPUTOP_TOPIC_MESSAGES, "No driver messages: %s.",
				     gl->no_error
					     ? "a KHR_no_error context cannot be a debug context"
					     : "this driver lacks GL_KHR_debug");
		return NULL;
	}

	struct gputop_messages *messages = calloc(1, sizeof(*messages));
	if (!messages)
		return NULL;

	GLuint limit = gputop_gl_integer(gl, GL_MAX_DEBUG_LOGGED_MESSAGES);
	messages->gl = gl;
	for (size_t i = 0; i < GPUTOP_COUNT(collected_types); i++)
		messages->filters[i].type = collected_types[i];
	messages->log_limit = limit < MAX_LOGGED ? limit : MAX_LOGGED;
	messages->is_on = !forced_debug && gl->IsEnabled(GL_DEBUG_OUTPUT);
	pthread_mutex_init(&messages->lock, NULL);

	gl->DebugMessageCallback(receive, messages);
	enable_collected(gl);
	gl->Enable(GL_DEBUG_OUTPUT);
	return messages;
}

static void
drop_oldest_logged(struct gputop_messages *messages)
{
	free(messages->log[messages->log_first].text);
	messages->log_first = (messages->log_first + 1) % MAX_LOGGED;
	messages->log_count--;
}

void
gputop_messages_free(struct gputop_messages *messages)
{
	while (messages->log_count > 0)
		drop_oldest_logged(messages);
	free(messages);
}

void
gputop_messages_after_fork(struct gputop_messages *messages)
{
	pthread_mutex_init(&messages->lock, NULL);
	messages->inbox_bytes = 0;
}

void
gputop_messages_publish(struct gputop_messages *messages, struct gputop_output *output,
			uint64_t frame)
{
	if (atomic_load_explicit(&messages->inbox_bytes, memory_order_relaxed) == 0)
		return;

	pthread_mutex_lock(&messages->lock);
	for (uint32_t at = 0; at < messages->inbox_bytes;) {
		struct gputop_message_record *record = (void *)(messages->inbox + at);

		record->frame = frame;
		gputop_output_write(output, &record->header);
		at += record->header.size;
	}
	if (messages->inbox_overflowed)
		gputop_output_notice(
			output, GPUTOP_TOPIC_MESSAGES,
			"The driver sent over %u KiB of messages in one frame. The rest were "
			"dropped, so their counts are too low.",
			INBOX_BYTES >> 10);
	messages->inbox_bytes = 0;
	messages->inbox_overflowed = false;
	pthread_mutex_unlock(&messages->lock);
}

void
gputop_messages_switch(struct gputop_messages *messages, bool is_on)
{
	pthread_mutex_lock(&messages->lock);
	messages->is_on = is_on;
	pthread_mutex_unlock(&messages->lock);
	if (!is_on)
		messages->gl->Enable(GL_DEBUG_OUTPUT);
}

void
gputop_messages_leave_group(struct gputop_messages *messages, int depth)
{
	pthread_mutex_lock(&messages->lock);
	for (size_t i = 0; i < GPUTOP_COUNT(collected_types); i++)
		gputop_message_filter_leave_group(&messages->filters[i], depth);
	pthread_mutex_unlock(&messages->lock);
}

GLint
gputop_messages_get_integer(struct gputop_messages *messages, GLenum name)
{
	GLint value = 0;

	pthread_mutex_lock(&messages->lock);
	if (name == GL_DEBUG_OUTPUT)
		value = messages->is_on;
	else if (name == GL_DEBUG_LOGGED_MESSAGES)
		value = (GLint)messages->log_count;
	else if (messages->log_count > 0)
		value = (GLint)strlen(messages->log[messages->log_first].text) + 1;
	pthread_mutex_unlock(&messages->lock);
	return value;
}

void
gputop_messages_get_pointer(struct gputop_messages *messages, GLenum name, void **pointer)
{
	if (pointer && name == GL_DEBUG_CALLBACK_FUNCTION)
		*pointer = (void *)messages->callback;
	else if (pointer && name == GL_DEBUG_CALLBACK_USER_PARAM)
		*pointer = (void *)messages->callback_data;
}

static struct gputop_messages *
current_messages(void)
{
	return gputop_current.probe ? gputop_current.probe->messages : NULL;
}

/* Threaded drivers deliver messages late. Any query waits for those that came before it. */
static void
lock_after_pending(struct gputop_messages *messages)
{
	gputop_gl_integer(messages->gl, GL_DEBUG_LOGGED_MESSAGES);
	pthread_mutex_lock(&messages->lock);
}

void
gputop_handle_glDebugMessageCallback(gputop_glDebugMessageCallback_fn *real, GLDEBUGPROC callback,
				     const void *data)
{
	struct gputop_messages *messages = current_messages();

	if (!messages) {
		real(callback, data);
		return;
	}
	lock_after_pending(messages);
	messages->callback = callback;
	messages->callback_data = data;
	pthread_mutex_unlock(&messages->lock);
}

void
gputop_handle_glDebugMessageControl(gputop_glDebugMessageControl_fn *real, GLenum source,
				    GLenum type, GLenum severity, GLsizei count, const GLuint *ids,
				    GLboolean enabled)
{
	struct gputop_messages *messages = current_messages();

	real(source, type, severity, count, ids, enabled);
	if (!messages)
		return;
	enable_collected(messages->gl);

	struct gputop_filter_rule rule = {
		.source = source,
		.severity = severity,
		.is_enabled = enabled,
		.depth = gputop_current.probe->debug_depth,
	};
	lock_after_pending(messages);
	for (size_t i = 0; i < GPUTOP_COUNT(collected_types); i++)
		gputop_message_filter_control(&messages->filters[i], rule, type, count, ids);
	pthread_mutex_unlock(&messages->lock);
}

GLuint
gputop_handle_glGetDebugMessageLog(gputop_glGetDebugMessageLog_fn *real, GLuint count, GLsizei room,
				   GLenum *sources, GLenum *types, GLuint *ids, GLenum *severities,
				   GLsizei *lengths, GLchar *texts)
{
	struct gputop_messages *messages = current_messages();
	/* The driver's own log is empty, but it checks the arguments. */
	GLuint done = real(count, room, sources, types, ids, severities, lengths, texts);

	if (!messages || done > 0)
		return done;

	pthread_mutex_lock(&messages->lock);
	for (; done < count && messages->log_count > 0; done++) {
		const struct logged_message *next = &messages->log[messages->log_first];
		GLsizei size = (GLsizei)strlen(next->text) + 1;

		if (texts && size > room)
			break;
		if (texts) {
			texts = mempcpy(texts, next->text, size);
			room -= size;
		}
		if (sources)
			sources[done] = next->source;
		if (types)
			types[done] = next->type;
		if (ids)
			ids[done] = next->id;
		if (severities)
			severities[done] = next->severity;
		if (lengths)
			lengths[done] = size;
		drop_oldest_logged(messages);
	}
	pthread_mutex_unlock(&messages->lock);
	return done;
}
