#version 450

layout(constant_id = 0) const int kind = 0; /* enum vulkan_shader */
layout(push_constant) uniform Values { vec4 values; }; /* seconds, object, steps, side */
layout(binding = 0) readonly buffer Tint { vec4 tint; };
layout(location = 0) out vec2 at;

void main()
{
	if (kind == 1) {
		float turn = values.x * (1.0 + values.y * 0.4) + float(gl_VertexIndex) * 2.0944;
		float orbit = values.x * 0.5 + values.y * 2.0944;

		at = vec2(gl_VertexIndex, values.y) * 0.5;
		gl_Position = vec4(0.45 * vec2(cos(orbit), -sin(orbit)) +
				   0.25 * vec2(cos(turn), -sin(turn)), 0.0, 1.0);
	} else {
		at = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2.0;
		gl_Position = vec4(at * 2.0 * values.w - 1.0, tint.w, 1.0);
	}
}
