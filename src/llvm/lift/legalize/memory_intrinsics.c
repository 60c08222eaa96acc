/* LLVM's intrinsics on memory: copying and filling it, masked accesses, and the stack. */
#include "llvm/lift/legalize/passes.h"
#include "llvm/lir/spir.h"

static bool is_volatile(const LirValue *call)
{
    return lir_operand(call, call->count - 1)->bits;
}

static void store_byte(LirBuilder *b, const LirValue *original, LirValue *base, LirValue *index, LirValue *byte)
{
    lir_store(b, lir_offset(b, base, index, 1), byte, 1)->flags = is_volatile(original) ? LIR_VOLATILE : 0;
}

static void define_fill(LirBuilder *b, LirValue *const *parameters, const LirValue *original)
{
    LegalLoop loop = legal_begin_loop(b, parameters[2]);
    store_byte(b, original, parameters[0], loop.index, parameters[1]);
    legal_end_loop(b, &loop);
    lir_ret(b, NULL);
}

/* It starts from the end where the target lies above the source. */
static void define_move(LirBuilder *b, LirValue *const *parameters, const LirValue *original)
{
    LirValue *target = parameters[0], *source = parameters[1], *size = parameters[2];
    LirValue *goes_back = lir_compare(b, LIR_UGT, target, source), *last = lir_binary_int(b, LIR_SUB, size, 1);
    LegalLoop loop = legal_begin_loop(b, size);
    LirValue *index = lir_select(b, goes_back, lir_binary(b, LIR_SUB, last, loop.index), loop.index);
    LirValue *byte = lir_load(b, b->module->i8, lir_offset(b, source, index, 1), 1);
    byte->flags = is_volatile(original) ? LIR_VOLATILE : 0;
    store_byte(b, original, target, index, byte);
    legal_end_loop(b, &loop);
    lir_ret(b, NULL);
}

static bool may_overlap(LirType first, LirType second)
{
    uint32_t generic = spir_space_of(StorageClassGeneric), constant = spir_space_of(StorageClassUniformConstant);
    return second->space != constant && (first == second || first->space == generic || second->space == generic);
}

static LirValue *transfer(LirLegalizer *l, LirBuilder *b, LirValue *call, Str name)
{
    LirModule *module = l->module;
    LirValue *target = lir_operand(call, 0), *source = lir_operand(call, 1), *size = lir_operand(call, 2);
    if (size == lir_zero(module, size->type))
        return size;
    if (l->is_shader)
        return call;
    size = lir_resize(b, size, lir_size_type(module), false);
    if (str_starts_with(name, "memset"))
        return legal_call_helper(l, b, is_volatile(call) ? "memset.volatile" : "memset", define_fill, call,
                                 LIR_LIST(target, source, size));
    if (str_is(name, "memmove") && may_overlap(target->type, source->type)) {
        LirType common =
            target->type == source->type ? target->type : lir_pointer_type(module, spir_space_of(StorageClassGeneric));
        target = lir_cast(b, LIR_ADDRSPACECAST, target, common);
        source = lir_cast(b, LIR_ADDRSPACECAST, source, common);
        return legal_call_helper(l, b, is_volatile(call) ? "memmove.volatile" : "memmove", define_move, call,
                                 LIR_LIST(target, source, size));
    }
    LirValue *operands[] = {target, source, size, lir_i32(module, MemoryAccessVolatile)};
    return lir_spirv(b, KindOp, OpCopyMemorySized, call->type, operands, COUNT_OF(operands) - !is_volatile(call));
}

/* Takes the pointer or pointers, the mask, and the vector to store or to load into. */
static void define_masked(LirBuilder *b, LirValue *const *parameters, const LirValue *original)
{
    LirValue *pointers = parameters[0], *vector = parameters[2];
    bool is_load = original->type == vector->type;
    for (uint32_t lane = 0; lane < vector->type->count; lane++) {
        LirBlock *before = b->block, *access = lir_block_new(before->function, NULL);
        LirBlock *after = lir_block_new(before->function, NULL);
        lir_cond_br(b, lir_extract(b, parameters[1], lane), access, after);
        b->block = access;
        LirType element = vector->type->element;
        LirValue *pointer = lir_is_vector(pointers->type)
                                ? lir_extract(b, pointers, lane)
                                : lir_gep(b, element, LIR_LIST(pointers, lir_i32(b->module, lane)));
        LirValue *loaded = is_load ? lir_insert_at(b, vector, lir_load(b, element, pointer, 1), lane) : NULL;
        if (!is_load)
            lir_store(b, pointer, lir_extract(b, vector, lane), 1);
        lir_br(b, after);
        b->block = after;
        if (is_load) {
            LirValue *merged = lir_phi(b, vector->type);
            lir_add_edge(b->module, merged, vector, before);
            lir_add_edge(b->module, merged, loaded, access);
            vector = merged;
        }
    }
    lir_ret(b, is_load ? vector : NULL);
}

static LirValue *masked(LirLegalizer *l, LirBuilder *b, const LirValue *call)
{
    bool is_load = call->type != l->module->void_type;
    LirValue *vector = lir_operand(call, is_load ? call->count - 1 : 0);
    if (vector->type->element->width != vector->type->element->size * 8)
        return NULL;
    LirValue *mask = lir_operand(call, call->count - 1 - is_load);
    return legal_call_helper(l, b, "masked", define_masked, call, LIR_LIST(lir_operand(call, !is_load), mask, vector));
}

LirValue *legal_expand_memory(LirLegalizer *l, LirBuilder *b, LirValue *call, Str name)
{
    if (str_is(name, "memcpy") || str_is(name, "memcpy.inline") || str_is(name, "memmove") || str_is(name, "memset") ||
        str_is(name, "memset.inline"))
        return transfer(l, b, call, name);
    if (str_is(name, "masked.load") || str_is(name, "masked.store") || str_is(name, "masked.gather") ||
        str_is(name, "masked.scatter"))
        return masked(l, b, call);
    if (str_is(name, "ptrmask")) {
        LirValue *address = lir_cast(b, LIR_PTRTOINT, lir_operand(call, 0), lir_operand(call, 1)->type);
        return lir_cast(b, LIR_INTTOPTR, lir_binary(b, LIR_AND, address, lir_operand(call, 1)), call->type);
    }
    /* Without the extension nothing is ever added to the stack, so there is nothing to restore. */
    bool has_stack = legalize_allows(l, SPV_INTEL_variable_length_array);
    if (str_is(name, "stacksave"))
        return has_stack ? lir_spirv(b, KindOp, OpSaveMemoryINTEL, call->type, NULL, 0)
                         : lir_zero(l->module, call->type);
    if (str_is(name, "stackrestore"))
        return has_stack ? LEGAL_OP(b, OpRestoreMemoryINTEL, call->type, lir_operand(call, 0)) : lir_operand(call, 0);
    return NULL;
}
