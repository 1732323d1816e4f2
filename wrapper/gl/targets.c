#include "util/hash.h"
#include "wrapper/gl/probe.h"

#include <stdio.h>
#include <string.h>

/* A program that keeps making new targets would otherwise have new passes without end. */
#define MAX_ORDINAL 64U

static uint64_t
object_bit(GLuint object)
{
	return UINT64_C(1) << object % 64;
}

/*
 * The one that it has under another viewport, or that its image had while only being cleared
 * through another framebuffer, or else the lowest that is free.
 */
static uint32_t
choose_ordinal(const struct gputop_targets *targets, const struct gputop_kept_target *fresh)
{
	uint64_t taken = 0;

	for (const struct gputop_kept_target *kept = targets->kept;
	     kept < targets->kept + targets->kept_count; kept++) {
		if (kept->description != fresh->description)
			continue;
		if (kept->image == fresh->image && (kept->target.object == fresh->target.object ||
						    (kept->image && !kept->has_drawn)))
			return kept->ordinal;
		taken |= UINT64_C(1) << (kept->ordinal - 1);
	}
	return ~taken ? (uint32_t)__builtin_ctzll(~taken) + 1 : MAX_ORDINAL;
}

static __attribute__((cold, noinline)) uint32_t
add_name(struct gputop_probe *probe, const struct gputop_render_target *target)
{
	struct gputop_targets *targets = &probe->targets;
	struct gputop_kept_target fresh = { *target, .ordinal = 1 };
	char name[GPUTOP_MAX_NAME_BYTES];

	if (gputop_target_describe(&probe->gl, target, name, sizeof(name), &fresh.image)) {
		size_t length = strlen(name);

		fresh.description = gputop_hash(GPUTOP_HASH_START, name, length);
		fresh.ordinal = choose_ordinal(targets, &fresh);
		if (fresh.ordinal > 1)
			snprintf(name + length, sizeof(name) - length, " #%u%s", fresh.ordinal,
				 fresh.ordinal == MAX_ORDINAL ? " and later" : "");
	}
	fresh.name = gputop_output_name(&probe->writer.output, name, sizeof(name));
	if (probe->gl.blocked)
		return fresh.name;

	/* Once it is full, the first half stays: those are the targets that a program began with.
	 */
	if (targets->kept_count < GPUTOP_MAX_KEPT_TARGETS)
		targets->latest = targets->kept_count++;
	else
		targets->latest = GPUTOP_MAX_KEPT_TARGETS - 1 -
				  targets->next_replaced++ % (GPUTOP_MAX_KEPT_TARGETS / 2);
	targets->kept[targets->latest] = fresh;
	targets->kept_objects |= object_bit(target->object) | object_bit(fresh.image);
	return fresh.name;
}

static bool
is_kept_at(const struct gputop_targets *targets, uint32_t at,
	   const struct gputop_render_target *target)
{
	return memcmp(&targets->kept[at].target, target, sizeof(*target)) == 0;
}

static __attribute__((noinline)) uint32_t
find_name(struct gputop_probe *probe, const struct gputop_render_target *target)
{
	struct gputop_targets *targets = &probe->targets;

	for (uint32_t at = 0; at < targets->kept_count; at++) {
		if (is_kept_at(targets, at, target)) {
			targets->latest = targets->kept[targets->latest].follower = at;
			return targets->kept[at].name;
		}
	}
	return add_name(probe, target);
}

/* Frames repeat their order. */
static inline uint32_t
name_of(struct gputop_probe *probe, const struct gputop_render_target *target)
{
	struct gputop_targets *targets = &probe->targets;
	uint32_t at = targets->kept[targets->latest].follower;

	if (GPUTOP_RARELY(at >= targets->kept_count || !is_kept_at(targets, at, target)))
		return find_name(probe, target);
	targets->latest = at;
	return targets->kept[at].name;
}

uint32_t
gputop_targets_name(struct gputop_probe *probe)
{
	return name_of(probe,
		       &(struct gputop_render_target){ .object = probe->targets.framebuffer,
						       .attachment = probe->targets.attachment,
						       .viewport = probe->viewport });
}

static bool
is_named_after(const struct gputop_kept_target *kept, GLenum kind, GLuint object)
{
	if (kind == GL_TEXTURE || kind == GL_RENDERBUFFER)
		return kept->image == object;
	return kept->target.object == object &&
	       (kept->target.is_program ? kind == GL_PROGRAM || kind == GL_PROGRAM_OBJECT_EXT
					: kind == GL_FRAMEBUFFER);
}

/* Naming a pass again makes a threaded driver wait, so only those that are affected go. */
void
gputop_targets_forget(struct gputop_probe *probe, GLenum kind, GLsizei count, const GLuint *objects)
{
	struct gputop_targets *targets = &probe->targets;

	for (GLsizei i = 0; objects && i < count; i++) {
		if (!objects[i] || !(targets->kept_objects & object_bit(objects[i])))
			continue;
		for (uint32_t at = targets->kept_count; at-- > 0;)
			if (is_named_after(&targets->kept[at], kind, objects[i]))
				targets->kept[at] = targets->kept[--targets->kept_count];
	}
}

/*
 * Does all but the end's timestamp, and returns whether that is due. The name waits until now,
 * because a pass often clears before it sets its viewport.
 */
static inline __attribute__((always_inline)) bool
name_pass(struct gputop_probe *probe)
{
	struct gputop_targets *targets = &probe->targets;

	gputop_probe_unready(probe);
	if (!targets->is_open)
		return false;
	targets->is_open = false;
	gputop_probe_next_run(probe);
	if (GPUTOP_RARELY(gputop_passes_end_skipped(&probe->passes)))
		return false;
	if (!targets->current.is_program)
		targets->current.viewport = gputop_probe_drawn_viewport(probe);

	uint32_t name = name_of(probe, &targets->current);
	if (probe->passes.open[0].record)
		probe->passes.open[0].record->name = (uint16_t)name;
	if (probe->draws != targets->draws_before)
		targets->kept[targets->latest].has_drawn = true;
	return true;
}

void
gputop_targets_end_pass(struct gputop_probe *probe)
{
	if (name_pass(probe))
		gputop_probe_end_pass(probe, 0);
}

/* A run that is timed has ended by now, unless the program had no passes until this one. */
static inline __attribute__((always_inline)) void
keep_open(struct gputop_probe *probe, GLuint object, uint32_t attachment, bool is_program)
{
	struct gputop_targets *targets = &probe->targets;

	if (GPUTOP_RARELY(targets->is_open)) {
		if (targets->current.object == object && targets->current.is_program == is_program)
			return;
		gputop_targets_end_pass(probe);
	}
	if (GPUTOP_RARELY(probe->shaders.timed))
		gputop_shaders_end_run(probe);
	if (!gputop_passes_skip(&probe->passes))
		gputop_probe_begin_pass(probe, 0, 0);
	targets->draws_before = probe->draws;
	targets->current = (struct gputop_render_target){ object, attachment, is_program };
	targets->is_open = true;
}

void
gputop_targets_work(struct gputop_probe *probe)
{
	keep_open(probe, probe->targets.framebuffer, probe->targets.attachment, false);
}

void
gputop_targets_dispatch(struct gputop_probe *probe)
{
	if (probe->targets.has_groups)
		return;
	probe->targets.is_active = true;
	keep_open(probe, probe->shaders.program, 0, true);
}

static void
end_drawing_pass(struct gputop_probe *probe)
{
	if (!probe->targets.current.is_program)
		gputop_targets_end_pass(probe);
	gputop_probe_unready(probe);
}

bool
gputop_targets_bind(struct gputop_probe *probe, GLuint framebuffer)
{
	if (framebuffer == probe->targets.framebuffer)
		return false;

	bool ends_pass = false;
	if (probe->targets.current.is_program)
		gputop_probe_unready(probe);
	else
		ends_pass = name_pass(probe);
	probe->targets.framebuffer = framebuffer;
	probe->targets.attachment = 0;
	probe->targets.is_active = !probe->targets.has_groups;
	return ends_pass;
}

void
gputop_targets_attach(struct gputop_probe *probe, GLuint object, GLint level)
{
	end_drawing_pass(probe);
	probe->targets.attachment = object * 32 + (uint32_t)level + 2;
}

void
gputop_targets_delete(struct gputop_probe *probe, GLsizei count, const GLuint *framebuffers)
{
	for (GLsizei i = 0; framebuffers && i < count; i++)
		if (framebuffers[i] == probe->targets.framebuffer && gputop_targets_bind(probe, 0))
			gputop_probe_end_pass(probe, 0);
	gputop_targets_forget(probe, GL_FRAMEBUFFER, count, framebuffers);
}

void
gputop_targets_yield_to_groups(struct gputop_probe *probe)
{
	gputop_targets_end_pass(probe);
	gputop_passes_forget_frame(&probe->passes);
	probe->targets.has_groups = true;
	probe->targets.is_active = false;
	probe->refuses_passes = probe->gl.quirks & GPUTOP_QUIRK_STAMP_SUBMITS;
}
