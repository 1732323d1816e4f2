/* Programs that use KHR_debug themselves, which --debug-context must not disturb. */
#include "tests/probe/scenario.h"

#include <stdio.h>

static void
send_all_kinds(const struct surface *surface, const char *text)
{
	static const GLenum types[] = { GL_DEBUG_TYPE_PERFORMANCE, GL_DEBUG_TYPE_OTHER };
	static const GLenum severities[] = { GL_DEBUG_SEVERITY_LOW, GL_DEBUG_SEVERITY_HIGH };

	for (GLuint kind = 0; kind < 8; kind++)
		glDebugMessageInsert(GL_DEBUG_SOURCE_APPLICATION, types[kind % 2], kind / 4,
				     severities[kind / 2 % 2], -1, text);
	play_frames(surface, 2, 9);
}

static void
control(GLenum type, GLenum severity, bool is_enabled)
{
	glDebugMessageControl(GL_DONT_CARE, type, severity, 0, NULL, is_enabled);
}

static void
filters(struct surface *surface)
{
	GLuint id = 1;

	print_messages("message");
	send_all_kinds(surface, "by default");
	control(GL_DONT_CARE, GL_DONT_CARE, false);
	send_all_kinds(surface, "all off");
	glDebugMessageControl(GL_DEBUG_SOURCE_APPLICATION, GL_DEBUG_TYPE_PERFORMANCE, GL_DONT_CARE,
			      1, &id, GL_TRUE);
	send_all_kinds(surface, "one id on");

	glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 7, -1, "scope");
	control(GL_DEBUG_TYPE_PERFORMANCE, GL_DEBUG_SEVERITY_LOW, true);
	control(GL_DONT_CARE, GL_DEBUG_SEVERITY_HIGH, false);
	send_all_kinds(surface, "in a group");
	glPopDebugGroup();
	send_all_kinds(surface, "after the group");

	control(GL_DONT_CARE, GL_DONT_CARE, true);
	glDisable(GL_DEBUG_OUTPUT);
	send_all_kinds(surface, "switched off");
	observe(surface);
	glEnable(GL_DEBUG_OUTPUT);
	send_all_kinds(surface, "switched on");
	observe(surface);
}

static void
print_log(GLuint count, GLsizei room)
{
	GLenum types[8] = { 0 };
	GLsizei lengths[8] = { 0 };
	GLchar texts[256] = "";
	GLint next_length = -1;
	GLuint got = glGetDebugMessageLog(count, room, NULL, types, NULL, NULL, lengths, texts);

	glGetIntegerv(GL_DEBUG_NEXT_LOGGED_MESSAGE_LENGTH, &next_length);
	printf("got:%u first:%s next_length:%d", got, texts, next_length);
	for (GLuint i = 0; i < got; i++)
		printf(" %x:%d", types[i], lengths[i]);
	printf("\n");
}

static void
message_log(struct surface *surface)
{
	void *callback = &callback;

	glEnable(GL_DEBUG_OUTPUT_SYNCHRONOUS);
	control(GL_DONT_CARE, GL_DONT_CARE, false);
	glDebugMessageControl(GL_DEBUG_SOURCE_APPLICATION, GL_DONT_CARE, GL_DEBUG_SEVERITY_HIGH, 0,
			      NULL, GL_TRUE);
	while (glGetDebugMessageLog(1, 0, NULL, NULL, NULL, NULL, NULL, NULL))
		continue;
	glGetPointerv(GL_DEBUG_CALLBACK_FUNCTION, &callback);
	printf("has_callback:%d\n", callback != NULL);

	for (int round = 0; round < 6; round++)
		send_all_kinds(surface, round % 2 ? "short" : "somewhat longer");
	observe(surface);
	print_log(3, 256);
	print_log(8, 20);
	print_log(8, 2);
	print_log(8, -1);
	print_log(8, 256);
	observe(surface);
}

static void
ordinary_context(struct surface *surface)
{
	void *tag = NULL;

	observe(surface);
	print_messages("unwanted");
	glGetPointerv(GL_DEBUG_CALLBACK_USER_PARAM, &tag);
	printf("tag:%s\n", (const char *)tag);
	for (int round = 0; round < 6; round++)
		send_all_kinds(surface, "nobody listens");
	observe(surface);
}

const struct scenario debug_hazards[] = {
	{ "filters", filters, .debug = true },
	{ "message-log", message_log, .debug = true },
	{ "ordinary-context", ordinary_context },
	{ 0 },
};
