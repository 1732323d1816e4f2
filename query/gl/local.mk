QUERY_GL_FILES = \
	query/gl/amd.c \
	query/gl/api.c \
	query/gl/api.h \
	query/gl/backend.h \
	query/gl/counters.c \
	query/gl/counters.h \
	query/gl/intel.c \
	query/gl/pipeline.c \
	query/gl/query_pool.c \
	query/gl/query_pool.h \
	query/gl/quirks.c \
	query/gl/quirks.h \
	query/gl/sets.c \
	query/gl/timer.c \
	query/gl/timer.h
