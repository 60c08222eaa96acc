// A driver and the CPU agree on each kind of descriptor.
// REQUIRES: vulkan
// RUN: glslangValidator --quiet --target-env vulkan1.2 %s -o %t.spv
// DEFINE: %{run} = whorl run %t.spv --groups 1 --image 0.0=r32f,2x2,levels=2 --in 0.0=f32:1,2,3,4,10 --sampler 0.1=linear,repeat \
// DEFINE:   --image 0.2=r32f,1x1 --in 0.2=f32:1,2,4,8,16,32 --image 0.3=r16i,2 --in 0.3=i16:5,-6 --print 0.4
// RUN: %{run} --image 0.4=rgba32f,1x1,layers=2 --device vulkan | FileCheck %s
// RUN: %{run} --image 0.4=rgba32f,1x1,layers=2 | FileCheck %s
// CHECK: 0 0 0 0 2.5 10 8 -6
// RUN: not %{run} --image 0.4=rgba8,1x1 --device vulkan 2>&1 | FileCheck %s --check-prefix=FORMAT
// FORMAT: error: the type of image 0.4 (results) rules out the format rgba8
// RUN: not %{run} --image 0.4=rgba32f,1x1,layers=65536 --device vulkan 2>&1 | FileCheck %s --check-prefix=LARGE
// LARGE: cannot take image 0.4 (results) as 1x1, 65536 layers of rgba32f
#version 450
layout(binding = 0) uniform texture2D grid;
layout(binding = 1) uniform sampler blend;
layout(binding = 2) uniform samplerCube sky;
layout(binding = 3) uniform isamplerBuffer list;
layout(binding = 4, rgba32f) uniform image2DArray results;

void main()
{
    imageStore(results, ivec3(0, 0, 1),
               vec4(textureLod(sampler2D(grid, blend), vec2(0), 0).r, textureLod(sampler2D(grid, blend), vec2(0), 1).r,
                    textureLod(sky, vec3(0, -1, 0), 0).r, texelFetch(list, 1).r));
}
