/* Patterns for instructions that MLIR lacks, or takes only with other types.
 *
 * No verifier has seen such an op. An ordinary instruction's formula checks its own types. Most others have the types
 * of an op that MLIR knows, once signs are ignored, and so are tried and lowered as that one. */
#include "mlir/to_llvm/lowering.h"
#include "mlir/verify/verify.h"
#include "spirv/semantics/meaning.h"

#define BAD_TYPES "its operands and its result do not have the types that the instruction takes"

static const MlirType *without_sign(DialectLowering *l, const MlirType *type)
{
    return mlir_scalar_of(type)->kind == MLIR_TYPE_INTEGER ? mlir_llvm_type(l, type) : type;
}

/* The current op under another code. It is in no block. */
static MlirOp *copy_as(DialectLowering *l, MlirCode code)
{
    const MlirOp *op = l->op;
    MlirOp *copy = mlir_op_add(l->tree, NULL, code, result_type(l), mlir_operands(op), op->operand_count);
    copy->attrs = op->attrs;
    copy->offset = op->offset;
    copy->location = op->location;
    return copy;
}

static void check_like(DialectLowering *l, MlirCode code)
{
    MlirOp *copy = copy_as(l, code);
    if (mlir_accepts_op(l->tree, copy))
        return;
    for (uint32_t i = 0; i < copy->operand_count; i++) {
        mlir_operands(copy)[i] = arena_copy(l->scratch, mlir_operands(copy)[i], sizeof(MlirValue));
        mlir_operands(copy)[i]->type = without_sign(l, mlir_operands(copy)[i]->type);
    }
    if (copy->result_count)
        copy->results->type = without_sign(l, copy->results->type);
    if (mlir_accepts_op(l->tree, copy))
        return;
    /* A type that LLVM lacks is the likelier cause. */
    for (uint32_t i = 0; i < copy->operand_count; i++)
        mlir_llvm_type(l, mlir_operands(copy)[i]->type);
    if (copy->result_count)
        mlir_llvm_type(l, copy->results->type);
    mlir_cannot_lower(l, "with these types " NO_COUNTERPART);
}

static MlirValue *lower_as(DialectLowering *l, MlirCode code)
{
    check_like(l, code);
    l->op = copy_as(l, code);
    return mlir_lower_instruction(l);
}

static void expect_counts(const DialectLowering *l, uint32_t operands, uint32_t results)
{
    if (l->op->operand_count != operands || l->op->result_count != results)
        mlir_cannot_lower(l, "the numbers of its operands and results must be %u and %u", operands, results);
}

/* The first operand, which LLVM must hold as it holds the result. */
static MlirValue *lower_copy(DialectLowering *l, uint32_t operand_count)
{
    expect_counts(l, operand_count, 1);
    if (mlir_llvm_type(l, mlir_operands(l->op)[0]->type) != mlir_llvm_type(l, result_type(l)))
        mlir_cannot_lower(l, "its operand and its result differ in layout");
    return mlir_operands(l->op)[0];
}

static MlirValue *compare_pointers(DialectLowering *l, Str predicate)
{
    expect_counts(l, 2, 1);
    MlirValue *left = mlir_operands(l->op)[0], *right = mlir_operands(l->op)[1];
    if (left->type->kind != MLIR_TYPE_POINTER || right->type != left->type || !mlir_is_bool(result_type(l)))
        mlir_cannot_lower(l, BAD_TYPES);
    return mlir_emit_comparison(l, predicate, left, right);
}

/* It is an escape where its initializer is one. */
static MlirValue *lower_variable(DialectLowering *l)
{
    const MlirOp *op = l->op;
    const MlirType *pointer = result_type(l);
    mlir_llvm_type(l, pointer); /* A type that LLVM lacks gets its own message. */
    if (pointer->kind != MLIR_TYPE_POINTER || pointer->storage_class != StorageClassFunction || op->operand_count > 1 ||
        (op->operand_count && mlir_operands(op)[0]->type != pointer->element))
        mlir_cannot_lower(l, BAD_TYPES);
    l->op = copy_as(l, MLIR_Variable);
    return mlir_lower_memory(l);
}

/* NULL unless the op's list of operands has just one item. */
static const MlirAttr *only_item(const MlirOp *op)
{
    const MlirAttr *items = mlir_get(op, ESCAPE_OPERANDS);
    return mlir_attr_is(items, MLIR_ATTR_ARRAY) && items->count == 1 ? items->items[0] : NULL;
}

/* It is an escape where an argument's storage class is not its parameter's, or where MLIR must not inline it. */
static MlirValue *lower_call(DialectLowering *l)
{
    const MlirOp *op = l->op;
    const MlirAttr *symbol = only_item(op);
    const MlirOp *callee =
        mlir_attr_is(symbol, MLIR_ATTR_SYMBOL) ? mlir_find_symbol(&l->module->symbols, symbol->text) : NULL;
    if (!callee || callee->code != MLIR_func)
        mlir_cannot_lower(l, "its callee is no function");
    const MlirType *signature = mlir_get(callee, "function_type")->type;
    expect_counts(l, signature->count, signature->member_count - signature->count);
    for (uint32_t i = 0; i < signature->member_count; i++) {
        const MlirType *given = i < signature->count ? mlir_operands(op)[i]->type : result_type(l);
        if (mlir_llvm_type(l, given) != mlir_llvm_type(l, signature->members[i].type))
            mlir_cannot_lower(l, BAD_TYPES);
    }
    MlirOp *call = copy_as(l, MLIR_FunctionCall);
    mlir_set(l->tree, call, "callee", symbol);
    l->op = call;
    return mlir_lower_instruction(l);
}

/* An instruction whose operands are all the op's. */
static MlirValue *lower_plain(DialectLowering *l, const Entry *entry)
{
    switch (entry->kind == KindOp ? entry->value : OpExtInst) {
    case OpCopyObject:
    case OpCopyLogical: return lower_copy(l, 1);
    case OpExpectKHR: return lower_copy(l, 2);
    /* These two also take pointers. */
    case OpSelect: return lower_as(l, MLIR_Select);
    case OpBitcast: return lower_as(l, MLIR_Bitcast);
    case OpPtrEqual: return compare_pointers(l, STR("eq"));
    case OpPtrNotEqual: return compare_pointers(l, STR("ne"));
    case OpInBoundsAccessChain: return lower_as(l, MLIR_AccessChain);
    case OpConstantComposite: return lower_as(l, MLIR_CompositeConstruct);
    case OpConstantNull: expect_counts(l, 0, 1); return mlir_emit(l, MLIR_llvm_zero, result_type(l), NULL, 0);
    case OpAtomicLoad: expect_counts(l, 3, 1); return mlir_lower_atomic_access(l);
    case OpAtomicStore: expect_counts(l, 4, 0); return mlir_lower_atomic_access(l);
    default: break;
    }
    if (has_meaning((Kind)entry->kind, entry->value))
        return mlir_lower_by_meaning(l, (Kind)entry->kind, entry->value);
    MlirCode code = mlir_code_of_instruction((Kind)entry->kind, entry->value);
    if (code == MLIR_CODE_COUNT || mlir_shape(code)->flags)
        mlir_cannot_lower(l, NO_COUNTERPART);
    return lower_as(l, code);
}

/* Its list of operands holds only the operation's name. */
static MlirValue *lower_spec_operation(DialectLowering *l)
{
    const MlirAttr *name = only_item(l->op);
    const Entry *entry = mlir_attr_is(name, MLIR_ATTR_STRING) ? mlir_entry_named(KindOp, name->text) : NULL;
    if (!entry)
        mlir_cannot_lower(l, NO_COUNTERPART);
    return lower_plain(l, entry);
}

static bool is_debug_information(const MlirOp *op)
{
    const MlirAttr *items = mlir_get(op, ESCAPE_OPERANDS);
    if (!mlir_attr_is(items, MLIR_ATTR_ARRAY) || !items->count)
        return false;
    const MlirAttr *import = mlir_entry(items->items[0], OPERAND_IMPORT);
    Kind set = mlir_attr_is(import, MLIR_ATTR_STRING) ? set_of_import(import->text) : KindNone;
    return set == KindDebugInfo || set == KindClDebug || set == KindShaderDebug;
}

/* Whether the code does the same without it. A type or a constant of the module is lowered where it is used. */
static bool may_be_dropped(const MlirOp *op, const Entry *entry)
{
    if (entry->kind != KindOp)
        return entry->kind == KindOpenCL && entry->value == OpenCL_prefetch;
    switch (entry->value) {
    case OpNop:
    case OpLabel:
    case OpSelectionMerge:
    case OpLoopMerge:
    case OpLifetimeStart:
    case OpLifetimeStop:
    case OpAssumeTrueKHR:
    case OpEntryPoint:
    case OpDecorate:
    case OpDecorateId:
    case OpDecorateString:
    case OpDecorationGroup:
    case OpUndef: return true;
    default:
        return opcode_is_type(entry->value) || opcode_is_constant(entry->value) ||
               (opcode_is_extended(entry->value) && is_debug_information(op));
    }
}

MlirValue *mlir_lower_escape(DialectLowering *l)
{
    const MlirOp *op = l->op;
    Str name = mlir_op_name(l->tree, op);
    if (op->control->region_count || op->control->successor_count ||
        (op->result_count > 1 && result_type(l)->kind != MLIR_TYPE_NONE))
        mlir_cannot_lower(l, NO_COUNTERPART);
    bool gives_value = op->result_count && result_type(l)->kind != MLIR_TYPE_NONE;
    if (str_is(name, ESCAPE_REFERENCE))
        return gives_value ? mlir_emit_item(l, result_type(l), mlir_get(op, "symbol")) : NULL;
    const Entry *entry = mlir_escaped_instruction(name);
    if (!gives_value && (entry ? may_be_dropped(op, entry) : str_is(name, ESCAPE_DECORATE)))
        return NULL;
    if (gives_value && entry == opcode_entry(OpVariable))
        return lower_variable(l);
    if (entry == opcode_entry(OpFunctionCall))
        return lower_call(l);
    if (entry == opcode_entry(OpSpecConstantOp))
        return lower_spec_operation(l);
    if (!entry || mlir_get(op, ESCAPE_OPERANDS))
        mlir_cannot_lower(l, NO_COUNTERPART);
    return lower_plain(l, entry);
}
