// Makes a drawing of a picture: flat colours, and lines of ink where the Sobel operator finds an edge.
#version 450
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) uniform sampler2D photo;
layout(binding = 1, rgba8) writeonly uniform image2D drawing;

vec3 color_at(vec2 place)
{
    return textureLod(photo, place / vec2(imageSize(drawing)), 0).rgb;
}

void main()
{
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(at, imageSize(drawing))))
        return;
    // A linear sampler averages the four texels around each corner, so four reads do the work of Sobel's eight.
    vec3 a = color_at(at + vec2(0, 0)), b = color_at(at + vec2(1, 0));
    vec3 c = color_at(at + vec2(0, 1)), d = color_at(at + vec2(1, 1));
    float edge = length(vec2(length(b + d - a - c), length(c + d - a - b)));

    vec3 color = (a + b + c + d) / 4;
    float light = max(max(color.r, color.g), max(color.b, 0.01));
    vec3 wash = mix(color * ceil(light * 4) / (4 * light), vec3(1, 0.98, 0.92), 0.3);
    imageStore(drawing, at, vec4(wash * (1 - 0.9 * smoothstep(0.12, 0.35, edge)), 1));
}
