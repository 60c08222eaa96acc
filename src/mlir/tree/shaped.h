/* Vectors and memrefs of any rank, and the attributes that index them: affine maps and strided layouts. */
#ifndef WHORL_MLIR_TREE_SHAPED_H
#define WHORL_MLIR_TREE_SHAPED_H

#include "mlir/tree/tree.h"

static inline bool mlir_is_vector(const MlirType *type)
{
    return type->kind == MLIR_TYPE_VECTOR || (type->kind == MLIR_TYPE_SHAPED && str_is(type->name, "vector"));
}

/* 0 for a scalar. */
static inline uint32_t mlir_rank(const MlirType *type)
{
    return type->kind == MLIR_TYPE_VECTOR ? 1 : type->rank;
}

static inline int64_t mlir_dimension(const MlirType *type, uint32_t axis)
{
    return type->kind == MLIR_TYPE_VECTOR ? type->count : type->shape[axis];
}

/* A memref keeps its two attributes as the values of its decorations. Either may be NULL. */
enum { MLIR_MEMREF_LAYOUT, MLIR_MEMREF_SPACE, MLIR_MEMREF_ATTRS };

static inline const MlirAttr *mlir_memref_layout(const MlirType *memref)
{
    return memref->decorations[MLIR_MEMREF_LAYOUT].value;
}

static inline const MlirAttr *mlir_memref_space(const MlirType *memref)
{
    return memref->decorations[MLIR_MEMREF_SPACE].value;
}

/* An affine map's elements are these three counts, and then its results in postfix order, as terms of two words. */
enum { MLIR_MAP_DIMENSIONS, MLIR_MAP_SYMBOLS, MLIR_MAP_RESULTS, MLIR_MAP_TERMS };

typedef enum MlirAffineOperator {
    MLIR_AFFINE_INPUT,    /* With the index of a dimension, or of a symbol after the dimensions. */
    MLIR_AFFINE_CONSTANT, /* With its value. */
    MLIR_AFFINE_ADD,
    MLIR_AFFINE_SUBTRACT,
    MLIR_AFFINE_MULTIPLY,
    MLIR_AFFINE_MODULO,
    MLIR_AFFINE_FLOOR_DIVIDE,
    MLIR_AFFINE_CEIL_DIVIDE,
    MLIR_AFFINE_EQUAL, /* These three end each constraint of a set. */
    MLIR_AFFINE_AT_LEAST,
    MLIR_AFFINE_AT_MOST,
} MlirAffineOperator;

static inline uint64_t mlir_map_inputs(const MlirAttr *map)
{
    return map->elements[MLIR_MAP_DIMENSIONS] + map->elements[MLIR_MAP_SYMBOLS];
}

/* The result of a projected permutation that is the constant 0. */
#define MLIR_BROADCAST_AXIS UINT32_MAX

/* Whether the attribute is an affine map without symbols, from so many dimensions to so many results, each of which is
 * a dimension or 0. */
static inline bool mlir_is_projection(const MlirAttr *map, uint64_t dimensions, uint64_t results)
{
    if (!mlir_attr_is(map, MLIR_ATTR_AFFINE_MAP) || map->elements[MLIR_MAP_DIMENSIONS] != dimensions ||
        map->elements[MLIR_MAP_SYMBOLS] || map->elements[MLIR_MAP_RESULTS] != results ||
        map->count != MLIR_MAP_TERMS + 2 * results)
        return false;
    for (uint32_t i = MLIR_MAP_TERMS; i < map->count; i += 2)
        if (map->elements[i] != MLIR_AFFINE_INPUT && map->elements[i + 1])
            return false;
    return true;
}

/* The dimension that a result of such a map is, or MLIR_BROADCAST_AXIS. */
static inline uint32_t mlir_projected_axis(const MlirAttr *map, uint32_t result)
{
    const uint64_t *term = &map->elements[MLIR_MAP_TERMS + 2 * result];
    return term[0] == MLIR_AFFINE_INPUT ? (uint32_t)term[1] : MLIR_BROADCAST_AXIS;
}

#endif
