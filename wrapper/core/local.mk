# What a probe for any API needs. None of it includes a GL header.
PROBE_CORE_FILES = \
	wrapper/core/budget.c \
	wrapper/core/budget.h \
	wrapper/core/calls.c \
	wrapper/core/calls.h \
	wrapper/core/cpu_clock.c \
	wrapper/core/cpu_clock.h \
	wrapper/core/frame_writer.c \
	wrapper/core/frame_writer.h \
	wrapper/core/gpu_clock.c \
	wrapper/core/gpu_clock.h \
	wrapper/core/group_names.c \
	wrapper/core/group_names.h \
	wrapper/core/list.h \
	wrapper/core/marks.c \
	wrapper/core/marks.h \
	wrapper/core/output.c \
	wrapper/core/output.h \
	wrapper/core/passes.c \
	wrapper/core/passes.h \
	wrapper/core/program.c \
	wrapper/core/program.h \
	wrapper/core/server.c \
	wrapper/core/server.h \
	wrapper/core/settings.c \
	wrapper/core/settings.h \
	wrapper/core/shader_times.c \
	wrapper/core/shader_times.h \
	wrapper/core/slice.h \
	wrapper/core/spin.c \
	wrapper/core/spin.h \
	wrapper/core/statistics.h \
	wrapper/core/stopwatch.c \
	wrapper/core/stopwatch.h
