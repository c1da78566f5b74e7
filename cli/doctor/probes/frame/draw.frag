#version 450
layout(constant_id = 0) const int iterations = 1;
layout(location = 0) out vec4 colour;

void main()
{
    vec4 value = gl_FragCoord.xyxy * vec4(0.11, 0.13, 0.17, 0.19);
    for (int i = 0; i < iterations; i++)
        value = fract(value * value.yzwx + 0.37);
    colour = value;
}
