#version 450

layout(local_size_x = 64) in;
layout(push_constant) uniform Values { vec4 values; };
layout(binding = 0) buffer Results { float results[64]; };

void main()
{
	float x = float(gl_GlobalInvocationID.x);

	for (float i = 0.0; i < values.z; i++)
		x = sin(x) + 1.0;
	results[gl_LocalInvocationID.x] = x;
}
