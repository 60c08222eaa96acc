/* The rules of LLVM's verifier that well-typed LIR can still break: those on symbols, attributes, calls and SSA form.
 */
#include "llvm/bitcode/writer.h"

#include "base/bits.h"
#include "llvm/lir/build.h"
#include "llvm/lir/flow.h"

/* A value has at most one attribute of each row. */
static const char exclusive[][2][9] = {{"zeroext", "signext"}, {"readonly", "readnone"}, {"byval", "sret"}};
static const char only_for_parameters[][9] = {"byval", "sret", "captures", "readonly", "readnone"};

static bool attributes_clash(const LirAttribute *list)
{
    for (size_t i = 0; list && i < COUNT_OF(exclusive); i++)
        if (lir_attribute(list, exclusive[i][0]) && lir_attribute(list, exclusive[i][1]))
            return true;
    return false;
}

static const char *signature_fault(const LirFunction *function)
{
    bool returns = function->signature->element->kind != LIR_TYPE_VOID,
         clash = attributes_clash(function->result_attributes);
    uint32_t result_pointers = 0;
    if (function->convention == LIR_SPIR_KERNEL && returns)
        return "a kernel returns a value";
    for (size_t i = 0; i < COUNT_OF(only_for_parameters); i++)
        if (lir_attribute(function->result_attributes, only_for_parameters[i]))
            return "a function's result has an attribute that is for parameters";
    for (uint32_t i = 0; i < function->signature->count; i++) {
        clash |= attributes_clash(function->parameters[i]->attributes);
        if (lir_attribute(function->parameters[i]->attributes, "sret") && (returns || i > 1 || result_pointers++))
            return "Sret is only for one of the first two parameters of a function that returns nothing";
    }
    return clash ? "two attributes of one value exclude each other" : NULL;
}

typedef struct BitcodeVerifier {
    LirFlow flow;
    const LirFunction *function;
    uint64_t *defined;  /* The ids of the instructions that have been passed. */
    uint32_t *named_by; /* By a block's id: the id of the last phi that has a value from it, plus one. */
} BitcodeVerifier;

/* Blocks are passed in reverse postorder, so that dominators come first. */
static bool is_available(const BitcodeVerifier *v, const LirValue *value, const LirBlock *at, bool at_end)
{
    if (!value->block)
        return true;
    if (value->block == at)
        return at_end || bits_has(v->defined, value->id);
    return value->block->function == v->function && lir_dominates(&v->flow, value->block, at);
}

static const char *phi_fault(BitcodeVerifier *v, const LirValue *phi)
{
    const LirBlocks *predecessors = &v->flow.nodes[phi->block->id].predecessors;
    if (phi->previous && phi->previous->op != LIR_PHI)
        return "a phi is not at the start of its block";
    for (uint32_t i = 0; i < phi->count; i++) {
        v->named_by[phi->targets[i]->id] = phi->id + 1;
        if (!is_available(v, lir_operand(phi, i), phi->targets[i], true))
            return "a phi's value is not defined on every path to the block that it comes from";
    }
    bool matches = phi->count == predecessors->count;
    VEC_EACH(LirBlock *, predecessor, predecessors)
        matches &= v->named_by[(*predecessor)->id] == phi->id + 1;
    return matches ? NULL : "a phi does not have one value for each predecessor";
}

/* For those that lowering makes of an instruction's own operands. */
static bool intrinsic_fits(const LirValue *call)
{
    if (lir_is_intrinsic(call, "llvm.assume"))
        return lir_is_boolean(lir_operand(call, 0)->type) && !lir_is_vector(lir_operand(call, 0)->type);
    const PrimitiveInfo *primitive = &primitives[lir_primitive_of(call)];
    bool is_expect = lir_is_intrinsic(call, "llvm.expect");
    uint32_t arity = is_expect ? call->count : primitive->arity;
    if (!is_expect && (!arity || primitive->typing > TYPING_FLOATS))
        return true;
    for (uint32_t i = 0; i < arity; i++)
        if (lir_operand(call, i)->type != call->type)
            return false;
    return lir_scalar_of(call->type)->kind == (primitive->typing == TYPING_FLOATS ? LIR_TYPE_FLOAT : LIR_TYPE_INT);
}

static const char *instruction_fault(BitcodeVerifier *v, const LirValue *inst)
{
    if (inst->op == LIR_PHI)
        return phi_fault(v, inst);
    if (inst->op == LIR_INTRINSIC && !intrinsic_fits(inst))
        return "the operands do not suit the operation";
    if (lir_callee(inst) && lir_callee(inst)->convention == LIR_SPIR_KERNEL)
        return "a kernel is called";
    if (lir_is_terminator(inst->op) != !inst->next)
        return "a block does not end with its one terminator";
    for (uint32_t i = 0; i < inst->count; i++)
        if (!is_available(v, lir_operand(inst, i), inst->block, false))
            return "an operand is not defined on every path to its use";
    return NULL;
}

static LirFault verify_body(Arena *scratch, LirFunction *function, uint64_t *defined)
{
    BitcodeVerifier v = {lir_flow(scratch, function), function, defined,
                         NEW_ARRAY(scratch, uint32_t, function->block_count)};
    if (v.flow.order.count != function->block_count)
        v.flow = lir_remove_unreachable(scratch, function);
    lir_find_dominators(scratch, function, &v.flow);
    VEC_EACH(LirBlock *, block, &v.flow.order) {
        LIR_EACH_INST(inst, *block) {
            const char *message = instruction_fault(&v, inst);
            if (message)
                return (LirFault){message, inst->word};
            bits_add(defined, inst->id);
        }
    }
    return (LirFault){0};
}

LirFault bitcode_verify(Arena *arena, const LirModule *lir)
{
    VEC_EACH(LirGlobal *, global, &lir->globals)
        if (!(*global)->initializer && (*global)->linkage != LIR_EXTERNAL)
            return (LirFault){"a variable with no value is not imported", (*global)->value.word};
    Arena *scratch = arena_new(arena->job);
    uint64_t *defined = bits_new(arena, lir->value_count);
    LirFault fault = {0};
    for (uint32_t i = 0; i < lir->functions.count && !fault.message; i++) {
        LirFunction *function = lir->functions.items[i];
        fault = (LirFault){signature_fault(function), function->value.word};
        if (!function->first && function->linkage != LIR_EXTERNAL)
            fault.message = "a function with no body is not imported";
        if (function->first && !fault.message)
            fault = verify_body(scratch, function, defined);
        arena_clear(scratch);
    }
    arena_free(scratch);
    return fault;
}
