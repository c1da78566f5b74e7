#version 450
layout(constant_id = 0) const int iterations = 1;
layout(local_size_x = 64) in;
layout(binding = 0) buffer Results { vec4 results[16384]; };

void main()
{
    uint place = gl_GlobalInvocationID.x & 16383u;
    vec4 value = float(place) * vec4(0.11, 0.13, 0.17, 0.19);
    for (int i = 0; i < iterations; i++)
        value = fract(value * value.yzwx + 0.37);
    results[place] = value;
}
