QUERY_GL_FILES = \
	query/gl/amd.c \
	query/gl/api.c \
	query/gl/api.h \
	query/gl/backend.h \
	query/gl/counters.c \
	query/gl/counters.h \
	query/gl/gpu_clock.c \
	query/gl/gpu_clock.h \
	query/gl/intel.c \
	query/gl/objects.c \
	query/gl/objects.h \
	query/gl/output.c \
	query/gl/output.h \
	query/gl/pipeline.c \
	query/gl/sets.c \
	query/gl/timer.c \
	query/gl/timer.h
