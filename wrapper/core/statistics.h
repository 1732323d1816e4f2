/* The counter set "pipeline", which GL and Vulkan share. */
#pragma once

#define GPUTOP_STATISTIC_COUNT 11U

static const struct {
	const char *name;
	const char *description;
} gputop_statistics[GPUTOP_STATISTIC_COUNT] = {
	{ "vertices_submitted", "Vertices that draw calls sent to the GPU" },
	{ "primitives_submitted",
	  "Points, lines, triangles and patches that draw calls sent to the GPU" },
	{ "vertex_shader_invocations",
	  "Vertex shader runs; fewer than the vertices when the vertex cache helps" },
	{ "tess_control_shader_patches", "Patches that the tessellation control shader processed" },
	{ "tess_evaluation_shader_invocations", "Tessellation evaluation shader runs" },
	{ "geometry_shader_invocations", "Geometry shader runs" },
	{ "geometry_shader_primitives_emitted", "Primitives that the geometry shader emitted" },
	{ "clipping_input_primitives", "Primitives that reached the clipper" },
	{ "clipping_output_primitives", "Primitives that left the clipper for the rasteriser" },
	{ "fragment_shader_invocations",
	  "Fragment shader runs; divided by the pixel count, this is the overdraw" },
	{ "compute_shader_invocations", "Compute shader runs" },
};
