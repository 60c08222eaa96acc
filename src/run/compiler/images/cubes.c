/* Between directions and the faces of a cube: Vulkan's "Cube Map Face Selection", "Cube Map Derivative Selection" and
 * "Cube Map Edge Handling". */
#include "run/compiler/images/images.h"

enum { X, Y, Z };

/* A vector along a face's two axes, and out through it. */
typedef struct OnFace {
    Real s, t, out;
} OnFace;

static Real by_axis(LirBuilder *b, CubeFace face, Real for_x, Real for_y, Real for_z)
{
    return lir_select(b, face.is_z, for_z, lir_select(b, face.is_y, for_y, for_x));
}

/* At a tie z wins, and then y. */
CubeFace cube_face(LirBuilder *b, const Real direction[3])
{
    Real x = magnitude(b, direction[X]), y = magnitude(b, direction[Y]), z = magnitude(b, direction[Z]);
    CubeFace face = {.is_z = lir_compare(b, LIR_OGE, z, at_least(b, x, y))};
    face.is_y = both(b, lir_not(b, face.is_z), lir_compare(b, LIR_OGE, y, x));
    face.sign = with_sign(b, number(b, x, 1), by_axis(b, face, direction[X], direction[Y], direction[Z]));
    return face;
}

LirValue *cube_face_number(LirBuilder *b, CubeFace face)
{
    LirModule *module = b->module;
    LirValue *is_negative = lir_cast(b, LIR_ZEXT, is(b, face.sign, LIR_OLT, 0), module->i32);
    return lir_binary(b, LIR_ADD, by_axis(b, face, lir_i32(module, 0), lir_i32(module, 2), lir_i32(module, 4)),
                      is_negative);
}

static OnFace onto_face(LirBuilder *b, CubeFace face, const Real v[3])
{
    Real x = times(b, face.sign, v[X]), y = times(b, face.sign, v[Y]), z = times(b, face.sign, v[Z]);
    return (OnFace){by_axis(b, face, negated(b, z), v[X], x), lir_select(b, face.is_y, z, negated(b, v[Y])),
                    by_axis(b, face, x, y, z)};
}

static void off_face(LirBuilder *b, CubeFace face, OnFace on, Real v[3])
{
    Real s = times(b, face.sign, on.s), t = times(b, face.sign, on.t), out = times(b, face.sign, on.out);
    v[X] = by_axis(b, face, out, on.s, s);
    v[Y] = lir_select(b, face.is_y, out, negated(b, on.t));
    v[Z] = by_axis(b, face, negated(b, s), t, out);
}

void cube_project(LirBuilder *b, CubeFace face, const Real direction[3], Real place[2])
{
    OnFace on = onto_face(b, face, direction);
    Real half = number(b, on.s, 0.5), scale = over(b, half, on.out), along[] = {on.s, on.t};
    for (int i = 0; i < 2; i++)
        place[i] = bounded(b, multiply_add(b, along[i], scale, half), number(b, half, 0), number(b, half, 1));
}

/* By the quotient rule. */
void cube_project_gradient(LirBuilder *b, CubeFace face, const Real direction[3], Real gradient[3])
{
    OnFace on = onto_face(b, face, direction), change = onto_face(b, face, gradient);
    Real scale = over(b, number(b, on.s, 0.5), times(b, on.out, on.out));
    gradient[0] = times(b, scale, minus(b, times(b, change.s, on.out), times(b, on.s, change.out)));
    gradient[1] = times(b, scale, minus(b, times(b, change.t, on.out), times(b, on.t, change.out)));
}

/* In half texels from the cube's middle, a face lies at `size` and its outermost texels at `size - 1`. A texel past the
 * edge is folded down onto the next face, where it is one of the outermost. One past a corner takes the edge of s. */
CubeFace cube_cross_edge(LirBuilder *b, CubeFace face, LirValue *size, LirValue *texel[2])
{
    Real far = as_real(b, size), near = minus(b, far, number(b, far, 1)), along[2], direction[3];
    LirValue *leaves_s = lir_compare(b, LIR_UGE, texel[0], size), *leaves_t = lir_compare(b, LIR_UGE, texel[1], size);
    Real reach[] = {far, lir_select(b, leaves_s, near, far)};
    for (int i = 0; i < 2; i++)
        along[i] = bounded(b, minus(b, scaled(b, as_real(b, texel[i]), 2), near), negated(b, reach[i]), reach[i]);
    Real out = lir_select(b, lir_binary(b, LIR_OR, leaves_s, leaves_t), near, far);
    off_face(b, face, (OnFace){along[0], along[1], out}, direction);
    face = cube_face(b, direction);
    OnFace on = onto_face(b, face, direction);
    texel[0] = as_whole(b, scaled(b, plus(b, on.s, near), 0.5));
    texel[1] = as_whole(b, scaled(b, plus(b, on.t, near), 0.5));
    return face;
}
