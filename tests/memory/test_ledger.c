/* The probe's ledger, driven as the hooks drive it, with no GL behind it. */
#include "tests/harness/unit.h"
#include "util/clock.h"
#include "wrapper/core/objects_board.h"
#include "wrapper/core/settings.h"
#include "wrapper/gl/objects/private.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

const struct gputop_settings *
gputop_settings(void)
{
	static const struct gputop_settings settings = { .socket = "/dev/null/nobody listens" };

	return &settings;
}

/* Its functions are null, so a question to GL would crash the test. */
static const struct gputop_gl gl;
static uint64_t frames;
static struct gputop_gl_objects *objects;

static int
open_context(__attribute__((unused)) void **state)
{
	objects = calloc(1, sizeof(*objects));
	gputop_gl_objects_open(objects, NULL, &gl, &frames);
	return 0;
}

static int
close_context(__attribute__((unused)) void **state)
{
	gputop_gl_objects_close(objects);
	free(objects);
	return 0;
}

static int64_t
bytes_of(enum gputop_object_kind kind, GLuint name)
{
	const struct gputop_object *object = gputop_ledger_find(gputop_gl_key(objects, kind, name));

	return object ? object->bytes : -1;
}

static int64_t
set_level(GLint level, GLenum format, GLsizei width, GLsizei height)
{
	gputop_gl_texture_level(objects, GPUTOP_GL_TEXTURE(1, GL_TEXTURE_2D), level,
				GPUTOP_GL_IMAGE(format, width, height, 1));
	return bytes_of(GPUTOP_OBJECT_TEXTURE, 1);
}

static const char *
describe(struct gputop_gl_ref ref)
{
	static char text[GPUTOP_OBJECT_TEXT_BYTES];

	return gputop_gl_objects_describe(objects, ref, text) ? text : "nothing";
}

TEST(formats_have_their_sizes)
{
	static const struct {
		GLenum format, type;
		int64_t bytes; /* of 10x10 texels */
	} cases[] = {
		{ GL_RGBA8, 0, 400 },
		{ GL_RGB8, 0, 400 },
		{ GL_R8, 0, 100 },
		{ GL_RGB16F, 0, 800 },
		{ GL_RGBA32UI, 0, 1600 },
		{ GL_DEPTH32F_STENCIL8, 0, 800 },
		{ GL_LUMINANCE_ALPHA, 0, 200 },
		{ 4, 0, 400 },
		{ GL_RGB, GL_UNSIGNED_SHORT_5_6_5, 200 },
		{ GL_RGBA, GL_FLOAT, 1600 },
		{ GL_COMPRESSED_RGB_S3TC_DXT1_EXT, 0, 3 * 3 * 8 },
		{ GL_COMPRESSED_RGBA_BPTC_UNORM, 0, 3 * 3 * 16 },
		{ GL_COMPRESSED_RGBA_ASTC_8x5_KHR, 0, 2 * 2 * 16 },
	};

	for (size_t i = 0; i < GPUTOP_COUNT(cases); i++)
		assert_int_equal(gputop_gl_format_bytes(
					 gputop_gl_format(cases[i].format, cases[i].type), 10, 10),
				 cases[i].bytes);
}

TEST(levels_can_come_in_any_order_and_again)
{
	assert_int_equal(set_level(2, GL_R8, 1, 1), 1);
	assert_int_equal(set_level(1, GL_R8, 3, 1), 3 + 1);
	assert_int_equal(set_level(0, GL_R8, 7, 3), 21 + 3 + 1);
	assert_int_equal(set_level(1, GL_R8, 3, 1), 21 + 3 + 1);
	assert_int_equal(set_level(0, GL_R8, 0, 0), 3 + 1);
	assert_int_equal(set_level(0, GL_R8, -1, 5), 3 + 1);
	assert_int_equal(set_level(0, GL_R8, 1 << 20, 1 << 20), 3 + 1);
	assert_int_equal(set_level(40, GL_R8, 1, 1), 3 + 1);
}

TEST(only_a_volume_shrinks_in_depth)
{
	gputop_gl_texture_storage(objects, GPUTOP_GL_TEXTURE(1, GL_TEXTURE_3D), 3,
				  GPUTOP_GL_IMAGE(GL_R8, 4, 4, 4));
	gputop_gl_texture_storage(objects, GPUTOP_GL_TEXTURE(2, GL_TEXTURE_2D_ARRAY), 3,
				  GPUTOP_GL_IMAGE(GL_R8, 4, 4, 4));
	gputop_gl_texture_storage(objects, GPUTOP_GL_TEXTURE(3, GL_TEXTURE_1D_ARRAY), 3,
				  GPUTOP_GL_IMAGE(GL_R8, 4, 4, 1));
	assert_int_equal(bytes_of(GPUTOP_OBJECT_TEXTURE, 1), 64 + 8 + 1);
	assert_int_equal(bytes_of(GPUTOP_OBJECT_TEXTURE, 2), 4 * (16 + 4 + 1));
	assert_int_equal(bytes_of(GPUTOP_OBJECT_TEXTURE, 3), 4 * (4 + 2 + 1));
	/* Immutable storage stays as it is. */
	assert_int_equal(set_level(0, GL_R8, 100, 100), 64 + 8 + 1);
}

TEST(automatic_mipmaps_count)
{
	gputop_gl_bind_texture(objects, GL_TEXTURE_2D, 1);
	gputop_gl_want_mipmaps(objects, GL_TEXTURE_2D);
	assert_int_equal(set_level(0, GL_R8, 4, 4), 16 + 4 + 1);
}

TEST(each_target_keeps_a_binding_of_its_own)
{
	static const GLenum textures[] = {
		GL_TEXTURE_1D,
		GL_TEXTURE_2D,
		GL_TEXTURE_3D,
		GL_TEXTURE_CUBE_MAP,
		GL_TEXTURE_RECTANGLE,
		GL_TEXTURE_1D_ARRAY,
		GL_TEXTURE_2D_ARRAY,
		GL_TEXTURE_CUBE_MAP_ARRAY,
		GL_TEXTURE_2D_MULTISAMPLE,
		GL_TEXTURE_2D_MULTISAMPLE_ARRAY,
	};
	static const GLenum buffers[] = {
		GL_ARRAY_BUFFER,
		GL_ELEMENT_ARRAY_BUFFER,
		GL_PIXEL_PACK_BUFFER,
		GL_PIXEL_UNPACK_BUFFER,
		GL_UNIFORM_BUFFER,
		GL_TEXTURE_BUFFER,
		GL_TRANSFORM_FEEDBACK_BUFFER,
		GL_COPY_READ_BUFFER,
		GL_COPY_WRITE_BUFFER,
		GL_DRAW_INDIRECT_BUFFER,
		GL_SHADER_STORAGE_BUFFER,
		GL_DISPATCH_INDIRECT_BUFFER,
		GL_QUERY_BUFFER,
		GL_ATOMIC_COUNTER_BUFFER,
		GL_PARAMETER_BUFFER,
	};

	for (size_t i = 0; i < GPUTOP_COUNT(textures); i++)
		gputop_gl_bind_texture(objects, textures[i], textures[i]);
	gputop_gl_bind_texture(objects, GL_TEXTURE_BUFFER, 1);
	for (size_t i = 0; i < GPUTOP_COUNT(buffers); i++)
		gputop_gl_bind_buffer(objects, buffers[i], buffers[i]);
	for (size_t i = 0; i < GPUTOP_COUNT(textures); i++)
		assert_int_equal(gputop_gl_resolve(objects, GPUTOP_GL_BOUND(TEXTURE, textures[i])),
				 textures[i]);
	for (size_t i = 0; i < GPUTOP_COUNT(buffers); i++)
		assert_int_equal(gputop_gl_resolve(objects, GPUTOP_GL_BOUND(BUFFER, buffers[i])),
				 buffers[i]);
}

TEST(a_deleted_buffer_is_not_taken_for_its_successor)
{
	GLuint name = 5;

	gputop_gl_named_buffer_data(objects, name, 64 << 20);
	assert_string_equal(describe(GPUTOP_GL_NAMED(BUFFER, name)), "64 MiB buffer");
	gputop_gl_deleted(objects, GPUTOP_OBJECT_BUFFER, 1, &name);
	assert_string_equal(describe(GPUTOP_GL_NAMED(BUFFER, name)), "nothing");
	gputop_gl_named_buffer_data(objects, name, 64 << 20);
	assert_int_equal(bytes_of(GPUTOP_OBJECT_BUFFER, name), 64 << 20);
}

TEST(a_slow_upload_can_name_its_texture)
{
	set_level(0, GL_RGBA8, 4096, 2048);
	gputop_gl_labelled(objects, GL_TEXTURE, 1, 7, "terrain, and more");
	gputop_gl_bind_texture(objects, GL_TEXTURE_2D, 1);
	assert_string_equal(describe(GPUTOP_GL_BOUND(TEXTURE, GL_TEXTURE_2D)),
			    "4096x2048 RGBA8 'terrain'");
}

static void
compile(GLuint shader, GLenum type, GLsizei count, const GLchar *const *strings)
{
	gputop_gl_made_shader(objects, shader, type);
	gputop_gl_shader_source(objects, shader, count, strings, NULL);
	gputop_gl_shader_compiled(objects, shader, 100);
}

static struct gputop_shader_identity
identify(GLuint program, GLuint pipeline)
{
	struct gputop_shader_identity identity;

	gputop_gl_identify_shader(objects, program, pipeline, &identity);
	return identity;
}

static struct gputop_shader_identity
link_program(GLuint program, GLuint first, GLuint second)
{
	gputop_gl_made(objects, GPUTOP_OBJECT_PROGRAM, 1, &program);
	gputop_gl_shader_attached(objects, program, first);
	gputop_gl_shader_attached(objects, program, second);
	gputop_gl_program_linked(objects, program, 10);
	gputop_gl_build_awaited(objects, program, 1);
	gputop_gl_build_awaited(objects, program, 1);
	return identify(program, 0);
}

TEST(a_program_is_known_by_its_sources)
{
	compile(1, GL_VERTEX_SHADER, 1, (const char *[]){ "vertex" });
	compile(2, GL_FRAGMENT_SHADER, 1, (const char *[]){ "fragment" });
	compile(3, GL_FRAGMENT_SHADER, 2, (const char *[]){ "frag", "ment" });
	compile(4, GL_FRAGMENT_SHADER, 1, (const char *[]){ "other" });

	struct gputop_shader_identity first = link_program(10, 1, 2),
				      second = link_program(11, 3, 1);
	assert_int_equal(first.hash, second.hash);
	assert_int_not_equal(first.hash, link_program(12, 1, 4).hash);
	assert_int_equal(first.build_ns, 100 + 100 + 10 + 1);
	assert_int_equal(second.build_ns, 100 + 10 + 1);
	assert_int_equal(strlen(first.name), 8);
	assert_false(first.is_label);

	uint32_t generation = gputop_gl_shader_generation;
	gputop_gl_labelled(objects, GL_PROGRAM, 10, -1, "water");
	assert_int_not_equal(gputop_gl_shader_generation, generation);
	assert_string_equal(describe(GPUTOP_GL_NAMED(PROGRAM, 10)), "program water");

	/* Deleted shaders stay attached, and a deleted program can stay in use. */
	gputop_gl_deleted(objects, GPUTOP_OBJECT_SHADER, 2, (GLuint[]){ 1, 2 });
	gputop_gl_program_linked(objects, 10, 10);
	gputop_gl_deleted(objects, GPUTOP_OBJECT_PROGRAM, 1, (GLuint[]){ 10 });
	assert_int_equal(identify(10, 0).hash, first.hash);
	assert_string_equal(identify(10, 0).name, "water");
	assert_string_equal(identify(0, 0).name, "fixed function");
	assert_string_equal(identify(99, 0).name, "program 99");
}

TEST(code_for_an_unknown_name_is_not_read)
{
	const char *unreadable = (const char *)1;

	assert_int_equal(gputop_gl_shader_source(objects, 99, 1, &unreadable, NULL),
			 GPUTOP_UNKNOWN);
	gputop_gl_shader_binary(objects, 1, (GLuint[]){ 99 }, unreadable, 8);
	gputop_gl_program_binary(objects, 99, unreadable, 8, 5);
	gputop_gl_made_shader_program(objects, 0, GL_VERTEX_SHADER, 1, &unreadable, 5);

	gputop_gl_made_shader(objects, 99, GL_VERTEX_SHADER);
	assert_int_equal(gputop_gl_shader_source(objects, 99, 2, (const char *[]){ "abc", "defg" },
						 (GLint[]){ -1, 2 }),
			 5);
}

TEST(binaries_and_constants_tell_programs_apart)
{
	uint64_t hashes[2];

	gputop_gl_made(objects, GPUTOP_OBJECT_PROGRAM, 3, (GLuint[]){ 1, 2, 3 });
	gputop_gl_program_binary(objects, 1, "abc", 3, 5);
	gputop_gl_program_binary(objects, 2, "abc", 3, 5);
	gputop_gl_program_binary(objects, 3, "abd", 3, 5);
	assert_int_equal(identify(1, 0).hash, identify(2, 0).hash);
	assert_int_not_equal(identify(1, 0).hash, identify(3, 0).hash);

	for (GLuint value = 0; value < 2; value++) {
		GLuint shader = 10 + value;

		gputop_gl_made_shader(objects, shader, GL_COMPUTE_SHADER);
		gputop_gl_shader_binary(objects, 1, &shader, "SPIR-V", 6);
		gputop_gl_shader_specialized(objects, shader, "main", 1, (GLuint[]){ 0 }, &value,
					     5);
		hashes[value] = link_program(20 + value, shader, 0).hash;
	}
	assert_int_not_equal(hashes[0], hashes[1]);
}

TEST(a_pipeline_is_known_by_its_programs)
{
	gputop_gl_made_shader_program(objects, 1, GL_VERTEX_SHADER, 1, (const char *[]){ "a" }, 5);
	gputop_gl_made_shader_program(objects, 2, GL_FRAGMENT_SHADER, 1, (const char *[]){ "b" },
				      7);
	gputop_gl_made(objects, GPUTOP_OBJECT_PIPELINE, 1, (GLuint[]){ 1 });
	gputop_gl_pipeline_stages(objects, 1, GL_VERTEX_SHADER_BIT, 1);
	uint64_t half = identify(0, 1).hash;
	gputop_gl_pipeline_stages(objects, 1, GL_FRAGMENT_SHADER_BIT, 2);
	assert_int_not_equal(identify(0, 1).hash, half);
	assert_int_equal(identify(0, 1).build_ns, 12);

	gputop_gl_labelled(objects, GL_PROGRAM, 1, -1, "skin");
	assert_false(identify(0, 1).is_label);
	gputop_gl_labelled(objects, GL_PROGRAM, 2, -1, "water");
	assert_string_equal(identify(0, 1).name, "skin + water");
	/* A program in use overrides the pipeline. */
	assert_string_equal(identify(2, 1).name, "water");
}

static void
assert_board_holds(uint32_t count, int64_t bytes)
{
	const struct gputop_object_board *board = gputop_objects_board();

	for (size_t i = 0; i < GPUTOP_MAX_OBJECT_GROUPS; i++) {
		count -= board->tallies[i].now.count;
		bytes -= board->tallies[i].now.bytes;
	}
	assert_int_equal(count, 0);
	assert_int_equal(bytes, 0);
}

/* With far more shapes than there can be groups. */
TEST(the_board_adds_up_whatever_happens)
{
	static int64_t sizes[500];
	uint64_t seed = 1;
	uint32_t count = 0;
	int64_t bytes = 0;

	for (int i = 0; i < 30000; i++) {
		GLuint name = (GLuint)(next_random(&seed) % GPUTOP_COUNT(sizes)) + 1;
		GLsizei width = (GLsizei)(next_random(&seed) % 20000) + 1;
		char label[] = { (char)('a' + i % 26), (char)('a' + i / 26 % 26), 0 };

		frames += i % 10 == 0;
		if (i % 7 == 0) {
			gputop_gl_labelled(objects, GL_TEXTURE, name, -1, label);
		} else if (i % 3 == 0) {
			gputop_gl_deleted(objects, GPUTOP_OBJECT_TEXTURE, 1, &name);
			sizes[name - 1] = 0;
		} else {
			gputop_gl_texture_level(objects, GPUTOP_GL_TEXTURE(name, GL_TEXTURE_2D), 0,
						GPUTOP_GL_IMAGE(GL_R8, width, 1, 1));
			sizes[name - 1] = width;
		}
	}
	for (size_t i = 0; i < GPUTOP_COUNT(sizes); i++) {
		count += sizes[i] > 0;
		bytes += sizes[i];
	}
	assert_board_holds(count, bytes);
}

static long
peak_kib(void)
{
	struct rusage usage;

	getrusage(RUSAGE_SELF, &usage);
	return usage.ru_maxrss;
}

TEST(memory_is_bounded_with_millions_of_objects)
{
	long before_kib = peak_kib();

	for (GLuint name = 1; name <= GPUTOP_MAX_OBJECTS + 1000; name++)
		gputop_gl_made(objects, GPUTOP_OBJECT_BUFFER, 1, &name);
	assert_board_holds(GPUTOP_MAX_OBJECTS, 0);
	assert_int_equal(gputop_objects_board()->untracked, 1000);
	assert_in_range(peak_kib() - before_kib, 0, 64 << 10);
}

int
main(void)
{
#define IN_CONTEXT(test) cmocka_unit_test_setup_teardown(test, open_context, close_context)
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(formats_have_their_sizes),
		IN_CONTEXT(levels_can_come_in_any_order_and_again),
		IN_CONTEXT(only_a_volume_shrinks_in_depth),
		IN_CONTEXT(automatic_mipmaps_count),
		IN_CONTEXT(each_target_keeps_a_binding_of_its_own),
		IN_CONTEXT(a_deleted_buffer_is_not_taken_for_its_successor),
		IN_CONTEXT(a_slow_upload_can_name_its_texture),
		IN_CONTEXT(a_program_is_known_by_its_sources),
		IN_CONTEXT(code_for_an_unknown_name_is_not_read),
		IN_CONTEXT(binaries_and_constants_tell_programs_apart),
		IN_CONTEXT(a_pipeline_is_known_by_its_programs),
		IN_CONTEXT(the_board_adds_up_whatever_happens),
		IN_CONTEXT(memory_is_bounded_with_millions_of_objects),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
