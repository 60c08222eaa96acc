/* Moves global variables out of address space 0, which is a function's own storage in SPIR-V.
 *
 * A pointer there cannot point to anything else, so a global moves only if its address goes no further than the
 * accesses to it, which then move along. A constant whose address does escape is copied into each function that names
 * it. A variable cannot be copied, and is refused; so is a constant whose copy could be used after its function ends.
 */
#include "llvm/lift/legalize/passes.h"
#include "llvm/lir/spir.h"

/* The misplaced global into which a pointer is known to point. */
static LirGlobal *root_of(LirValue *pointer)
{
    if (pointer->op == LIR_GLOBAL)
        return pointer->type->space == 0 ? lir_as_global(pointer) : NULL;
    return pointer->block ? pointer->scratch : NULL;
}

static bool derives_pointer(const LirValue *inst)
{
    return (inst->op == LIR_GEP || inst->op == LIR_BITCAST) && inst->type->kind == LIR_TYPE_POINTER;
}

static bool takes_any_space(const LirValue *inst, uint32_t operand)
{
    switch (inst->op) {
    case LIR_LOAD:
    case LIR_STORE:
    case LIR_ATOMIC_RMW:
    case LIR_CMPXCHG: return operand == 0;
    case LIR_SPIRV: return lir_is_spirv(inst, KindOp, OpCopyMemorySized);
    case LIR_INTRINSIC:
    case LIR_PTRTOINT:
    case LIR_ADDRSPACECAST: return true;
    default: return derives_pointer(inst);
    }
}

/* Leaves in each global's `scratch` an instruction through which its address escapes. */
static void find_escapes(const LirLegalizer *l)
{
    VEC_EACH(LirGlobal *, global, &l->module->globals)
        (*global)->value.scratch = NULL;
    LEGAL_EACH_INST(inst, l->module)
        inst->scratch = derives_pointer(inst) ? root_of(lir_operand(inst, 0)) : NULL;
    LEGAL_EACH_INST(inst, l->module) {
        for (uint32_t i = 0; i < inst->count; i++) {
            LirGlobal *root = root_of(lir_operand(inst, i));
            if (root && !takes_any_space(inst, i))
                root->value.scratch = inst;
        }
    }
}

static bool may_hold_private_address(LirType type)
{
    if (type->kind == LIR_TYPE_POINTER)
        return type->space == 0 || type->space == spir_space_of(StorageClassGeneric);
    return lir_is_aggregate(type) || (lir_is_vector(type) && may_hold_private_address(type->element));
}

/* An instruction by which the function may hand an address of its own to its caller, or NULL. */
static const LirValue *outlet_of(const LirFunction *function)
{
    LIR_EACH_BLOCK(block, function) {
        LIR_EACH_INST(inst, block) {
            if (inst->op == LIR_RET && inst->count && may_hold_private_address(lir_operand(inst, 0)->type))
                return inst;
            if (inst->op != LIR_STORE || !may_hold_private_address(lir_accessed_type(inst)))
                continue;
            LirValue *target = lir_without_casts(lir_operand(inst, 0));
            while (target->op == LIR_GEP)
                target = lir_without_casts(lir_operand(target, 0));
            if (target->op != LIR_ALLOCA)
                return inst;
        }
    }
    return NULL;
}

static _Noreturn void refuse_escape(const LirLegalizer *l, const LirValue *at, const LirGlobal *global)
{
    legalize_refuse(l, at, "a pointer of address space 0 cannot hold the address of @%.*s; put it in address space 1",
                    STR_ARG(global->value.name));
}

/* Whether the operand is a pointer into a misplaced global that must keep its address space. */
static LirGlobal *escaping_at(const LirValue *inst, uint32_t operand)
{
    return takes_any_space(inst, operand) ? NULL : root_of(lir_operand(inst, operand));
}

static void check_lifetimes(const LirLegalizer *l, const LirFunction *function)
{
    const LirValue *outlet = function->convention == LIR_SPIR_KERNEL ? NULL : outlet_of(function);
    for (const LirBlock *block = function->first; outlet && block; block = block->next)
        LIR_EACH_INST(inst, block)
            for (uint32_t i = 0; i < inst->count; i++)
                if (escaping_at(inst, i))
                    refuse_escape(l, inst, escaping_at(inst, i));
}

static void copy_into_function(LirLegalizer *l, LirFunction *function)
{
    Map index = {0};
    LirValues copies = {0};
    LIR_EACH_BLOCK(block, function) {
        LIR_EACH_INST(inst, block) {
            for (uint32_t i = 0; i < inst->count; i++) {
                LirGlobal *global = lir_as_global(lir_operand(inst, i));
                if (!global || global->value.type->space != 0 || !global->value.scratch)
                    continue;
                uint32_t *known = map_at(l->arena, &index, global->value.id);
                if (!*known) {
                    LirBuilder b = lir_before(function->first->first);
                    LirValue *copy = lir_alloca(&b, global->value.pointee);
                    copy->alignment = global->value.alignment;
                    LirValue *size = lir_i32(l->module, (uint32_t)copy->pointee->size);
                    if (copy->pointee->size)
                        LEGAL_OP(&b, OpCopyMemorySized, l->module->void_type, copy, &global->value, size);
                    vec_push(l->arena, &copies, copy);
                    *known = copies.count;
                }
                inst->operands[i] = copies.items[*known - 1];
            }
        }
    }
}

static void follow_moved_pointers(const LirLegalizer *l)
{
    LEGAL_EACH_INST(inst, l->module) {
        if (derives_pointer(inst) && inst->type->space != lir_operand(inst, 0)->type->space) {
            LirTypeInfo moved = {.kind = LIR_TYPE_POINTER, .element = inst->type->element};
            moved.space = lir_operand(inst, 0)->type->space;
            inst->type = lir_type(l->module, moved);
        } else if (inst->op == LIR_ADDRSPACECAST && inst->type == lir_operand(inst, 0)->type) {
            lir_replace(inst, lir_operand(inst, 0));
        }
    }
}

void legalize_globals(LirLegalizer *l)
{
    bool has_misplaced = false;
    VEC_EACH(LirGlobal *, global, &l->module->globals)
        has_misplaced = has_misplaced || (*global)->value.type->space == 0;
    if (!has_misplaced)
        return;
    find_escapes(l);
    VEC_EACH(LirGlobal *, global, &l->module->globals)
        if ((*global)->value.scratch && !(*global)->constant)
            refuse_escape(l, (*global)->value.scratch, *global);
    VEC_EACH(LirFunction *, function, &l->module->functions) {
        check_lifetimes(l, *function);
        copy_into_function(l, *function);
    }
    uint32_t space = spir_space_of(l->is_shader ? StorageClassPrivate : StorageClassCrossWorkgroup);
    VEC_EACH(LirGlobal *, global, &l->module->globals)
        if ((*global)->value.type->space == 0)
            (*global)->value.type = lir_pointer_type(l->module, space);
    follow_moved_pointers(l);
}
