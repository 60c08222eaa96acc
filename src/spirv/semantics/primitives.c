/* The table of primitives, and their names in LLVM and MLIR. */
#include "spirv/semantics/primitives.h"

const PrimitiveInfo primitives[PRIM_COUNT] = {
#define PRIMITIVE(identifier, name, arity, typing, origin)                                                             \
    [PRIM_##identifier] = {INTRINSIC_PREFIX name, sizeof(name) - 1, arity, TYPING_##typing, ORIGIN_##origin},
#include "spirv/semantics/primitives.def"
#undef PRIMITIVE
};

Primitive primitive_named(Str name)
{
    for (Primitive primitive = PRIM_NONE + 1; primitive < PRIM_COUNT; primitive++) {
        const char *own = primitive_name(primitive);
        if (primitives[primitive].name_size == name.size && *own == *name.data && !memcmp(own, name.data, name.size))
            return primitive;
    }
    return PRIM_NONE;
}

Primitive primitive_of_intrinsic(Str name)
{
    Primitive primitive = primitive_named(name);
    return primitives[primitive].origin == ORIGIN_INTRINSIC ? primitive : PRIM_NONE;
}

Primitive primitive_of_math_op(Str name)
{
    static const struct {
        char name[6];
        uint8_t primitive;
    } renamed[] = {{"absf", PRIM_fabs}, {"absi", PRIM_abs}, {"powf", PRIM_pow}, {"fpowi", PRIM_powi}};
    for (size_t i = 0; i < COUNT_OF(renamed); i++)
        if (str_is(name, renamed[i].name))
            return (Primitive)renamed[i].primitive;
    return primitive_named(name);
}
