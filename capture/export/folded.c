/* CPU stacks as flame graph tools read them: "thread;outer;inner MICROSECONDS". */
#include "capture/export.h"
#include "model/cpu/request.h"
#include "model/text.h"
#include "util/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void
print_name(const char *name, FILE *out)
{
	char *printable = gputop_text_printable(*name ? name : GPUTOP_CPU_UNKNOWN);

	for (char *separator = printable; (separator = strchr(separator, ';'));)
		*separator = ':';
	fputs(printable, out);
	free(printable);
}

/* Returns the line without its value, to be freed. */
static char *
fold(const struct gputop_cpu *cpu, const struct gputop_cpu_weight *weight, size_t *size)
{
	uint32_t stacks[GPUTOP_CPU_MAX_DEPTH];
	size_t depth = 0;
	char *line;
	FILE *out = open_memstream(&line, size);

	for (uint32_t stack = weight->stack; stack != GPUTOP_NONE && depth < GPUTOP_COUNT(stacks);
	     stack = gputop_cpu_stack(cpu, stack)->caller)
		stacks[depth++] = stack;
	print_name(cpu->threads[weight->thread].name, out);
	while (depth--) {
		fputc(';', out);
		print_name(gputop_cpu_function(cpu, gputop_cpu_leaf(cpu, stacks[depth]))->name,
			   out);
	}
	fclose(out);
	return line;
}

static int
end(struct gputop_export *export, struct gputop_error *error)
{
	struct gputop_cpu_summary *summary;
	struct gputop_index lines = { 0 };
	int result = gputop_export_cpu_summary(export, &summary, error);

	if (result < 0)
		return result;

	const struct gputop_cpu_profile *samples =
		gputop_cpu_chosen_profile(summary, export->slow_frames);
	/* Stacks that differ only in line numbers or tasks fold into one. */
	int64_t *times_ns = gputop_alloc(samples->count, sizeof(*times_ns));
	for (size_t i = 0; i < samples->count; i++) {
		const struct gputop_cpu_weight *weight = &samples->weights[i];
		size_t size;

		if (!gputop_thread_in_process(export->session, weight->thread, export->process))
			continue;

		char *line = fold(summary->cpu, weight, &size);
		times_ns[gputop_index_add(&lines, line, size)] += weight->time_ns;
		free(line);
	}
	for (uint32_t i = 0; i < lines.count; i++)
		fprintf(export->out, "%s %" PRId64 "\n", (const char *)gputop_index_key(&lines, i),
			(times_ns[i] + GPUTOP_NS_PER_US / 2) / GPUTOP_NS_PER_US);
	free(times_ns);
	gputop_index_free(&lines);
	gputop_cpu_summary_free(summary);
	return 0;
}

const struct gputop_exporter gputop_folded_exporter = {
	.name = "folded",
	.stacks = true,
	.end = end,
};
