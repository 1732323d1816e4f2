/* How a test watches and steers the driver. */
#include "tests/intel/ze_driver/driver.h"

#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static FILE *
open_file(const char *name, const char *mode)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", getenv("ZE_TEST_FOLDER"), name);
	return fopen(path, mode);
}

static void
append(const char *name, const char *function, const char *text)
{
	FILE *file = open_file(name, "ae");

	if (file) {
		fprintf(file, "%s%s\n", function, text);
		fclose(file);
	}
}

ze_result_t
enter(const char *function)
{
	FILE *file = open_file(function, "re");
	char plan[32] = "";

	append("calls", function, "");
	if (!file)
		return ZE_RESULT_SUCCESS;
	plan[fread(plan, 1, sizeof(plan) - 1, file)] = '\0';
	fclose(file);
	while (strcmp(plan, "hang") == 0)
		pause();
	if (strcmp(plan, "crash") == 0) {
		signal(SIGSEGV, SIG_DFL); /* a sanitizer's report would look like one of gputop's */
		raise(SIGSEGV);
	}
	return (ze_result_t)strtol(plan, NULL, 0);
}

ze_result_t
breach(const char *function, const char *rule)
{
	append("breaches", function, rule);
	return ZE_RESULT_ERROR_INVALID_ARGUMENT;
}

bool
oddity(const char *name)
{
	FILE *file = open_file(name, "re");

	if (file)
		fclose(file);
	return file != NULL;
}
