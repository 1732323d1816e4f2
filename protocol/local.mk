# The program's side, which the probe compiles again with its own flags.
PROTOCOL_WRITER_SOURCES = \
	protocol/channel_map.c \
	protocol/channel_writer.c \
	protocol/ring.c \
	protocol/socket.c \
	util/log.c

libviewer_a_SOURCES += \
	$(PROTOCOL_WRITER_SOURCES) \
	protocol/channel.h \
	protocol/channel_map.h \
	protocol/channel_reader.c \
	protocol/counter.h \
	protocol/frame_records.h \
	protocol/record.h \
	protocol/ring.h \
	protocol/screen.h \
	protocol/socket.h \
	protocol/variables.h
