/* What one context's GL can do, and the real functions by which the probe does it. */
#pragma once

#include "query/gl/quirks.h"

#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>
#include <GL/glext.h>
#include <stdbool.h>
#include <stdint.h>

/* From EXT_disjoint_timer_query, which the desktop headers lack. */
#define GPUTOP_GL_GPU_DISJOINT 0x8FBB

/* Decided by version and extension list, never by a function's address. */
enum gputop_gl_feature {
	GPUTOP_GL_HAS_TIMER = 1 << 0,
	GPUTOP_GL_HAS_DISJOINT = 1 << 1,
	GPUTOP_GL_HAS_GET_64 = 1 << 2,
	GPUTOP_GL_HAS_QUERY_BUFFER = 1 << 3,
	GPUTOP_GL_HAS_STATISTICS = 1 << 4,
	GPUTOP_GL_HAS_GEOMETRY = 1 << 5,
	GPUTOP_GL_HAS_TESSELLATION = 1 << 6,
	GPUTOP_GL_HAS_COMPUTE = 1 << 7,
	GPUTOP_GL_HAS_INTEL_QUERY = 1 << 8,
	GPUTOP_GL_HAS_AMD_MONITOR = 1 << 9,
	GPUTOP_GL_HAS_DEBUG = 1 << 10,
	GPUTOP_GL_HAS_PIXEL_BUFFER = 1 << 11,
	GPUTOP_GL_HAS_ATTACHMENT_INFO = 1 << 12,
	GPUTOP_GL_HAS_DIRECT_ACCESS = 1 << 13,
	GPUTOP_GL_HAS_VIEWPORT_ARRAY = 1 << 14,
	GPUTOP_GL_HAS_UUID = 1 << 15,
};

/* Why no query can be issued just now. */
enum gputop_gl_block {
	GPUTOP_GL_IN_PRIMITIVE = 1 << 0,
	GPUTOP_GL_IN_LIST = 1 << 1,
	GPUTOP_GL_ONLY_COMPILING = 1 << 2, /* with IN_LIST: commands are not executed */
	GPUTOP_GL_ABSENT = 1 << 3,         /* the context is not current on this thread */
	GPUTOP_GL_LOST = 1 << 4,
};

/* X(feature that needs the function or 0 for all, name without "gl" and ES's suffix) */
#define GPUTOP_GL_FUNCTIONS(X)                                                                     \
	X(0, GetError)                                                                             \
	X(0, GetIntegerv)                                                                          \
	X(0, GetString)                                                                            \
	X(0, IsEnabled)                                                                            \
	X(0, Enable)                                                                               \
	X(0, Disable)                                                                              \
	X(0, Scissor)                                                                              \
	X(GPUTOP_GL_HAS_TIMER | GPUTOP_GL_HAS_STATISTICS, GenQueries)                              \
	X(GPUTOP_GL_HAS_TIMER | GPUTOP_GL_HAS_STATISTICS, DeleteQueries)                           \
	X(GPUTOP_GL_HAS_TIMER | GPUTOP_GL_HAS_STATISTICS, GetQueryiv)                              \
	X(GPUTOP_GL_HAS_TIMER | GPUTOP_GL_HAS_STATISTICS, GetQueryObjectuiv)                       \
	X(GPUTOP_GL_HAS_TIMER, GetQueryObjectui64v)                                                \
	X(GPUTOP_GL_HAS_TIMER, QueryCounter)                                                       \
	X(GPUTOP_GL_HAS_STATISTICS, BeginQuery)                                                    \
	X(GPUTOP_GL_HAS_STATISTICS, EndQuery)                                                      \
	X(GPUTOP_GL_HAS_GET_64, GetInteger64v)                                                     \
	X(GPUTOP_GL_HAS_GET_64, FenceSync)                                                         \
	X(GPUTOP_GL_HAS_GET_64, ClientWaitSync)                                                    \
	X(GPUTOP_GL_HAS_GET_64, DeleteSync)                                                        \
	X(GPUTOP_GL_HAS_QUERY_BUFFER, BindBuffer)                                                  \
	X(GPUTOP_GL_HAS_QUERY_BUFFER, IsBuffer)                                                    \
	X(GPUTOP_GL_HAS_PIXEL_BUFFER, GetBufferParameteriv)                                        \
	X(GPUTOP_GL_HAS_DEBUG, DebugMessageCallback)                                               \
	X(GPUTOP_GL_HAS_DEBUG, DebugMessageControl)                                                \
	X(GPUTOP_GL_HAS_DEBUG, GetObjectLabel)                                                     \
	X(GPUTOP_GL_HAS_ATTACHMENT_INFO, GetFramebufferAttachmentParameteriv)                      \
	X(GPUTOP_GL_HAS_ATTACHMENT_INFO, BindRenderbuffer)                                         \
	X(GPUTOP_GL_HAS_ATTACHMENT_INFO, GetRenderbufferParameteriv)                               \
	X(GPUTOP_GL_HAS_ATTACHMENT_INFO, IsRenderbuffer)                                           \
	X(GPUTOP_GL_HAS_ATTACHMENT_INFO, IsTexture)                                                \
	X(GPUTOP_GL_HAS_ATTACHMENT_INFO, IsProgram)                                                \
	X(GPUTOP_GL_HAS_DIRECT_ACCESS, GetTexLevelParameteriv)                                     \
	X(GPUTOP_GL_HAS_DIRECT_ACCESS, GetTextureLevelParameteriv)                                 \
	X(GPUTOP_GL_HAS_DIRECT_ACCESS, GetNamedBufferParameteriv)                                  \
	X(GPUTOP_GL_HAS_VIEWPORT_ARRAY, ScissorIndexed)                                            \
	X(GPUTOP_GL_HAS_VIEWPORT_ARRAY, Enablei)                                                   \
	X(GPUTOP_GL_HAS_VIEWPORT_ARRAY, Disablei)                                                  \
	X(GPUTOP_GL_HAS_UUID, GetUnsignedBytei_vEXT)                                               \
	X(GPUTOP_GL_HAS_INTEL_QUERY, GetFirstPerfQueryIdINTEL)                                     \
	X(GPUTOP_GL_HAS_INTEL_QUERY, GetNextPerfQueryIdINTEL)                                      \
	X(GPUTOP_GL_HAS_INTEL_QUERY, GetPerfQueryInfoINTEL)                                        \
	X(GPUTOP_GL_HAS_INTEL_QUERY, GetPerfCounterInfoINTEL)                                      \
	X(GPUTOP_GL_HAS_INTEL_QUERY, CreatePerfQueryINTEL)                                         \
	X(GPUTOP_GL_HAS_INTEL_QUERY, DeletePerfQueryINTEL)                                         \
	X(GPUTOP_GL_HAS_INTEL_QUERY, BeginPerfQueryINTEL)                                          \
	X(GPUTOP_GL_HAS_INTEL_QUERY, EndPerfQueryINTEL)                                            \
	X(GPUTOP_GL_HAS_INTEL_QUERY, GetPerfQueryDataINTEL)                                        \
	X(GPUTOP_GL_HAS_AMD_MONITOR, GetPerfMonitorGroupsAMD)                                      \
	X(GPUTOP_GL_HAS_AMD_MONITOR, GetPerfMonitorGroupStringAMD)                                 \
	X(GPUTOP_GL_HAS_AMD_MONITOR, GetPerfMonitorCountersAMD)                                    \
	X(GPUTOP_GL_HAS_AMD_MONITOR, GetPerfMonitorCounterStringAMD)                               \
	X(GPUTOP_GL_HAS_AMD_MONITOR, GetPerfMonitorCounterInfoAMD)                                 \
	X(GPUTOP_GL_HAS_AMD_MONITOR, GenPerfMonitorsAMD)                                           \
	X(GPUTOP_GL_HAS_AMD_MONITOR, DeletePerfMonitorsAMD)                                        \
	X(GPUTOP_GL_HAS_AMD_MONITOR, SelectPerfMonitorCountersAMD)                                 \
	X(GPUTOP_GL_HAS_AMD_MONITOR, BeginPerfMonitorAMD)                                          \
	X(GPUTOP_GL_HAS_AMD_MONITOR, EndPerfMonitorAMD)                                            \
	X(GPUTOP_GL_HAS_AMD_MONITOR, GetPerfMonitorCounterDataAMD)

struct gputop_gl {
	uint32_t blocked;  /* enum gputop_gl_block */
	uint32_t features; /* enum gputop_gl_feature */
	uint32_t quirks;   /* enum gputop_quirk */
	int version;       /* 46 for 4.6 */
	bool es;
	bool has_lists;
	bool no_error;     /* KHR_no_error: a call that fails is undefined behaviour */
	GLenum kept_error; /* the program's, taken by a guard; its next glGetError gets it */
#define GPUTOP_GL_MEMBER(needed_by, name) __typeof__(gl##name) *(name);
	GPUTOP_GL_FUNCTIONS(GPUTOP_GL_MEMBER)
};

/* Examines the current context, with calls that cannot fail. Returns false if it is unusable. */
bool gputop_gl_load(struct gputop_gl *gl, void *(*resolve)(const char *name));

/* Is `word` in a list such as an extension string? The list may be NULL. */
bool gputop_list_has(const char *list, const char *word);

/*
 * Calls that can fail go between these two, which keep the program's pending error for it and
 * its debug output quiet. The second takes what the first returned, and says if all went well.
 */
bool gputop_gl_guard(struct gputop_gl *gl);
bool gputop_gl_unguard(struct gputop_gl *gl, bool muted);

static inline GLint
gputop_gl_integer(const struct gputop_gl *gl, GLenum name)
{
	GLint value = 0;

	gl->GetIntegerv(name, &value);
	return value;
}
