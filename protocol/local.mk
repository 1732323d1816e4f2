# Compiled once for each thing that uses it: gputop, the probe and the sampler.
PROTOCOL_WRITER_SOURCES = \
	protocol/log.c

libviewer_a_SOURCES += $(PROTOCOL_WRITER_SOURCES)
