#include "query/gl/api.h"

#include "util/clock.h"

#include <stdio.h>
#include <string.h>

#define NEVER 1000

static const struct source {
	uint32_t features;
	int desktop_version, es_version;
	const char *extension;
} sources[] = {
	{ GPUTOP_GL_HAS_TIMER, 33, NEVER, "GL_ARB_timer_query" },
	{ GPUTOP_GL_HAS_TIMER | GPUTOP_GL_HAS_DISJOINT, NEVER, NEVER,
	  "GL_EXT_disjoint_timer_query" },
	{ GPUTOP_GL_HAS_GET_64, 32, 30, "GL_ARB_sync" },
	{ GPUTOP_GL_HAS_QUERY_BUFFER, 44, NEVER, "GL_ARB_query_buffer_object" },
	{ GPUTOP_GL_HAS_QUERY_BUFFER, NEVER, NEVER, "GL_AMD_query_buffer_object" },
	{ GPUTOP_GL_HAS_STATISTICS, 46, NEVER, "GL_ARB_pipeline_statistics_query" },
	{ GPUTOP_GL_HAS_GEOMETRY, 32, NEVER, "" },
	{ GPUTOP_GL_HAS_TESSELLATION, 40, NEVER, "GL_ARB_tessellation_shader" },
	{ GPUTOP_GL_HAS_COMPUTE, 43, NEVER, "GL_ARB_compute_shader" },
	{ GPUTOP_GL_HAS_INTEL_QUERY, NEVER, NEVER, "GL_INTEL_performance_query" },
	{ GPUTOP_GL_HAS_AMD_MONITOR, NEVER, NEVER, "GL_AMD_performance_monitor" },
	{ GPUTOP_GL_HAS_DEBUG, 43, 32, "GL_KHR_debug" },
	{ GPUTOP_GL_HAS_PIXEL_BUFFER, 21, 30, "" },
	{ GPUTOP_GL_HAS_ATTACHMENT_INFO, 30, 30, "GL_ARB_framebuffer_object" },
	{ GPUTOP_GL_HAS_DIRECT_ACCESS, 45, NEVER, "GL_ARB_direct_state_access" },
	{ GPUTOP_GL_HAS_VIEWPORT_ARRAY, 41, NEVER, "" },
	{ GPUTOP_GL_HAS_UUID, NEVER, NEVER, "GL_EXT_memory_object" },
};

bool
gputop_list_has(const char *list, const char *word)
{
	size_t length = strlen(word);

	for (const char *at = list; at && length && (at = strstr(at, word)); at += length)
		if ((at == list || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0'))
			return true;
	return false;
}

static void
read_version(struct gputop_gl *gl, const char *text)
{
	const char *number = strpbrk(text, "123456789");

	gl->es = strncmp(text, "OpenGL ES", 9) == 0;
	if (number && number[1] == '.' && number[2] >= '0' && number[2] <= '9')
		gl->version = (number[0] - '0') * 10 + number[2] - '0';
}

static void
add_features(struct gputop_gl *gl, const char *extensions)
{
	for (const struct source *from = sources; from < sources + GPUTOP_COUNT(sources); from++)
		if (gl->version >= (gl->es ? from->es_version : from->desktop_version) ||
		    gputop_list_has(extensions, from->extension))
			gl->features |= from->features;
}

static void
read_features(struct gputop_gl *gl, void *(*resolve)(const char *name))
{
	/* A core profile refuses to give the list whole. */
	if (gl->es || gl->version < 30) {
		add_features(gl, (const char *)gl->GetString(GL_EXTENSIONS));
		return;
	}

	__typeof__(glGetStringi) *get_string = (__typeof__(get_string))resolve("glGetStringi");
	add_features(gl, NULL);
	for (GLint i = get_string ? gputop_gl_integer(gl, GL_NUM_EXTENSIONS) : 0; i-- > 0;)
		add_features(gl, (const char *)get_string(GL_EXTENSIONS, i));
}

/* In OpenGL ES, timer queries and (before 3.2) debug output exist only under a suffix. */
static const char *
suffix(const struct gputop_gl *gl, uint32_t needed_by)
{
	if (gl->es && needed_by & GPUTOP_GL_HAS_TIMER)
		return "EXT";
	return gl->es && gl->version < 32 && needed_by & GPUTOP_GL_HAS_DEBUG ? "KHR" : "";
}

static void *
load(struct gputop_gl *gl, void *(*resolve)(const char *name), uint32_t needed_by, const char *name)
{
	char full_name[64];

	if (needed_by && !(gl->features & needed_by))
		return NULL;
	snprintf(full_name, sizeof(full_name), "gl%s%s", name, suffix(gl, needed_by));

	void *function = resolve(full_name);
	if (!function)
		gl->features &= ~needed_by;
	return function;
}

static void
read_flags(struct gputop_gl *gl)
{
	if (gl->version >= (gl->es ? 32 : 30))
		gl->no_error =
			gputop_gl_integer(gl, GL_CONTEXT_FLAGS) & GL_CONTEXT_FLAG_NO_ERROR_BIT;
	gl->has_lists =
		!gl->es && (gl->version < 32 || !(gputop_gl_integer(gl, GL_CONTEXT_PROFILE_MASK) &
						  GL_CONTEXT_CORE_PROFILE_BIT));
}

bool
gputop_gl_load(struct gputop_gl *gl, void *(*resolve)(const char *name))
{
	gl->GetString = (__typeof__(gl->GetString))resolve("glGetString");
	gl->GetIntegerv = (__typeof__(gl->GetIntegerv))resolve("glGetIntegerv");

	const GLubyte *version = gl->GetString ? gl->GetString(GL_VERSION) : NULL;
	if (!version || !gl->GetIntegerv)
		return false;
	read_version(gl, (const char *)version);
	read_features(gl, resolve);
	read_flags(gl);

#define LOAD(needed_by, name) gl->name = (__typeof__(gl->name))load(gl, resolve, needed_by, #name);
	GPUTOP_GL_FUNCTIONS(LOAD)
	return gl->GetError && gl->IsEnabled && gl->Enable && gl->Disable && gl->Scissor;
}

bool
gputop_gl_guard(struct gputop_gl *gl)
{
	GLenum pending = gl->GetError();
	bool muted = gl->features & GPUTOP_GL_HAS_DEBUG && gl->IsEnabled(GL_DEBUG_OUTPUT);

	/* As in the driver, the first error stays until the program reads it. */
	if (gl->kept_error == GL_NO_ERROR)
		gl->kept_error = pending;
	if (muted)
		gl->Disable(GL_DEBUG_OUTPUT);
	return muted;
}

bool
gputop_gl_unguard(struct gputop_gl *gl, bool muted)
{
	GLenum error = gl->GetError();

	if (error == GL_CONTEXT_LOST)
		gl->blocked |= GPUTOP_GL_LOST;
	else if (muted)
		gl->Enable(GL_DEBUG_OUTPUT);
	return error == GL_NO_ERROR;
}
