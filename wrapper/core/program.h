/* What the probe knows of the process and the thread that it runs in. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define GPUTOP_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

/* Gives the program's name as it now calls itself, without its folder. */
void gputop_program_name(char *name, size_t size);
/* Returns the name in a command's first word, which it may shorten. */
const char *gputop_program_name_in(char *word);

uint32_t gputop_thread_id(void);
/* Call in a forked child. */
void gputop_thread_id_forget(void);
