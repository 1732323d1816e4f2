# The folders of other back ends add their sources and libraries to these.
SAMPLER_BACKENDS =
SAMPLER_LIBS =

EXTRA_DIST += query/device/backend.h
