libviewer_a_SOURCES += \
	protocol/cpu_code.c \
	protocol/cpu_code.h \
	protocol/cpu_events.c \
	protocol/cpu_events.h \
	protocol/cpu_records.h \
	protocol/cpu_waits.h

if HAVE_CPU
libviewer_a_SOURCES += \
	query/cpu/calls.c \
	query/cpu/calls.h \
	query/cpu/channel.c \
	query/cpu/channel.h \
	query/cpu/counters.c \
	query/cpu/counters.h \
	query/cpu/debug_files.c \
	query/cpu/debug_files.h \
	query/cpu/instructions.c \
	query/cpu/instructions.h \
	query/cpu/jit_map.c \
	query/cpu/jit_map.h \
	query/cpu/load.c \
	query/cpu/load.h \
	query/cpu/look.c \
	query/cpu/look.h \
	query/cpu/module.h \
	query/cpu/modules.c \
	query/cpu/modules.h \
	query/cpu/names.c \
	query/cpu/names.h \
	query/cpu/perf.c \
	query/cpu/perf.h \
	query/cpu/perf_records.c \
	query/cpu/perf_records.h \
	query/cpu/proc.c \
	query/cpu/proc.h \
	query/cpu/process.c \
	query/cpu/process.h \
	query/cpu/resolver.c \
	query/cpu/resolver.h \
	query/cpu/rust.c \
	query/cpu/rust.h \
	query/cpu/symbols.c \
	query/cpu/symbols.h \
	query/cpu/target.c \
	query/cpu/target.h \
	query/cpu/thread.h \
	query/cpu/unwind.c \
	query/cpu/unwind.h
endif
