# The program's side, which the probe compiles again with its own flags.
PROTOCOL_WRITER_SOURCES = \
	protocol/channel_map.c \
	protocol/channel_writer.c \
	protocol/log.c \
	protocol/ring.c \
	protocol/socket.c

libviewer_a_SOURCES += \
	$(PROTOCOL_WRITER_SOURCES) \
	protocol/channel.h \
	protocol/channel_map.h \
	protocol/channel_reader.c \
	protocol/clock.h \
	protocol/counter.h \
	protocol/gl_records.h \
	protocol/log.h \
	protocol/record.h \
	protocol/ring.h \
	protocol/socket.h \
	protocol/variables.h
