#version 450

layout(local_size_x = 8, local_size_y = 8) in; /* GROUP_SIZE */
layout(push_constant) uniform Values { vec4 values; }; /* seconds, object, steps, side */
layout(binding = 0) buffer Result { vec4 result; };

void main()
{
	vec2 z = vec2(gl_GlobalInvocationID.xy);

	for (float i = 0.0; i < values.z; i++)
		z = sin(z.yx * 1.7 + z);
	/* Seldom true, which the compiler cannot know. */
	if (z.x == 0.123)
		result.xy = z;
}
