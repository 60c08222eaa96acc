/* The kind of number that a buffer or an argument holds, by its type in the module. */
#include "run/compiler/compile.h"

#include "spirv/analysis/types.h"

#include <whorl/limits.h>

WhorlScalar cpu_scalar_kind(const Module *module, Id type, bool has_signs)
{
    uint32_t width = type_width(module, type);
    if (width < 8 || width > 64 || has_several_bits(width))
        return WHORL_MIXED;
    int doublings = __builtin_ctz(width / 8);
    if (type_is_float(module, type) && width >= 16)
        return (WhorlScalar)(WHORL_F16 + doublings - 1);
    if (type_is_int(module, type))
        return (WhorlScalar)((type_is_signed(module, type) || !has_signs ? WHORL_I8 : WHORL_U8) + doublings);
    return WHORL_MIXED;
}

/* `budget` counts the members that may still be visited, which bounds both depth and time. */
static WhorlScalar scalar_of_type(const Module *module, Id type, bool has_signs, uint32_t *budget)
{
    for (Id inner; (inner = type_element(module, type));)
        type = inner;
    WhorlScalar scalar = cpu_scalar_kind(module, type, has_signs);
    for (uint32_t i = 0; i < type_member_count(module, type); i++) {
        if (*budget == 0)
            return WHORL_MIXED;
        --*budget;
        WhorlScalar member = scalar_of_type(module, type_member(module, type, i), has_signs, budget);
        if (member == WHORL_MIXED || (i && member != scalar))
            return WHORL_MIXED;
        scalar = member;
    }
    return scalar;
}

WhorlScalar cpu_scalar_of_type(const Module *module, Id type, bool has_signs)
{
    return scalar_of_type(module, type, has_signs, &(uint32_t){WHORL_MAX_TYPE_DEPTH});
}
