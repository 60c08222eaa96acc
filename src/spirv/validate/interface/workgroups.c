/* The size of a workgroup, by the WorkgroupSize built-in or else by each entry point's LocalSize or LocalSizeId. */
#include "spirv/validate/checker.h"

#include <inttypes.h>

enum { AXES = 3 };

/* What the modes of one entry point, or of all, ask of the size. */
typedef struct Grouping {
    bool quads, linear;
} Grouping;

static void add_grouping(const Checker *c, const EntryPoint *entry, Grouping *grouping)
{
    grouping->quads |= !lacks_mode(c, entry, ExecutionModeDerivativeGroupQuadsKHR);
    grouping->linear |= !lacks_mode(c, entry, ExecutionModeDerivativeGroupLinearKHR);
}

static void reject_size(Checker *c, Inst inst, const uint64_t size[AXES], const char *fault)
{
    reject(c, inst, WHOLE_INST, "a workgroup of %" PRIu64 " x %" PRIu64 " x %" PRIu64 " %s", size[0], size[1], size[2],
           fault);
}

static void check_size(Checker *c, Inst inst, const uint64_t size[AXES], Grouping grouping)
{
    if (!size[0] || !size[1] || !size[2])
        reject_size(c, inst, size, "has no invocations");
    if (grouping.quads && (size[0] % 2 || size[1] % 2))
        reject_size(citing(c, "StandaloneSpirv-DerivativeGroupQuadsKHR-10151"), inst, size,
                    "must be even in x and y, for DerivativeGroupQuadsKHR");
    if (grouping.linear && size[0] * size[1] * size[2] % 4)
        reject_size(citing(c, "StandaloneSpirv-DerivativeGroupLinearKHR-10152"), inst, size,
                    "must hold a multiple of 4 invocations, for DerivativeGroupLinearKHR");
}

static void check_built_in_size(Checker *c, Inst constant, Grouping grouping)
{
    uint64_t size[AXES];
    for (uint32_t axis = 0; axis < AXES; axis++) {
        uint32_t operand = ConstantComposite_Constituents + axis;
        if (inst_opcode(operand_def(c, constant, operand)) != OpConstant ||
            !known_integer(c, constant[operand], &size[axis]))
            return;
    }
    check_size(c, constant, size, grouping);
}

/* Returns whether the module has the built-in. */
static bool check_built_in_sizes(Checker *c)
{
    Grouping grouping = {0};
    VEC_EACH(const EntryPoint, entry, &c->annotations->entry_points)
        add_grouping(c, entry, &grouping);
    bool found = false;
    VEC_EACH(const Annotated, target, &c->annotations->targets) {
        if (annotation_value(annotation_find(&target->decorations, DecorationBuiltIn), 0) != BuiltInWorkgroupSize)
            continue;
        found = true;
        if (id_opcode(c->module, target->id) == OpConstantComposite)
            check_built_in_size(c, id_def(c->module, target->id), grouping);
    }
    return found;
}

static void check_local_size(Checker *c, const EntryPoint *entry)
{
    const Annotation *mode = find_mode(c->annotations, entry->function, ExecutionModeLocalSizeId);
    bool by_id = mode && inst_opcode(mode->inst) == OpExecutionModeId;
    if (!by_id)
        mode = find_mode(c->annotations, entry->function, ExecutionModeLocalSize);
    if (!mode) {
        if (c->vulkan && model_bit(entry->model) & MODELS_COMPUTING &&
            lacks_mode(c, entry, ExecutionModeTileShadingRateQCOM))
            reject(citing(c, "StandaloneSpirv-None-10685"), entry->inst, WHOLE_INST,
                   "a %s entry point needs the LocalSize or LocalSizeId mode, or the WorkgroupSize built-in",
                   value_name(KindExecutionModel, entry->model));
        return;
    }
    uint64_t size[AXES];
    for (uint32_t axis = 0; axis < AXES; axis++) {
        size[axis] = mode->operands[axis];
        if (by_id && !known_integer(c, mode->operands[axis], &size[axis]))
            return;
    }
    Grouping grouping = {0};
    add_grouping(c, entry, &grouping);
    check_size(c, mode->inst, size, grouping);
}

void check_workgroup_sizes(Checker *c)
{
    if (check_built_in_sizes(c))
        return;
    VEC_EACH(const EntryPoint, entry, &c->annotations->entry_points) {
        if (inst_opcode(entry->inst) == OpEntryPoint && function_by_id(&c->functions, entry->function))
            check_local_size(c, entry);
    }
}
