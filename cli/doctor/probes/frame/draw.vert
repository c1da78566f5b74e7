#version 450
// Each triangle is half of a cell in a grid of 32 by 32. They follow each other across the target,
// so that a draw with many keeps all parts of a GPU busy.
void main()
{
    uint corner = uint(gl_VertexIndex) % 3u;
    uint cell = uint(gl_VertexIndex) / 3u;
    vec2 place = vec2((cell & 31u) + (corner & 1u), (cell >> 5 & 31u) + (corner >> 1));
    gl_Position = vec4(place / 16.0 - 1.0, 0.0, 1.0);
}
