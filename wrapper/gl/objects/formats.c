#include "wrapper/gl/objects/formats.h"

#include "util/clock.h"

/* From OpenGL ES's extensions, which the desktop headers lack. */
#define GLES_BGRA8 0x93A1
#define GLES_ETC1 0x8D64
#define GLES_HALF_FLOAT 0x8D61

/* clang-format off */
#define PLAIN(name, bytes) { GL_##name, #name, bytes }
#define BLOCKS(suffix, name, bytes) { GL_COMPRESSED_##suffix, name, bytes, 4, 4 }
#define ASTC(w, h) \
	{ GL_COMPRESSED_RGBA_ASTC_##w##x##h##_KHR, "ASTC " #w "x" #h, 16, w, h }, \
	{ GL_COMPRESSED_SRGB8_ALPHA8_ASTC_##w##x##h##_KHR, "sRGB ASTC " #w "x" #h, 16, w, h }

/* GPUs have no texels of 3 or 6 bytes, so those formats take 4 and 8. */
const struct gputop_gl_format gputop_gl_formats[] = {
	{ 0, "of unknown format", 4 },
	PLAIN(RGBA8, 4), PLAIN(RGBA8_SNORM, 4), PLAIN(RGBA8I, 4), PLAIN(RGBA8UI, 4), PLAIN(RGB8, 4),
	PLAIN(RGB8_SNORM, 4), PLAIN(RGB8I, 4), PLAIN(RGB8UI, 4), PLAIN(RG16, 4),
	PLAIN(RG16_SNORM, 4), PLAIN(RG16I, 4), PLAIN(RG16UI, 4), PLAIN(RG16F, 4), PLAIN(R32F, 4),
	PLAIN(R32I, 4), PLAIN(R32UI, 4), PLAIN(SRGB8_ALPHA8, 4), PLAIN(SRGB8, 4),
	PLAIN(RGB10_A2, 4), PLAIN(RGB10_A2UI, 4), PLAIN(RGB10, 4), PLAIN(R11F_G11F_B10F, 4),
	PLAIN(RGB9_E5, 4), PLAIN(DEPTH24_STENCIL8, 4), PLAIN(DEPTH_COMPONENT24, 4),
	PLAIN(DEPTH_COMPONENT32, 4), PLAIN(DEPTH_COMPONENT32F, 4), PLAIN(LUMINANCE16_ALPHA16, 4),
	PLAIN(R8, 1), PLAIN(R8_SNORM, 1), PLAIN(R8I, 1), PLAIN(R8UI, 1), PLAIN(ALPHA8, 1),
	PLAIN(LUMINANCE8, 1), PLAIN(INTENSITY8, 1), PLAIN(SLUMINANCE8, 1),
	PLAIN(LUMINANCE4_ALPHA4, 1), PLAIN(ALPHA4, 1), PLAIN(LUMINANCE4, 1), PLAIN(R3_G3_B2, 1),
	PLAIN(STENCIL_INDEX8, 1), PLAIN(RG8, 2), PLAIN(RG8_SNORM, 2), PLAIN(RG8I, 2),
	PLAIN(RG8UI, 2), PLAIN(R16, 2), PLAIN(R16_SNORM, 2), PLAIN(R16I, 2), PLAIN(R16UI, 2),
	PLAIN(R16F, 2), PLAIN(RGB565, 2), PLAIN(RGB5_A1, 2), PLAIN(RGBA4, 2), PLAIN(RGBA2, 2),
	PLAIN(RGB4, 2), PLAIN(RGB5, 2), PLAIN(DEPTH_COMPONENT16, 2), PLAIN(LUMINANCE8_ALPHA8, 2),
	PLAIN(SLUMINANCE8_ALPHA8, 2), PLAIN(ALPHA16, 2), PLAIN(LUMINANCE16, 2),
	PLAIN(INTENSITY16, 2), PLAIN(RGBA16, 8), PLAIN(RGBA16_SNORM, 8), PLAIN(RGBA16I, 8),
	PLAIN(RGBA16UI, 8), PLAIN(RGBA16F, 8), PLAIN(RGB16, 8), PLAIN(RGB16_SNORM, 8),
	PLAIN(RGB16I, 8), PLAIN(RGB16UI, 8), PLAIN(RGB16F, 8), PLAIN(RG32F, 8), PLAIN(RG32I, 8),
	PLAIN(RG32UI, 8), PLAIN(RGB12, 8), PLAIN(RGBA12, 8), PLAIN(DEPTH32F_STENCIL8, 8),
	PLAIN(RGB32F, 12), PLAIN(RGB32I, 12), PLAIN(RGB32UI, 12), PLAIN(RGBA32F, 16),
	PLAIN(RGBA32I, 16), PLAIN(RGBA32UI, 16), { GL_ALPHA16F_ARB, "ALPHA16F", 2 },
	{ GL_LUMINANCE16F_ARB, "LUMINANCE16F", 2 }, { GL_INTENSITY16F_ARB, "INTENSITY16F", 2 },
	{ GL_LUMINANCE_ALPHA16F_ARB, "LUMINANCE_ALPHA16F", 4 }, { GL_ALPHA32F_ARB, "ALPHA32F", 4 },
	{ GL_LUMINANCE32F_ARB, "LUMINANCE32F", 4 }, { GL_INTENSITY32F_ARB, "INTENSITY32F", 4 },
	{ GL_LUMINANCE_ALPHA32F_ARB, "LUMINANCE_ALPHA32F", 8 }, { GLES_BGRA8, "BGRA8", 4 },
	BLOCKS(RGB_S3TC_DXT1_EXT, "DXT1", 8), BLOCKS(RGBA_S3TC_DXT1_EXT, "DXT1", 8),
	BLOCKS(RGBA_S3TC_DXT3_EXT, "DXT3", 16), BLOCKS(RGBA_S3TC_DXT5_EXT, "DXT5", 16),
	BLOCKS(SRGB_S3TC_DXT1_EXT, "sRGB DXT1", 8),
	BLOCKS(SRGB_ALPHA_S3TC_DXT1_EXT, "sRGB DXT1", 8),
	BLOCKS(SRGB_ALPHA_S3TC_DXT3_EXT, "sRGB DXT3", 16),
	BLOCKS(SRGB_ALPHA_S3TC_DXT5_EXT, "sRGB DXT5", 16), BLOCKS(RED_RGTC1, "RGTC1", 8),
	BLOCKS(SIGNED_RED_RGTC1, "signed RGTC1", 8), BLOCKS(RG_RGTC2, "RGTC2", 16),
	BLOCKS(SIGNED_RG_RGTC2, "signed RGTC2", 16), BLOCKS(LUMINANCE_LATC1_EXT, "LATC1", 8),
	BLOCKS(LUMINANCE_ALPHA_LATC2_EXT, "LATC2", 16), BLOCKS(RGBA_BPTC_UNORM, "BC7", 16),
	BLOCKS(SRGB_ALPHA_BPTC_UNORM, "sRGB BC7", 16),
	BLOCKS(RGB_BPTC_SIGNED_FLOAT, "signed BC6H", 16),
	BLOCKS(RGB_BPTC_UNSIGNED_FLOAT, "BC6H", 16), BLOCKS(RGB8_ETC2, "ETC2", 8),
	BLOCKS(SRGB8_ETC2, "sRGB ETC2", 8), BLOCKS(RGB8_PUNCHTHROUGH_ALPHA1_ETC2, "ETC2 A1", 8),
	BLOCKS(SRGB8_PUNCHTHROUGH_ALPHA1_ETC2, "sRGB ETC2 A1", 8),
	BLOCKS(RGBA8_ETC2_EAC, "ETC2 EAC", 16), BLOCKS(SRGB8_ALPHA8_ETC2_EAC, "sRGB ETC2 EAC", 16),
	BLOCKS(R11_EAC, "R11 EAC", 8), BLOCKS(SIGNED_R11_EAC, "signed R11 EAC", 8),
	BLOCKS(RG11_EAC, "RG11 EAC", 16), BLOCKS(SIGNED_RG11_EAC, "signed RG11 EAC", 16),
	{ GLES_ETC1, "ETC1", 8, 4, 4 }, ASTC(4, 4), ASTC(5, 4), ASTC(5, 5), ASTC(6, 5), ASTC(6, 6),
	ASTC(8, 5), ASTC(8, 6), ASTC(8, 8), ASTC(10, 5), ASTC(10, 6), ASTC(10, 8), ASTC(10, 10),
	ASTC(12, 10), ASTC(12, 12),
};
/* clang-format on */

/* What drivers choose for a format with no size, by the type of its pixels. */
static const struct {
	GLenum unsized, usual, for_half_float, for_float;
} choices[] = {
	{ GL_RGBA, GL_RGBA8, GL_RGBA16F, GL_RGBA32F },
	{ GL_RGB, GL_RGB8, GL_RGB16F, GL_RGB32F },
	{ GL_RG, GL_RG8, GL_RG16F, GL_RG32F },
	{ GL_RED, GL_R8, GL_R16F, GL_R32F },
	{ GL_ALPHA, GL_ALPHA8, GL_ALPHA16F_ARB, GL_ALPHA32F_ARB },
	{ GL_LUMINANCE, GL_LUMINANCE8, GL_LUMINANCE16F_ARB, GL_LUMINANCE32F_ARB },
	{ GL_LUMINANCE_ALPHA, GL_LUMINANCE8_ALPHA8, GL_LUMINANCE_ALPHA16F_ARB,
	  GL_LUMINANCE_ALPHA32F_ARB },
	{ GL_INTENSITY, GL_INTENSITY8 },
	{ GL_BGRA, GLES_BGRA8 },
	{ GL_SRGB, GL_SRGB8 },
	{ GL_SRGB_ALPHA, GL_SRGB8_ALPHA8 },
	{ GL_DEPTH_COMPONENT, GL_DEPTH_COMPONENT24 },
	{ GL_DEPTH_STENCIL, GL_DEPTH24_STENCIL8 },
	{ GL_STENCIL_INDEX, GL_STENCIL_INDEX8 },
	{ GL_COMPRESSED_RGB, GL_COMPRESSED_RGB_S3TC_DXT1_EXT },
	{ GL_COMPRESSED_RGBA, GL_COMPRESSED_RGBA_S3TC_DXT5_EXT },
	{ GL_COMPRESSED_SRGB, GL_COMPRESSED_SRGB_S3TC_DXT1_EXT },
	{ GL_COMPRESSED_SRGB_ALPHA, GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT5_EXT },
	{ GL_COMPRESSED_RED, GL_COMPRESSED_RED_RGTC1 },
	{ GL_COMPRESSED_RG, GL_COMPRESSED_RG_RGTC2 },
	/* OpenGL 1.0 counted components. */
	{ 1, GL_LUMINANCE8 },
	{ 2, GL_LUMINANCE8_ALPHA8 },
	{ 3, GL_RGB8 },
	{ 4, GL_RGBA8 },
};

static GLenum
sized(GLenum format, GLenum type)
{
	if (format == GL_RGB && type == GL_UNSIGNED_SHORT_5_6_5)
		return GL_RGB565;
	if (format == GL_RGBA && type == GL_UNSIGNED_SHORT_4_4_4_4)
		return GL_RGBA4;
	if (format == GL_RGBA && type == GL_UNSIGNED_SHORT_5_5_5_1)
		return GL_RGB5_A1;
	if (format == GL_DEPTH_COMPONENT && type == GL_UNSIGNED_SHORT)
		return GL_DEPTH_COMPONENT16;
	for (size_t i = 0; i < GPUTOP_COUNT(choices); i++) {
		if (choices[i].unsized != format)
			continue;
		if (type == GL_FLOAT && choices[i].for_float)
			return choices[i].for_float;
		if ((type == GLES_HALF_FLOAT || type == GL_HALF_FLOAT) && choices[i].for_half_float)
			return choices[i].for_half_float;
		return choices[i].usual;
	}
	return format;
}

const struct gputop_gl_format *
gputop_gl_format(GLenum internal_format, GLenum type)
{
	internal_format = sized(internal_format, type);
	for (size_t i = 1; i < GPUTOP_COUNT(gputop_gl_formats); i++)
		if (gputop_gl_formats[i].internal_format == internal_format)
			return &gputop_gl_formats[i];
	return gputop_gl_formats;
}

int64_t
gputop_gl_format_bytes(const struct gputop_gl_format *format, uint32_t width, uint32_t height)
{
	if (format->block_width) {
		width = (width + format->block_width - 1) / format->block_width;
		height = (height + format->block_height - 1) / format->block_height;
	}
	return (int64_t)width * height * format->block_bytes;
}
