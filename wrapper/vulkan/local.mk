# The layer is built for each word size, by the rules of wrapper/loader/local.mk.
VULKAN_LAYER_FILES = \
	query/vulkan/api.c \
	query/vulkan/api.h \
	query/vulkan/clock.c \
	query/vulkan/clock.h \
	query/vulkan/mapped.c \
	query/vulkan/mapped.h \
	query/vulkan/queries.c \
	query/vulkan/queries.h \
	wrapper/core/statistics.h \
	wrapper/vulkan/batch.c \
	wrapper/vulkan/calls.c \
	wrapper/vulkan/calls.h \
	wrapper/vulkan/chain.c \
	wrapper/vulkan/chain.h \
	wrapper/vulkan/commands.c \
	wrapper/vulkan/commands.h \
	wrapper/vulkan/device.c \
	wrapper/vulkan/device.h \
	wrapper/vulkan/draws.c \
	wrapper/vulkan/frames.c \
	wrapper/vulkan/frames.h \
	wrapper/vulkan/hooks.h \
	wrapper/vulkan/instance.c \
	wrapper/vulkan/instance.h \
	wrapper/vulkan/labels.c \
	wrapper/vulkan/lock.h \
	wrapper/vulkan/map.c \
	wrapper/vulkan/map.h \
	wrapper/vulkan/memory.c \
	wrapper/vulkan/objects.c \
	wrapper/vulkan/objects.h \
	wrapper/vulkan/overlay.c \
	wrapper/vulkan/overlay.h \
	wrapper/vulkan/passes.c \
	wrapper/vulkan/pipelines.c \
	wrapper/vulkan/present.c \
	wrapper/vulkan/process.c \
	wrapper/vulkan/process.h \
	wrapper/vulkan/queues.c \
	wrapper/vulkan/queues.h \
	wrapper/vulkan/request.c \
	wrapper/vulkan/request.h \
	wrapper/vulkan/results.c \
	wrapper/vulkan/results.h \
	wrapper/vulkan/sampling.c \
	wrapper/vulkan/sampling.h \
	wrapper/vulkan/spans.c \
	wrapper/vulkan/spans.h \
	wrapper/vulkan/storage.c \
	wrapper/vulkan/storage.h \
	wrapper/vulkan/submit.c \
	wrapper/vulkan/targets.c \
	wrapper/vulkan/trace.c \
	wrapper/vulkan/waits.c

abi/%/libgputop-vulkan.so: $(call probe_objects,$(VULKAN_LAYER_FILES) $(PROBE_CORE_FILES) \
		$(PROBE_LEDGER_FILES) $(PROTOCOL_WRITER_SOURCES) wrapper/loader/install.c)
	$(probe_link)

# The loader takes only one layer of a name, so each word size has its own.
abi/%/gputop-vulkan.json: wrapper/vulkan/manifest.json.in
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
		sed 's/@ABI@/$*/; s,@FOLDER@,$(if $(filter native,$*),,$*/),' $< >$@

# The launcher puts WRAPPERSDIR/share in XDG_DATA_DIRS.
vulkan_manifest = $(DESTDIR)$(wrappersdir)/share/vulkan/implicit_layer.d/gputop-$(1).json
vulkan_layer = $(DESTDIR)$(wrappersdir)/$(if $(filter native,$(1)),,$(1)/)libgputop-vulkan.so

VULKAN_TARGETS =
if HAVE_VULKAN
VULKAN_TARGETS += $(PROBE_ABIS:%=abi/%/libgputop-vulkan.so) $(PROBE_ABIS:%=abi/%/gputop-vulkan.json)
INSTALL_TARGETS += install-vulkan
UNINSTALL_TARGETS += uninstall-vulkan
endif
wrappers: $(VULKAN_TARGETS)

install-vulkan: $(VULKAN_TARGETS)
	$(foreach abi,$(PROBE_ABIS), \
		$(INSTALL_PROGRAM) -D -m 644 abi/$(abi)/libgputop-vulkan.so '$(call vulkan_layer,$(abi))' && \
		$(INSTALL_DATA) -D abi/$(abi)/gputop-vulkan.json '$(call vulkan_manifest,$(abi))' &&) :
uninstall-vulkan:
	rm -f $(foreach abi,$(PROBE_ABIS),'$(call vulkan_layer,$(abi))' '$(call vulkan_manifest,$(abi))')

gputop_SOURCES += launcher/doctor/vulkan.c launcher/doctor/vulkan.h \
	launcher/program/vulkan.c launcher/program/vulkan.h
EXTRA_DIST += $(VULKAN_LAYER_FILES) wrapper/vulkan/manifest.json.in
