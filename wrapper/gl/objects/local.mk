# The ledger, which a probe for any API can use, and GL's use of it.
PROBE_LEDGER_FILES = \
	protocol/object_records.h \
	wrapper/core/objects.c \
	wrapper/core/objects.h \
	wrapper/core/objects_board.h \
	wrapper/core/objects_channel.c \
	wrapper/core/objects_groups.c \
	wrapper/core/objects_words.c

PROBE_GL_OBJECT_FILES = \
	wrapper/gl/objects/formats.c \
	wrapper/gl/objects/formats.h \
	wrapper/gl/objects/hooks.h \
	wrapper/gl/objects/lookup.c \
	wrapper/gl/objects/objects.c \
	wrapper/gl/objects/objects.h \
	wrapper/gl/objects/private.h \
	wrapper/gl/objects/shaders.c \
	wrapper/gl/objects/storage.c

HOOK_LISTS += wrapper/gl/objects/hooks.txt
PROBE_C_FILES += $(PROBE_LEDGER_FILES) $(PROBE_GL_OBJECT_FILES)
