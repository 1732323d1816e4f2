#include "launcher/doctor/verify.h"

#include "capture/json.h"
#include "launcher/command.h"
#include "launcher/doctor/checks.h"
#include "launcher/doctor/verify_checks.h"
#include "model/text.h"
#include "util/files.h"
#include "util/memory.h"

#include <ctype.h>
#include <math.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

bool gputop_doctor_verifies;

const struct gputop_option_group gputop_verify_option = {
	"Verifying",
	(const struct gputop_option[]){
		{ "verify", 0, NULL, "compare gputop's figures for known loads with the clock",
		  gputop_option_switch, &gputop_doctor_verifies },
		{ NULL },
	},
};

static const struct {
	const char *name;
	enum gputop_load_watch watch;
} loads[GPUTOP_VERIFY_LOAD_COUNT] = {
	[GPUTOP_VERIFY_DRAWS] = { "draw", GPUTOP_LOAD_IN_FULL },
	/* Apart, as on some drivers one dispatch puts all of a context's times in doubt. */
	[GPUTOP_VERIFY_COMPUTE] = { "compute", GPUTOP_LOAD_AS_USUAL },
	[GPUTOP_VERIFY_COST] = { "cost", GPUTOP_LOAD_AS_USUAL },
	[GPUTOP_VERIFY_COST_UNWATCHED] = { "cost", GPUTOP_LOAD_UNWATCHED },
};

static const char *const result_names[] = {
	[GPUTOP_CHECK_OK] = "passed",
	[GPUTOP_CHECK_FAILED] = "failed",
	[GPUTOP_CHECK_NOTE] = "not_tried",
};

struct verification {
	json_t *apis; /* NULL for text */
	size_t counts[GPUTOP_COUNT(result_names)];
};

/* Takes over `text`, and returns it with "..." wherever `word` stands alone. */
static char *
without_word(char *text, const char *word)
{
	size_t length = strlen(word);

	for (size_t at = 0; length && text[at]; at++) {
		if (strncmp(text + at, word, length) != 0 ||
		    isalnum((unsigned char)text[at + length]) ||
		    (at && isalnum((unsigned char)text[at - 1])))
			continue;

		char *shorter = gputop_format("%.*s...%s", (int)at, text, text + at + length);
		free(text);
		text = shorter;
		at += 2;
	}
	return text;
}

/* Drivers' and gputop's own messages can hold paths. The result is to be freed. */
static char *
anonymous(const char *text)
{
	const struct passwd *account = getuid() ? getpwuid(getuid()) : NULL;
	char *result = gputop_text_printable(text);
	struct utsname system;

	if (account && strlen(account->pw_dir) > 1)
		result = without_word(result, account->pw_dir);
	if (account)
		result = without_word(result, account->pw_name);
	return uname(&system) == 0 ? without_word(result, system.nodename) : result;
}

static char *
with_unit(double value, const char *unit, char text[64])
{
	if (isnan(value))
		return gputop_print_into(text, 64, "unknown");
	return gputop_print_into(text, 64, "%.*f%s%s", fabs(value) < 100 && *unit ? 1 : 0, value,
				 *unit && *unit != '%' ? " " : "", unit);
}

static void
print_line(const struct gputop_verify_check *check, enum gputop_doctor_result result,
	   const struct gputop_verify_figures *figures, const char *reason)
{
	char ours[64], theirs[64];

	if (reason)
		gputop_doctor_line(result, "%s: not tried: %s", check->label, reason);
	else
		gputop_doctor_line(result, "%s: gputop %s, %s %s", check->label,
				   with_unit(figures->reported, check->unit, ours),
				   check->reference,
				   with_unit(figures->expected, check->unit, theirs));
}

static void
add_line(struct verification *verification, json_t *lines, const struct gputop_verify_check *check,
	 const struct gputop_load_run *runs)
{
	const struct gputop_load_run *run = &runs[check->load];
	struct gputop_verify_figures figures = { NAN, NAN, NAN, NAN, run->failure.message };

	if (run->frames)
		figures = check->compare(run);

	char *reason = figures.obstacle ? anonymous(figures.obstacle) : NULL;
	bool agrees = figures.reported >= figures.least && figures.reported <= figures.most;
	enum gputop_doctor_result result = reason   ? GPUTOP_CHECK_NOTE
					   : agrees ? GPUTOP_CHECK_OK
						    : GPUTOP_CHECK_FAILED;

	verification->counts[result]++;
	if (lines)
		json_array_append_new(lines,
				      json_pack("{ss ss ss so so so so so}", "name", check->key,
						"result", result_names[result], "unit", check->unit,
						"reported", gputop_json_number(figures.reported),
						"expected", gputop_json_number(figures.expected),
						"least", gputop_json_number(figures.least), "most",
						gputop_json_number(figures.most), "reason",
						gputop_json_text(reason)));
	else
		print_line(check, result, &figures, reason);
	free(reason);
}

static char *
describe_driver(const struct gputop_load_run *run)
{
	if (!run->frames)
		return NULL;

	const struct gputop_context *context = run->frames->stream->context;
	char text[1024];
	return anonymous(GPUTOP_PRINT(text, "%s, %s",
				      gputop_context_info(context, GPUTOP_INFO_RENDERER, "?"),
				      gputop_context_info(context, GPUTOP_INFO_VERSION, "?")));
}

static void
verify_api(struct verification *verification, const char *api, const char *title)
{
	struct gputop_load_run *runs = gputop_alloc(GPUTOP_VERIFY_LOAD_COUNT, sizeof(*runs));
	json_t *lines = verification->apis ? json_array() : NULL;

	for (size_t i = 0; i < GPUTOP_VERIFY_LOAD_COUNT; i++)
		gputop_load_run(&runs[i], api, loads[i].name, loads[i].watch);

	char *driver = describe_driver(runs), heading[1100];
	if (lines)
		json_array_append_new(verification->apis,
				      json_pack("{ss so so}", "api", api, "driver",
						gputop_json_text(driver), "checks", lines));
	else
		gputop_doctor_heading(GPUTOP_PRINT(heading, "%s%s%s", title, driver ? ": " : "",
						   driver ? driver : ""));
	for (const struct gputop_verify_check *check = gputop_verify_checks; check->key; check++)
		add_line(verification, lines, check, runs);
	for (size_t i = 0; i < GPUTOP_VERIFY_LOAD_COUNT; i++)
		gputop_load_run_free(&runs[i]);
	free(driver);
	free(runs);
}

int
gputop_doctor_verify(void)
{
	struct verification verification = { gputop_common.json ? json_array() : NULL };
	const size_t *counts = verification.counts;
	struct utsname system = { 0 };

	uname(&system);
	if (!verification.apis)
		printf("gputop %s on Linux %s, %s\n", PACKAGE_VERSION, system.release,
		       system.machine);
	verify_api(&verification, "gl", "OpenGL");
	verify_api(&verification, "vulkan", "Vulkan");
	if (verification.apis)
		gputop_json_print(json_pack("{si ss so so so}", "version", GPUTOP_JSON_VERSION,
					    "gputop", PACKAGE_VERSION, "kernel",
					    gputop_json_text(system.release), "machine",
					    gputop_json_text(system.machine), "apis",
					    verification.apis),
				  stdout);
	else
		printf("\n%zu passed, %zu failed, %zu not tried\n", counts[GPUTOP_CHECK_OK],
		       counts[GPUTOP_CHECK_FAILED], counts[GPUTOP_CHECK_NOTE]);
	return counts[GPUTOP_CHECK_FAILED] ? GPUTOP_EXIT_FAILED : 0;
}
