/* Numbers as spreadsheets write them, with either decimal mark and with grouped digits. */
#pragma once

#include <stdbool.h>

/* Is the cell empty, or a word for "no value" such as NA? */
bool gputop_cell_is_absent(const char *cell);

/* Reads a finite number whose decimal mark is `mark`, '.' or ','. */
bool gputop_cell_number(const char *cell, char mark, double *value);

/* Returns the only decimal mark with which the cell is a number, or 0. */
char gputop_cell_mark(const char *cell);
