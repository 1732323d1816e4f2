/* Frames with so many calls that the probe only counts most of them. */
#include "tests/probe/scenario.h"
#include "util/clock.h"

#include <stdio.h>
#include <stdlib.h>

enum {
	PROGRAMS = 4,
	MIXED_FRAMES = 300,
	MIXED_STEPS = 400,
};

static GLuint programs[PROGRAMS], framebuffers[3], buffer, list;
static int identities[PROGRAMS], bound;

/* What the program knows that it did. */
static struct {
	long draws[PROGRAMS + 1], binds, uploads[2], bytes[2];
} done;

static void
make_program(int place, int identity)
{
	char label[32], fragment[64];

	snprintf(label, sizeof(label), "shader %d", identity);
	snprintf(fragment, sizeof(fragment), "out vec4 color; void main() { color = vec4(%d); }",
		 identity);
	identities[place] = identity;
	programs[place] =
		link_labelled(label, false, "void main() { gl_Position = vec4(0); }", fragment);
}

static void
use(int place)
{
	glUseProgram(programs[bound = place]);
	done.binds++;
}

static void
upload(bool is_named, int bytes)
{
	static const char data[64];

	if (is_named)
		glNamedBufferSubData(buffer, 0, bytes, data);
	else
		glBufferSubData(GL_COPY_WRITE_BUFFER, 0, bytes, data);
	done.uploads[is_named]++;
	done.bytes[is_named] += bytes;
}

static void
take_rare_step(const struct surface *surface, const struct surface *other, int step)
{
	if (step == 0) {
		glFlush();
	} else if (step == 1) {
		surface_bind(surface);
	} else if (step == 2) {
		surface_bind(other);
		surface_bind(surface);
	} else if (step == 3) {
		struct surface passing = surface_open(surface->options);

		surface_bind(surface);
		use(bound);
		surface_destroy_context(&passing);
	} else {
		/* This bind does not take effect. */
		glNewList(list, GL_COMPILE);
		glUseProgram(programs[(bound + 1) % PROGRAMS]);
		glEndList();
		done.binds++;
	}
}

static void
take_step(const struct surface *surface, const struct surface *other)
{
	int step = (int)(random() % 1000), choice = (int)(random() % 60);

	if (step < 500) {
		for (int i = 0; i <= choice % 5; i++, done.draws[identities[bound]]++)
			draw(3);
	} else if (step < 700) {
		use(choice % PROGRAMS);
	} else if (step < 940) {
		upload(choice % 10 == 0, 1 + choice);
	} else if (step < 970) {
		glClear(GL_COLOR_BUFFER_BIT);
	} else if (step < 996) {
		glBindFramebuffer(GL_FRAMEBUFFER,
				  framebuffers[choice % GPUTOP_COUNT(framebuffers)]);
	} else if (choice % 5 != 3 || choice == 3) {
		take_rare_step(surface, other, choice % 5);
	}
}

/* A seeded mix of calls. It prints its own totals, as JSON. */
static void
mixed_calls(struct surface *surface)
{
	struct surface other = surface_open(surface->options);

	surface_bind(surface);
	srandom(14);
	for (int i = 0; i < PROGRAMS; i++)
		make_program(i, i);
	for (size_t i = 0; i < GPUTOP_COUNT(framebuffers); i++)
		framebuffers[i] = make_framebuffer(8, 8, GL_RGBA8);
	list = glGenLists(1);
	glGenBuffers(1, &buffer);
	glBindBuffer(GL_COPY_WRITE_BUFFER, buffer);
	glBufferData(GL_COPY_WRITE_BUFFER, 64, NULL, GL_DYNAMIC_DRAW);
	use(0);
	for (int frame = 0; frame < MIXED_FRAMES; frame++) {
		for (int step = 0; step < MIXED_STEPS; step++) {
			take_step(surface, &other);
			if (frame == MIXED_FRAMES / 2 && step == MIXED_STEPS / 2) {
				/* Mesa gives the next program this one's name. */
				use(0);
				glDeleteProgram(programs[1]);
				make_program(1, PROGRAMS);
			}
		}
		surface_swap(surface);
	}
	printf("{\"binds\": %ld, \"uploads\": [[%ld, %ld], [%ld, %ld]], \"draws\": [", done.binds,
	       done.uploads[0], done.bytes[0], done.uploads[1], done.bytes[1]);
	for (int i = 0; i <= PROGRAMS; i++)
		printf("%ld%s", done.draws[i], i < PROGRAMS ? ", " : "]}\n");
}

/* Shader 0's draws take 1 ms or, after binds that draw nothing, 5 ms. Shader 1's take 1 ms. */
static void
empty_runs(struct surface *surface)
{
	static const GLint firsts[5];
	static const GLsizei counts[] = { 3, 3, 3, 3, 3 };

	make_program(0, 0);
	make_program(1, 1);
	for (int frame = 0; frame < 600; frame++) {
		sleep_ms(3); /* pays for a few samples */
		for (int run = 0; run < 60; run++) {
			for (int i = 0; run % 4 == 0 && i < 4; i++)
				use(i % 2);
			use(run % 2);
			if (run % 4 == 0)
				glMultiDrawArrays(GL_TRIANGLES, firsts, counts, 5);
			else
				draw(3);
		}
		surface_swap(surface);
	}
}

/* One pipeline, whose fragment stage changes for each draw. */
static void
changing_stages(struct surface *surface)
{
	const char *sources[] = {
		"#version 330\nvoid main() { gl_Position = vec4(0); }",
		"#version 330\nout vec4 color; void main() { color = vec4(0); }",
		"#version 330\nout vec4 color; void main() { color = vec4(1); }",
	};
	GLuint pipeline;

	for (int i = 0; i < 3; i++)
		programs[i] = glCreateShaderProgramv(i ? GL_FRAGMENT_SHADER : GL_VERTEX_SHADER, 1,
						     &sources[i]);
	glUseProgram(0);
	glGenProgramPipelines(1, &pipeline);
	glBindProgramPipeline(pipeline);
	glUseProgramStages(pipeline, GL_VERTEX_SHADER_BIT, programs[0]);
	for (int frame = 0; frame < 300; frame++) {
		sleep_ms(3);
		for (int run = 0; run < 200; run++) {
			glUseProgramStages(pipeline, GL_FRAGMENT_SHADER_BIT, programs[1 + run % 2]);
			draw(3);
		}
		surface_swap(surface);
	}
}

const struct scenario crowds[] = {
	{ "changing-stages", changing_stages },
	{ "mixed-calls", mixed_calls, .needs_compatibility = true },
	{ "empty-runs", empty_runs, .needs_compatibility = true },
	{ 0 },
};
