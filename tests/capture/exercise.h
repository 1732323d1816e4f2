/* For the fuzz targets. */
#pragma once

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Returns the path of a scratch file that holds these bytes. */
const char *exercise_file(const uint8_t *data, size_t size);

/* Exports the file in some format, reports on it or compares it, as any number picks. */
void exercise(const char *path, size_t choice);
