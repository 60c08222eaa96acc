/* Moves global variables out of address space 0, which is a function's own storage in SPIR-V.
 *
 * A pointer there cannot point to anything else, so a global moves only if its address goes no further than the
 * accesses to it, which then move along. A constant whose address does escape is copied into each function that names
 * it. A variable cannot be copied, and is refused; so is a constant whose copy could be used after its function ends.
 */
#include "llvm/lift/legalize/passes.h"
#include "llvm/lir/spir.h"

typedef struct Mover {
    LirLegalizer *l;
    LIR_TABLE(LirGlobal *) roots;        /* By instruction: see root_of. */
    LIR_TABLE(const LirValue *) escapes; /* By global: an instruction through which its address escapes. */
} Mover;

/* The misplaced global into which a pointer is known to point. */
static LirGlobal *root_of(const Mover *m, LirValue *pointer)
{
    if (pointer->op == LIR_GLOBAL)
        return pointer->type->space == 0 ? lir_as_global(pointer) : NULL;
    return lir_get(&m->roots, pointer);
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

/* The misplaced global whose address escapes through this operand, or NULL. */
static LirGlobal *escaping_at(const Mover *m, const LirValue *inst, uint32_t operand)
{
    return takes_any_space(inst, operand) ? NULL : root_of(m, lir_operand(inst, operand));
}

static void find_escapes(Mover *m)
{
    LEGAL_EACH_INST(inst, m->l->module)
        if (derives_pointer(inst))
            *lir_at(&m->roots, inst) = root_of(m, lir_operand(inst, 0));
    LEGAL_EACH_INST(inst, m->l->module)
        for (uint32_t i = 0; i < inst->count; i++)
            if (escaping_at(m, inst, i))
                *lir_at(&m->escapes, &escaping_at(m, inst, i)->value) = inst;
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

static void check_lifetimes(const Mover *m, const LirFunction *function)
{
    if (function->convention == LIR_SPIR_KERNEL || !outlet_of(function))
        return;
    LIR_EACH_BLOCK(block, function)
        LIR_EACH_INST(inst, block)
            for (uint32_t i = 0; i < inst->count; i++)
                if (escaping_at(m, inst, i))
                    refuse_escape(m->l, inst, escaping_at(m, inst, i));
}

static LirValue *private_copy(LirFunction *function, LirGlobal *global)
{
    LirBuilder b = lir_before(function->first->first);
    LirValue *copy = lir_alloca(&b, global->value.pointee), *size = lir_i32(b.module, (uint32_t)copy->pointee->size);
    copy->alignment = global->value.alignment;
    if (copy->pointee->size)
        LEGAL_OP(&b, OpCopyMemorySized, b.module->void_type, copy, &global->value, size);
    return copy;
}

static void copy_into_function(const Mover *m, LirFunction *function)
{
    LIR_TABLE(LirValue *) copies = {.arena = m->l->arena};
    LIR_EACH_BLOCK(block, function) {
        LIR_EACH_INST(inst, block) {
            for (uint32_t i = 0; i < inst->count; i++) {
                LirGlobal *global = lir_as_global(lir_operand(inst, i));
                if (!global || !lir_get(&m->escapes, &global->value))
                    continue;
                LirValue **copy = lir_at(&copies, &global->value);
                inst->operands[i] = *copy = *copy ? *copy : private_copy(function, global);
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
    Mover m = {l, .roots.arena = l->arena, .escapes.arena = l->arena};
    find_escapes(&m);
    VEC_EACH(LirGlobal *, global, &l->module->globals)
        if (lir_get(&m.escapes, &(*global)->value) && !(*global)->constant)
            refuse_escape(l, lir_get(&m.escapes, &(*global)->value), *global);
    VEC_EACH(LirFunction *, function, &l->module->functions) {
        check_lifetimes(&m, *function);
        copy_into_function(&m, *function);
    }
    uint32_t space = spir_space_of(l->is_shader ? StorageClassPrivate : StorageClassCrossWorkgroup);
    VEC_EACH(LirGlobal *, global, &l->module->globals)
        if ((*global)->value.type->space == 0)
            (*global)->value.type = lir_pointer_type(l->module, space);
    follow_moved_pointers(l);
}
