#version 450

layout(constant_id = 0) const int kind = 0; /* enum vulkan_shader */
layout(constant_id = 1) const float salt = 0.0;
layout(push_constant) uniform Values { vec4 values; };
layout(location = 0) in vec2 at;
layout(location = 0) out vec4 colour;

void main()
{
	if (kind == 0) {
		float tile = mod(floor(at.x * 12.0) + floor(at.y * 9.0), 2.0);

		colour = vec4(vec3(0.16, 0.24, 0.32) * (1.0 + 0.3 * tile), 1.0);
	} else if (kind == 1) {
		colour = vec4(0.95 - at.y * 0.6, 0.4 + at.x * 0.5, 0.2 + at.y * 0.7, 1.0);
	} else if (kind == 2) {
		colour = vec4(0.0, 0.0, 0.0, dot(at - 0.5, at - 0.5));
	} else {
		vec2 z = at;

		for (float i = 0.0; i < values.z; i++)
			z = sin(z.yx * 1.7 + z + salt);
		colour = vec4(z, 0.5, 0.004);
	}
}
