/* Runs what programs.h makes, and what the optimizer makes of that. Arithmetic is the evaluator's.
 *
 * A value is its scalars in a row, and a pointer is an index into one array of words. What is undefined is a number
 * that no program has, so that a result which depends on it differs. */
#ifndef WHORL_TESTS_FUZZ_INTERPRETER_H
#define WHORL_TESTS_FUZZ_INTERPRETER_H

#include "programs.h"
#include "spirv/analysis/semantics.h"

#include <stdlib.h>

enum { MOST_SCALARS = 8, MEMORY_WORDS = 1 << 16, UNDEFINED_WORD = 0x5eadbeef };

typedef struct Scalars {
    uint32_t words[MOST_SCALARS];
} Scalars;

typedef struct Interpreter {
    Arena *arena;
    const Module *module;
    Scalars *values; /* By id: no function is recursive. */
    uint32_t *memory, used;
    long steps_left;
} Interpreter;

static uint32_t length_of(const Interpreter *in, Id type)
{
    Inst inst = id_def(in->module, type);
    if (inst_opcode(inst) == OpTypeArray)
        return in->values[inst[TypeArray_Length]].words[0];
    return type_is_vector(in->module, type) ? inst[TypeVector_ComponentCount] : type_member_count(in->module, type);
}

static uint32_t scalars_before(const Interpreter *in, Id type, uint32_t index);

static uint32_t scalars_in(const Interpreter *in, Id type)
{
    return length_of(in, type) ? scalars_before(in, type, length_of(in, type)) : 1;
}

static uint32_t scalars_before(const Interpreter *in, Id type, uint32_t index)
{
    uint32_t count = 0;
    while (index--)
        count += scalars_in(in, type_part(in->module, type, index));
    return count;
}

/* Of the part that an instruction's indices select, from word `first` on. */
static uint32_t offset_of(const Interpreter *in, Id type, Inst inst, uint32_t first, bool are_ids)
{
    uint32_t offset = 0;
    for (uint32_t at = first; at < inst_size(inst); at++) {
        uint32_t index = are_ids ? in->values[inst[at]].words[0] : inst[at];
        if (index >= length_of(in, type))
            abort();
        offset += scalars_before(in, type, index);
        type = type_part(in->module, type, index);
    }
    return offset;
}

static Scalars compute(const Interpreter *in, Inst inst)
{
    const Module *module = in->module;
    Scalars result = {{0}};
    for (uint32_t lane = 0; lane < scalars_in(in, inst_type(inst)); lane++) {
        Expr operands[MOST_MEANING_OPERANDS], results[MOST_RESULTS];
        uint32_t count = 0;
        for (uint32_t at = inst_first_operand(inst); at < inst_size(inst); at++) {
            Id type = id_type(module, inst[at]);
            operands[count++] = expr_bits(scalar_expr_type(module, type_component(module, type)),
                                          in->values[inst[at]].words[type_is_vector(module, type) ? lane : 0]);
        }
        ExprType type = scalar_expr_type(module, type_component(module, inst_type(inst)));
        if (!meaning_evaluate(in->arena, KindOp, inst_opcode(inst), type, operands, count, results))
            abort();
        result.words[lane] = (uint32_t)results[0].bits;
    }
    return result;
}

static Scalars call_function(Interpreter *in, Inst function, const Id *arguments);

static Scalars execute(Interpreter *in, Inst inst)
{
    const Module *module = in->module;
    const Scalars *values = in->values;
    Id type = inst_type(inst), first = inst_at(inst, inst_first_operand(inst));
    Scalars result;
    size_t size = type ? MIN(scalars_in(in, type), MOST_SCALARS) * sizeof(uint32_t) : 0;
    uint32_t count = 0;
    for (uint32_t at = 0; at < MOST_SCALARS; at++)
        result.words[at] = inst_opcode(inst) == OpConstantNull ? 0 : UNDEFINED_WORD;
    switch (inst_opcode(inst)) {
    case OpUndef:
    case OpConstantNull: break;
    case OpConstant: result.words[0] = first; break;
    case OpConstantTrue:
    case OpConstantFalse: result.words[0] = inst_opcode(inst) == OpConstantTrue; break;
    case OpConstantComposite:
    case OpCompositeConstruct:
    case OpCopyLogical:
    case OpBitcast:
        for (uint32_t at = CompositeConstruct_Constituents; at < inst_size(inst); at++) {
            memcpy(result.words + count, values[inst[at]].words,
                   scalars_in(in, id_type(module, inst[at])) * sizeof count);
            count += scalars_in(in, id_type(module, inst[at]));
        }
        break;
    case OpVariable:
        if (first == StorageClassStorageBuffer)
            return (Scalars){{0}};
        memcpy(in->memory + in->used, variable_initializer(inst) ? &values[variable_initializer(inst)] : &result,
               sizeof result);
        result.words[0] = in->used;
        in->used += MOST_SCALARS;
        break;
    case OpAccessChain:
    case OpInBoundsAccessChain:
        result.words[0] = values[first].words[0] +
                          offset_of(in, type_pointee(module, id_type(module, first)), inst, AccessChain_Indexes, true);
        break;
    case OpInBoundsPtrAccessChain:
        result.words[0] = values[first].words[0] + values[inst[PtrAccessChain_Element]].words[0];
        break;
    case OpLoad: memcpy(result.words, in->memory + values[first].words[0], size); break;
    case OpStore:
        memcpy(in->memory + values[first].words[0], &values[inst[Store_Object]],
               scalars_in(in, id_type(module, inst[Store_Object])) * sizeof count);
        break;
    case OpCompositeExtract:
        memcpy(result.words,
               values[first].words + offset_of(in, id_type(module, first), inst, CompositeExtract_Indexes, false),
               size);
        break;
    case OpCompositeInsert:
        result = values[inst[CompositeInsert_Composite]];
        memcpy(result.words + offset_of(in, type, inst, CompositeInsert_Indexes, false), &values[first],
               scalars_in(in, id_type(module, first)) * sizeof count);
        break;
    case OpVectorExtractDynamic:
        result.words[0] =
            values[first].words[offset_of(in, id_type(module, first), inst, VectorExtractDynamic_Index, true)];
        break;
    case OpVectorInsertDynamic:
        result = values[first];
        result.words[offset_of(in, type, inst, VectorInsertDynamic_Index, true)] =
            values[inst[VectorInsertDynamic_Component]].words[0];
        break;
    case OpVectorShuffle:
        count = length_of(in, id_type(module, first));
        for (uint32_t at = VectorShuffle_Components; at < inst_size(inst); at++)
            result.words[at - VectorShuffle_Components] =
                inst[at] < count ? values[first].words[inst[at]]
                                 : values[inst[VectorShuffle_Vector2]].words[inst[at] - count];
        break;
    case OpFunctionCall: return call_function(in, id_def(module, first), inst + FunctionCall_Arguments);
    default: return compute(in, inst);
    }
    return result;
}

static Id successor(const Interpreter *in, Inst branch)
{
    if (inst_opcode(branch) == OpBranch)
        return branch[Branch_TargetLabel];
    uint32_t selector = in->values[branch[Switch_Selector]].words[0];
    if (inst_opcode(branch) == OpBranchConditional)
        return branch[selector & 1 ? BranchConditional_TrueLabel : BranchConditional_FalseLabel];
    for (uint32_t at = Switch_Target; at < inst_size(branch); at += 2) {
        if (branch[at] == selector)
            return branch[at + 1];
    }
    return branch[Switch_Default];
}

/* Sets a block's phis, all at once, and gives what follows them. */
static Inst enter_block(Interpreter *in, Inst inst, Id from)
{
    if (inst_opcode(inst) != OpPhi)
        return inst;
    uint32_t at = Phi_Variables;
    while (inst[at + 1] != from)
        at += 2;
    Scalars value = in->values[inst[at]];
    Inst rest = enter_block(in, inst_next(inst), from);
    in->values[inst_result(inst)] = value;
    return rest;
}

static Scalars call_function(Interpreter *in, Inst function, const Id *arguments)
{
    uint32_t used = in->used;
    Inst inst = inst_next(function);
    for (; inst_opcode(inst) == OpFunctionParameter; inst = inst_next(inst))
        in->values[inst_result(inst)] = in->values[*arguments++];
    Id block = inst_result(inst);
    for (inst = inst_next(inst); in->steps_left-- > 0;) {
        Opcode opcode = inst_opcode(inst);
        if (opcode == OpReturn || opcode == OpReturnValue)
            break;
        if (opcode == OpUnreachable || in->used + 2 * MOST_SCALARS > MEMORY_WORDS)
            abort();
        if (opcode_is_terminator(opcode)) {
            Id next = successor(in, inst);
            inst = enter_block(in, inst_next(id_def(in->module, next)), block);
            block = next;
            continue;
        }
        Scalars result = opcode_is_merge(opcode) ? (Scalars){{0}} : execute(in, inst);
        if (inst_result(inst))
            in->values[inst_result(inst)] = result;
        inst = inst_next(inst);
    }
    in->used = used;
    in->steps_left = in->steps_left < 0 ? -1 : in->steps_left;
    return in->values[inst_opcode(inst) == OpReturnValue ? inst[ReturnValue_Value] : 0];
}

/* Runs the entry point on the buffer. False if that takes more than so many steps. */
static bool interpret(Arena *arena, const Module *module, uint32_t buffer[BUFFER_WORDS], long steps)
{
    Interpreter in = {
        arena,        module, NEW_ARRAY(arena, Scalars, module->bound), NEW_UNSET(arena, uint32_t, MEMORY_WORDS),
        BUFFER_WORDS, steps};
    Id entry = 0;
    memcpy(in.memory, buffer, BUFFER_WORDS * sizeof *buffer);
    EACH_GLOBAL(inst, module) {
        if (inst_opcode(inst) == OpEntryPoint)
            entry = inst[EntryPoint_EntryPoint];
        else if (inst_type(inst))
            in.values[inst_result(inst)] = execute(&in, inst);
    }
    call_function(&in, id_def(module, entry), &(Id){0});
    memcpy(buffer, in.memory, BUFFER_WORDS * sizeof *buffer);
    return in.steps_left >= 0;
}

#endif
