/* For the fuzz targets. */
#pragma once

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Returns the path of a scratch file that holds these bytes. */
const char *exercise_file(const uint8_t *data, size_t size);

/* Loads the file and, if that works, reports on it, compares it and exports it. */
void exercise(const char *path);
