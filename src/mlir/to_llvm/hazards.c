/* Makes an access volatile, or unaligned, if its pointer may come from a variable or a member that needs that.
 *
 * LLVM has these on accesses, and SPIR-V on memory. A getelementptr has the hazards of its base. A pointer with any
 * other use, as in a call, a select, a branch or a store, escapes; and one that starts from no variable may be any that
 * has escaped. */
#include "mlir/to_llvm/lowering.h"

void mlir_set_hazards(DialectLowering *l, const MlirValue *pointer, uint32_t hazards)
{
    if (hazards)
        *map_at(l->scratch, &l->hazards, pointer->id) = hazards;
}

bool mlir_is_volatile_member(const MlirMember *member)
{
    return mlir_member_decoration(member, DecorationVolatile) || mlir_member_decoration(member, DecorationCoherent);
}

/* LLVM takes two globals for two places, and plain memory for this thread's alone, but keeps volatile accesses in
 * order. */
void mlir_mark_variable(DialectLowering *l, const MlirValue *pointer, const MlirOp *variable)
{
    if (mlir_get(variable, "volatile") || mlir_get(variable, "coherent") || mlir_get(variable, "aliased"))
        mlir_set_hazards(l, pointer, HAZARD_VOLATILE);
}

void mlir_record_access(DialectLowering *l, MlirValue *pointer, bool is_aligned)
{
    vec_push(l->scratch, &l->module->accesses, ((LoweredAccess){l->block->last, pointer, is_aligned}));
}

/* A chain that is too long to follow, or is a cycle where no path leads, may have any. */
static uint32_t hazards_of(const DialectLowering *l, const MlirValue *pointer, uint32_t escaped)
{
    enum { MOST_STEPS = 64 };
    uint32_t hazards = 0;
    for (unsigned step = 0; step < MOST_STEPS; step++) {
        hazards |= map_get(&l->hazards, pointer->id);
        const MlirOp *op = mlir_defining_op(pointer);
        if (op && (op->code == MLIR_llvm_alloca || op->code == MLIR_llvm_addressof))
            return hazards;
        if (!op || op->code != MLIR_llvm_getelementptr)
            return hazards | escaped;
        pointer = mlir_operands(op)[0];
    }
    return HAZARD_VOLATILE | HAZARD_MISALIGNED;
}

static bool is_address(const MlirOp *op, uint32_t operand)
{
    if (op->code == MLIR_llvm_store)
        return operand == 1;
    return operand == 0 && (op->code == MLIR_llvm_load || op->code == MLIR_llvm_getelementptr ||
                            op->code == MLIR_llvm_atomicrmw || op->code == MLIR_llvm_cmpxchg);
}

static uint32_t escaping_hazards(const DialectLowering *l, const MlirRegion *region)
{
    uint32_t hazards = 0;
    MLIR_EACH_BLOCK(block, region) {
        MLIR_EACH_OP(op, block) {
            for (uint32_t i = 0; i < op->operand_count; i++)
                hazards |= is_address(op, i) ? 0 : hazards_of(l, mlir_operands(op)[i], 0);
            for (uint32_t i = 0; i < op->control->successor_count; i++)
                for (uint32_t j = 0; j < op->control->successors[i].argument_count; j++)
                    hazards |= hazards_of(l, op->control->successors[i].arguments[j], 0);
            for (uint32_t i = 0; i < op->control->region_count && !mlir_is_module(op); i++)
                hazards |= escaping_hazards(l, &op->control->regions[i]);
        }
    }
    return hazards;
}

void mlir_apply_hazards(DialectLowering *l, const MlirRegion *module)
{
    if (!l->hazards.count)
        return;
    uint32_t escaped = escaping_hazards(l, module);
    const MlirAttr *one = mlir_number_attr(l->tree, mlir_integer_type(l->tree, 64, MLIR_SIGNLESS), 1);
    VEC_EACH(LoweredAccess, access, &l->module->accesses) {
        uint32_t hazards = hazards_of(l, mlir_replacement_of(l, access->pointer), escaped);
        if (hazards & HAZARD_VOLATILE)
            mlir_set(l->tree, access->op, "volatile_", mlir_unit_attr());
        if (hazards & HAZARD_MISALIGNED && !access->is_aligned)
            mlir_set(l->tree, access->op, "alignment", one);
    }
}
