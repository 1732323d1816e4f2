libviewer_a_SOURCES += \
	model/frames/analysis.c \
	model/frames/analysis.h \
	model/frames/assembler.c \
	model/frames/assembler.h \
	model/frames/breakdown.c \
	model/frames/breakdown.h \
	model/frames/cause.c \
	model/frames/cause.h \
	model/frames/context.c \
	model/frames/context.h \
	model/frames/decoder.c \
	model/frames/decoder.h \
	model/frames/experiment.c \
	model/frames/experiment.h \
	model/frames/figures.h \
	model/frames/frame.c \
	model/frames/frame.h \
	model/frames/hitch.c \
	model/frames/hitch.h \
	model/frames/shared_work.c \
	model/frames/shared_work.h \
	model/frames/thread_time.c \
	model/frames/thread_time.h \
	model/frames/verdict.c \
	model/frames/verdict.h \
	model/frames/verdict_wording.c \
	model/frames/verdict_wording.h
