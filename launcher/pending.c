/* Weak stand-ins for the parts that are not linked yet. */
#include "launcher/pending.h"
#include "launcher/terminal/terminal.h"
#include "launcher/commands.h"
#include "capture/json.h"
#define WEAK __attribute__((weak))
static const struct gputop_option none[1];
static const struct gputop_option_group *const no_groups[1];
static int absent(const struct gputop_words *w, struct gputop_error *e) { (void)w; return gputop_fail(e, -1, "not built"); }
WEAK const struct gputop_service gputop_cpu_service = {0}, gputop_device_service = {0}, gputop_recorder_service = {0}, gputop_terminal_service = {0};
WEAK const struct gputop_option_group gputop_cpu_options = {0, none}, gputop_device_options = {0, none}, gputop_device_print_options = {0, none};
WEAK const struct gputop_decoder gputop_cpu_decoder = {0};
WEAK const struct gputop_command gputop_report_command = {"report", "", "", no_groups, 0, absent}, gputop_export_command = {"export", "", "", no_groups, 0, absent}, gputop_compare_command = {"compare", "", "", no_groups, 0, absent}, gputop_view_command = {"view", "", "", no_groups, 0, absent}, gputop_doctor_command = {"doctor", "", "", no_groups, 0, absent};
WEAK bool gputop_cpu_requested(void) { return false; }
WEAK bool gputop_device_prints(bool a, bool b) { return a && b && false; }
WEAK int gputop_device_print(bool a, struct gputop_error *e) { (void)a; return absent(0, e); }
WEAK const char *gputop_terminal_obstacle(void) { return "not built"; }
WEAK json_t *gputop_json_report(const struct gputop_summary *s) { (void)s; return json_object(); }
WEAK int gputop_device_survey(struct gputop_session *s, struct gputop_error *e) { (void)s; return absent(0, e); }
