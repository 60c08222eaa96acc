// Linear algebra, geometry and packing, also after a trip through LLVM IR. Each result is exact.
// REQUIRES: glslangValidator
// RUN: %glsl %s -o %t.spv && whorl convert %t.spv -o %t.ll
// DEFINE: %{flags} = --groups 1 --in 0.0=f32:0,1,2,3,4 --zeros 0.1=512 --print 0.1
// RUN: whorl run %t.spv %{flags} | FileCheck %s --match-full-lines
// RUN: whorl run %t.ll %{flags} | FileCheck %s --match-full-lines
#version 450
layout(binding = 0) readonly buffer Numbers { float zero, one, two, three, four; };
layout(binding = 1) buffer Results {
    float products[20], squares[8], geometry[20], unpacked[10];
    uint packs[7];
};

// CHECK: products = 9 14 5 11 7 10 15 22 2 4 6 8 1 3 2 4 3 6 4 8
void multiply()
{
    mat2 m = mat2(one, two, three, four);
    vec2 v = vec2(one, two);
    mat2 results[] = {mat2(mat3x2(m[0], m[1], v) * vec3(one, two, two), v * m), m * m, m * two, transpose(m),
                      outerProduct(v, m[1])};
    for (int i = 0; i < 20; i++)
        products[i] = results[i / 4][i / 2 % 2][i % 2];
}

// CHECK: squares = -2 -2 1 1.5 -0.5 -1 24 0.25
void invert()
{
    mat2 m = mat2(one, two, three, four), n = inverse(m);
    mat3 p = mat3(one, two, three, zero, one, four, one, two, two);
    mat4 q = mat4(one, two, three, four, zero, two, one, one, zero, zero, three, one, zero, zero, zero, four);
    squares = float[](determinant(m), n[0].x, n[0].y, n[1].x, n[1].y, determinant(p), determinant(q), inverse(q)[3].w);
}

// CHECK: geometry = 5 3 5 0 1000 -5 10 -5 3 -4 -3 -4 3 4 0 -1 0 0 11 2.5
void measure()
{
    vec2 v = vec2(three, four), up = vec2(zero, one);
    vec3 c = cross(vec3(one, two, three), vec3(four, three, two));
    vec2 unit = round(normalize(vec2(zero, four)) * 1000), mirrored = reflect(v, up);
    vec2 away = faceforward(v, up, up), toward = faceforward(v, -up, up);
    vec2 bent = refract(-up, up, one / two), trapped = refract(vec2(one, zero), up, two);
    geometry = float[](length(v), length(-three), distance(v + up, up), unit.x, unit.y, c.x, c.y, c.z, mirrored.x,
                       mirrored.y, away.x, away.y, toward.x, toward.y, bent.x + zero, bent.y, trapped.x, trapped.y,
                       dot(v, vec2(one, two)), mix(two, four, one / four));
}

// CHECK: unpacked = 0 1 1 -1 1 -2 0 1 -1 1
// CHECK: packs = 4286643968 2170495105 4294901760 2147581951 3221240832 0 1073741824
void pack()
{
    vec4 v = vec4(zero, one, one / two, two);
    uvec2 halves = unpackDouble2x32(packDouble2x32(uvec2(zero, 0x3ff00000)) * two);
    packs = uint[](packUnorm4x8(v), packSnorm4x8(vec4(-one, one / four, 0.75, -two)), packUnorm2x16(v.xy),
                   packSnorm2x16(vec2(one, -two)), packHalf2x16(vec2(one, -two)), halves.x, halves.y);
    vec2 a = unpackUnorm2x16(packs[2]), b = unpackSnorm2x16(packs[3]), c = unpackHalf2x16(packs[4]);
    vec4 d = unpackUnorm4x8(packs[0]), e = unpackSnorm4x8(0x7f000080 + uint(zero));
    unpacked = float[](a.x, a.y, b.x, b.y, c.x, c.y, d.x, d.y, e.x, e.w);
}

void main()
{
    multiply();
    invert();
    measure();
    pack();
}
