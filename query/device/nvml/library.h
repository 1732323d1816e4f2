/* NVML, loaded at run time. */
#pragma once

#include "query/device/backend.h"
#include "query/device/nvml/api.h"

/* An older driver lacks some of these. */
extern struct gputop_nvml {
#define MEMBER(name, ...)                                                                          \
	int (*name)(__VA_ARGS__); /* NOLINT(bugprone-macro-parentheses): a name                    \
				   */
	NVML_FUNCTIONS(MEMBER)
#undef MEMBER
} gputop_nvml;

#define NVML(name, ...) (gputop_nvml.name ? gputop_nvml.name(__VA_ARGS__) : NVML_FUNCTION_NOT_FOUND)

/* Loads and initialises it. Returns 0, or a negative errno with `problem` set. */
int gputop_nvml_start(struct gputop_problem *problem);

/* The reason and the remedy for a result; NULL for success. */
const char *gputop_nvml_explain(int result);
