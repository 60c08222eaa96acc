// Each subgroup operation beside what plain arithmetic says that it gives. A result has a bit for each that differs.
// REQUIRES: glslangValidator
// RUN: %glsl %s -o %t.spv
// RUN: whorl run %t.spv --groups 1 --zeros 0.0=4 --print 0.0 --subgroup-size 4 | FileCheck %s
// RUN: whorl run %t.spv --groups 1 --zeros 0.0=4 --print 0.0 --subgroup-size 16 --check | FileCheck %s
// CHECK: wrong = 0
#version 450
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
#ifdef GL_KHR_shader_subgroup_rotate
#extension GL_KHR_shader_subgroup_rotate : require
#endif
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_vote : require

layout(local_size_x = 32) in;
layout(binding = 0) buffer Result { uint wrong; };

void main()
{
    uint lane = gl_SubgroupInvocationID, size = gl_SubgroupSize, all = (1u << size) - 1, own = 1u << lane;
    uvec4 odd = subgroupBallot(lane % 2 == 1);
    uint up = subgroupShuffleUp(lane, 1), down = subgroupShuffleDown(lane, 1);
    bool holds[] = {
        odd == uvec4(0xaaaaaaaa & all, 0, 0, 0),
        subgroupBallotBitCount(odd) == size / 2,
        subgroupBallotInclusiveBitCount(odd) == (lane + 1) / 2,
        subgroupBallotExclusiveBitCount(odd) == lane / 2,
        subgroupBallotFindLSB(odd) == 1,
        subgroupBallotFindMSB(odd) == size - 1,
        subgroupInverseBallot(odd) == (lane % 2 == 1),
        subgroupBallotBitExtract(odd, 3),
        subgroupAll(lane < size),
        subgroupAny(lane == 2),
        subgroupAllEqual(vec2(size)),
        !subgroupAllEqual(lane),
        subgroupElect() == (lane == 0),
        subgroupBroadcastFirst(lane + 5) == 5,
        subgroupShuffle(lane * 3, size - 1 - lane) == (size - 1 - lane) * 3,
        up == lane - 1 || lane == 0,
        down == lane + 1 || lane == size - 1,
        subgroupQuadBroadcast(lane, 2) == (lane & ~3u) + 2,
        subgroupQuadSwapDiagonal(lane) == (lane ^ 3),
#ifdef GL_KHR_shader_subgroup_rotate
        subgroupRotate(lane, 3) == (lane + 3) % size,
        subgroupClusteredRotate(lane, 1, 2) == (lane ^ 1),
#endif
        subgroupClusteredAdd(lane, 2) == (lane | 1) * 2 - 1,
        gl_SubgroupEqMask.x == own,
        gl_SubgroupLtMask.x == own - 1,
        gl_SubgroupLeMask.x == own * 2 - 1,
        gl_SubgroupGeMask.x == (all & ~(own - 1)),
        gl_SubgroupGtMask == uvec4(all & ~(own * 2 - 1), 0, 0, 0),
    };
    for (int i = 0; i < holds.length(); i++)
        if (!holds[i])
            atomicOr(wrong, 1u << i);
}
