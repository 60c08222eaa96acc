/* Sizes, alignments and offsets of types in memory, in bytes, summarized once for each type. It is safe on any module.
 * Sizes stop growing at LAYOUT_HUGE, so a few of them may be added without overflow. */
#ifndef WHORL_SPIRV_ANALYSIS_LAYOUT_H
#define WHORL_SPIRV_ANALYSIS_LAYOUT_H

#include "spirv/analysis/constants.h"

#define LAYOUT_HUGE ((uint64_t)1 << 60)

/* A Boolean takes four bytes, but one in OpenCL. Images and other handles take a pointer's size. */
typedef enum LayoutRule {
    /* By Offset, ArrayStride and MatrixStride, and where there is none by the alignment of scalars. A struct ends with
     * its last byte of data. */
    LAYOUT_EXPLICIT,
    /* As in OpenCL C, whatever those decorations say: a vector of three takes the room of four, and CPacked removes all
     * padding. */
    LAYOUT_OPENCL,
} LayoutRule;

typedef struct Layout {
    uint64_t size; /* A run-time array counts as empty. */
    uint64_t
        stride; /* Between an array's elements, a vector's components, or a matrix's columns (rows if row-major). */
    uint32_t alignment;
} Layout;

typedef struct MemberLayout {
    uint64_t offset;
    Layout layout;          /* Of the member's type, as this member lays it out. */
    uint64_t matrix_stride; /* For a matrix, or arrays of matrices; else 0. */
    bool row_major;
} MemberLayout;

typedef struct Layouts Layouts;

/* Arrays' lengths are those of `constants`. */
const Layouts *layouts_of(Arena *arena, const Annotations *annotations, const Constants *constants, LayoutRule rule);

/* A matrix outside a struct is column-major. What is no type has size 0 and alignment 1. */
Layout layout_of_type(const Layouts *layouts, Id type);
MemberLayout layout_of_member(const Layouts *layouts, Id structure, uint32_t member);

/* A product that stops at LAYOUT_HUGE. */
static inline uint64_t layout_times(uint64_t count, uint64_t size)
{
    uint64_t total;
    return __builtin_mul_overflow(count, size, &total) ? LAYOUT_HUGE : MIN(total, LAYOUT_HUGE);
}

#endif
