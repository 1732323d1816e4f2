include wrapper/core/local.mk
include wrapper/gl/local.mk
