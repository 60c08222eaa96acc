// A texture that is the same on every path needs no phi, whether it is set in both arms, in one, or again in a loop.
// REQUIRES: glslangValidator
// RUN: glslangValidator --quiet -D -V -Od --target-env vulkan1.1 -S comp -e main %s -o %t.spv
// RUN: whorl opt --legalize-hlsl --target-env vulkan1.1 %t.spv -o - --to spvasm | FileCheck %s
// CHECK: %main = OpFunction
// CHECK-NOT: OpVariable
// CHECK-COUNT-3: OpImageFetch
[[vk::binding(0)]] RWStructuredBuffer<float> result;
[[vk::binding(1)]] Texture2D<float> map;
[[vk::binding(2)]] Texture2D<float> maps[2];

[numthreads(4, 1, 1)]
void main(uint id : SV_GroupIndex) {
    Texture2D<float> both, one, again = map;
    if (id < 2) {
        both = maps[1];
        result[4] = 1;
    } else {
        both = maps[1];
    }
    if (id == 1)
        one = map;
    for (uint i = 0; i < id; i++) {
        if (result[i] > 0) {
            again = map;
            result[i] = 0;
        }
    }
    result[0] = both.Load(int3(0, 0, 0)) + again.Load(int3(1, 0, 0));
    if (id == 1)
        result[1] = one.Load(int3(2, 0, 0));
}
