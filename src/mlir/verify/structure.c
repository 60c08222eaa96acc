/* The rules of spirv ops that look beyond the op: at its place, its regions and the symbols that it names. */
#include "mlir/verify/verifier.h"

static bool is_spirv_op(const Verifier *v, const MlirOp *op)
{
    return op->code < MLIR_CODE_COUNT ? op->code < MLIR_FIRST_FOREIGN
                                      : str_starts_with(mlir_op_name(v->tree, op), "spirv.");
}

const MlirOp *mlir_check_symbol(const Verifier *v, const MlirAttr *symbol, MlirCode code)
{
    const MlirOp *op = mlir_find_symbol(v->around.symbols, symbol->text);
    if (op && op->code == code)
        return op;
    if (op) {
        mlir_refuse(v, "@%.*s must be a %s", STR_ARG(symbol->text), mlir_info(code)->name);
        return NULL;
    }
    Suggestion suggestion = suggestion_for(symbol->text);
    VEC_EACH(MlirOp *, other, &v->around.symbols->ops)
        if ((*other)->code == code)
            suggestion_consider(&suggestion, mlir_symbol_name(*other));
    mlir_refuse(v, "the module has no @%.*s%s", STR_ARG(symbol->text), suggestion_text(v->scratch, &suggestion, "@"));
    return NULL;
}

/* The type in an attribute of an op that may not have been verified yet, or NULL. */
static const MlirType *type_in(const MlirOp *op, const char *name)
{
    const MlirAttr *attr = op ? mlir_get(op, name) : NULL;
    return attr ? attr->type : NULL;
}

bool mlir_check_call(const Verifier *v, MlirCode code)
{
    const MlirOp *op = v->op;
    const MlirType *type = type_in(mlir_check_symbol(v, mlir_get(op, "callee"), code), "function_type");
    return type && mlir_check_call_type(v, type, 0);
}

bool mlir_check_call_type(const Verifier *v, const MlirType *type, uint32_t first_argument)
{
    const MlirOp *op = v->op;
    if (type->kind != MLIR_TYPE_FUNCTION)
        return refuse(v, "its callee is no function");
    if (op->result_count != type->member_count - type->count)
        return refuse(v, "the number of results is %u, but the callee's is %u", op->result_count,
                      type->member_count - type->count);
    for (uint32_t i = 0; i < op->result_count; i++)
        if (!mlir_expect_type(v, "the result", op->results[i].type, type->members[type->count + i].type))
            return false;
    return mlir_expect_members(v, "argument", mlir_operands(op) + first_argument, op->operand_count - first_argument,
                               type->members, type->count);
}

/* That the op's operands are what the function around it returns. */
static bool check_return(const Verifier *v)
{
    const MlirType *type = type_in(v->around.function, "function_type");
    uint32_t count = type->member_count - type->count;
    return mlir_expect_members(v, "returned value", mlir_operands(v->op), v->op->operand_count,
                               count ? type->members + type->count : NULL, count);
}

bool mlir_check_body(const Verifier *v)
{
    const MlirType *type = type_in(v->op, "function_type");
    const MlirBlock *body = mlir_body(v->op);
    return !body || mlir_expect_members(v, "entry block argument", body->arguments, body->argument_count, type->members,
                                        type->count);
}

bool mlir_check_yield(const Verifier *v, uint32_t first)
{
    const MlirOp *op = v->op, *parent = mlir_parent(op);
    if (op->operand_count - first != parent->result_count)
        return refuse(v, "the number of values is %u, but the op around it has %u results", op->operand_count - first,
                      parent->result_count);
    for (uint32_t i = 0; i < parent->result_count; i++)
        if (!mlir_expect_type(v, "a value", type_of_operand(v, first + i), parent->results[i].type))
            return false;
    return true;
}

bool mlir_check_switch(const Verifier *v, const char *name)
{
    const MlirAttr *literals = mlir_get(v->op, name);
    uint32_t count = v->op->control->successor_count - 1;
    if (!literals)
        return !count || refuse(v, "its cases have no values");
    if (literals->kind != MLIR_ATTR_DENSE || mlir_element_count(literals->type) != count)
        return refuse(v, "%s must be dense elements, one for each of its %u cases", name, count);
    return mlir_expect_type(v, "each case", literals->type->element, type_of_operand(v, 0));
}

/* The type of a specialization constant of any kind; NULL after refusing. */
static const MlirType *spec_constant_type(const Verifier *v, const MlirAttr *symbol)
{
    const MlirOp *op = mlir_find_symbol(v->around.symbols, symbol->text);
    if (op && (op->code == MLIR_SpecConstantComposite || op->code == MLIR_EXT_SpecConstantCompositeReplicate))
        return type_in(op, "type");
    return type_in(mlir_check_symbol(v, symbol, MLIR_SpecConstant), "default_value");
}

static bool check_spec_composite(const Verifier *v, const MlirAttr *const *constituents, uint32_t count)
{
    const MlirType *type = type_in(v->op, "type");
    bool is_replicated = v->op->code == MLIR_EXT_SpecConstantCompositeReplicate;
    if (!mlir_type_within(type, MLIR_COMPOSITES) || !mlir_part_type(type, 0) != !count)
        return refuse(v, "%s is no composite of these constituents", spelt(v, type));
    uint32_t parts = type->kind == MLIR_TYPE_STRUCT ? type->member_count : type->count;
    if (!is_replicated && parts != count)
        return refuse(v, "%s cannot be made of %u constituents", spelt(v, type), count);
    for (uint32_t i = 0; i < count; i++) {
        const MlirType *given = spec_constant_type(v, constituents[i]);
        if (!given || !mlir_expect_type(v, "a constituent", given, mlir_part_type(type, i)))
            return false;
    }
    return true;
}

bool mlir_may_be_wrapped(uint32_t code)
{
    static const uint16_t allowed[] = {
        MLIR_SConvert,
        MLIR_UConvert,
        MLIR_FConvert,
        MLIR_SNegate,
        MLIR_Not,
        MLIR_IAdd,
        MLIR_ISub,
        MLIR_IMul,
        MLIR_UDiv,
        MLIR_SDiv,
        MLIR_UMod,
        MLIR_SRem,
        MLIR_SMod,
        MLIR_ShiftRightLogical,
        MLIR_ShiftRightArithmetic,
        MLIR_ShiftLeftLogical,
        MLIR_BitwiseOr,
        MLIR_BitwiseXor,
        MLIR_BitwiseAnd,
        MLIR_CompositeExtract,
        MLIR_CompositeInsert,
        MLIR_LogicalOr,
        MLIR_LogicalAnd,
        MLIR_LogicalNot,
        MLIR_LogicalEqual,
        MLIR_LogicalNotEqual,
        MLIR_Select,
        MLIR_IEqual,
        MLIR_INotEqual,
        MLIR_ULessThan,
        MLIR_SLessThan,
        MLIR_UGreaterThan,
        MLIR_SGreaterThan,
        MLIR_ULessThanEqual,
        MLIR_SLessThanEqual,
        MLIR_UGreaterThanEqual,
        MLIR_SGreaterThanEqual,
    };
    for (size_t i = 0; i < COUNT_OF(allowed); i++)
        if (allowed[i] == code)
            return true;
    return false;
}

static bool check_spec_operation(const Verifier *v)
{
    const MlirBlock *body = mlir_body(v->op);
    const MlirOp *inner = body ? body->first : NULL;
    if (!inner || body->next || body->argument_count || inner->next != body->last || inner->result_count != 1 ||
        body->last->code != MLIR_mlir_yield || body->last->operand_count != 1 ||
        mlir_operands(body->last)[0] != inner->results)
        return refuse(v, "it wraps one op, whose result it yields");
    if (!mlir_may_be_wrapped(inner->code))
        return refuse(v, "it cannot wrap %.*s", STR_ARG(mlir_op_name(v->tree, inner)));
    for (uint32_t i = 0; i < inner->operand_count; i++) {
        const MlirOp *source = mlir_defining_op(mlir_operands(inner)[i]);
        uint32_t code = source ? source->code : MLIR_CODE_COUNT;
        if (code != MLIR_Constant && code != MLIR_mlir_referenceof && code != MLIR_SpecConstantOperation)
            return refuse(v, "operand %u of the op that it wraps must be a constant", i);
    }
    return true;
}

static bool branches_to(const MlirBlock *block, const MlirBlock *target)
{
    for (uint32_t i = 0; block->last && i < block->last->control->successor_count; i++)
        if (block->last->control->successors[i].block == target)
            return true;
    return false;
}

static bool check_loop(const Verifier *v, const MlirRegion *region)
{
    const MlirBlock *entry = region->first, *header = entry->next, *latch = region->last->previous;
    if (header == region->last || header == latch)
        return refuse(v, "it needs four blocks: an entry, a header, a continue block and a merge block");
    if (entry->first != entry->last || !branches_to(entry, header) || entry->last->code != MLIR_Branch)
        return refuse(v, "its first block must hold just a spirv.Branch to the second");
    if (!branches_to(latch, header))
        return refuse(v, "its last block but one must branch back to the header");
    for (const MlirBlock *block = header->next; block != latch; block = block->next)
        if (branches_to(block, header))
            return refuse(v, "only its first block and its last but one may branch to the header");
    return true;
}

/* A selection or a loop. Its region may be empty. */
static bool check_construct(const Verifier *v)
{
    const MlirRegion *region = v->op->control->regions;
    const MlirBlock *merge = region->last;
    if (!merge)
        return true;
    if (!merge->first || merge->first->code != MLIR_mlir_merge)
        return refuse(v, "its last block must hold just a spirv.mlir.merge");
    if (merge == region->first)
        return refuse(v, "it needs a block before its merge block");
    for (const MlirBlock *block = region->first; block != merge; block = block->next)
        if (block->last && block->last->code == MLIR_mlir_merge)
            return refuse(v, "only its last block may hold a spirv.mlir.merge");
    return v->op->code == MLIR_mlir_selection || check_loop(v, region);
}

static bool check_weights(const Verifier *v)
{
    const MlirAttr *weights = mlir_get(v->op, "branch_weights");
    return !weights || (weights->count == 2 && (weights->items[0]->bits || weights->items[1]->bits)) ||
           refuse(v, "it has two weights, not both zero, or none");
}

static bool check_entry_point(Verifier *v)
{
    const MlirAttr *interface = mlir_get(v->op, "interface");
    const MlirOp *function = mlir_check_symbol(v, mlir_get(v->op, "fn"), MLIR_func);
    if (!function)
        return false;
    for (uint32_t i = 0; i < interface->count; i++)
        if (!mlir_check_symbol(v, interface->items[i], MLIR_GlobalVariable))
            return false;
    uint64_t key = hash_mix((uintptr_t)function, 0) + word_of(v, "execution_model");
    return !(*map_at(v->scratch, &v->entry_points, key))++ || refuse(v, "the function is such an entry point already");
}

static bool check_function(const Verifier *v)
{
    const MlirAttr *linkage = mlir_entry(mlir_get(v->op, "linkage_attributes"), "linkage_type");
    if (!mlir_body(v->op) && mlir_parent(v->op) == v->around.module && (!linkage || linkage->bits != LinkageTypeImport))
        return refuse(v, "a function without a body needs linkage_attributes of type Import");
    return mlir_check_body(v);
}

static bool check_parent(const Verifier *v, MlirCode one, MlirCode other)
{
    uint32_t code = mlir_parent(v->op)->code;
    return code == one || code == other ||
           refuse(v, "it must be directly in a %s%s%s", mlir_info(one)->name, one == other ? "" : " or a ",
                  one == other ? "" : mlir_info(other)->name);
}

static bool check_place(const Verifier *v)
{
    const MlirOp *op = v->op, *parent = mlir_parent(op), *module = v->around.module;
    unsigned flags = mlir_shape(op->code)->flags;
    if (flags & MLIR_IN_FUNCTION && !v->around.function)
        return refuse(v, "it must be in a function");
    if (flags & MLIR_IN_MODULE && !mlir_is_module(parent))
        return refuse(v, "it must be directly in a module");
    if (module && !is_spirv_op(v, op) &&
        (parent == module || (parent->code == MLIR_func && mlir_parent(parent) == module)))
        return refuse(v, "a spirv.module holds only ops of the spirv dialect");
    return true;
}

bool mlir_check_structure(Verifier *v)
{
    const MlirOp *op = v->op;
    if (!check_place(v))
        return false;
    switch (op->code) {
    case MLIR_module:
    case MLIR_gpu_module:
    case MLIR_builtin_module:
        return (mlir_body(op) && !mlir_body(op)->next && !mlir_body(op)->argument_count) ||
               refuse(v, "it has one block, without arguments");
    case MLIR_func: return check_function(v);
    case MLIR_EntryPoint: return mlir_parent(op) != v->around.module || check_entry_point(v);
    case MLIR_FunctionCall: return mlir_check_call(v, MLIR_func);
    case MLIR_Return:
    case MLIR_ReturnValue: return v->around.function->code != MLIR_func || check_return(v);
    case MLIR_Unreachable: return op->block->previous || refuse(v, "a region's first block is reached");
    case MLIR_BranchConditional: return check_weights(v);
    case MLIR_Switch: return mlir_check_switch(v, "literals");
    case MLIR_mlir_selection:
    case MLIR_mlir_loop: return check_construct(v);
    case MLIR_mlir_merge: return check_parent(v, MLIR_mlir_selection, MLIR_mlir_loop) && mlir_check_yield(v, 0);

    case MLIR_GlobalVariable: {
        const MlirAttr *symbol = mlir_get(op, "initializer");
        const MlirOp *initializer = symbol ? mlir_find_symbol(v->around.symbols, symbol->text) : NULL;
        return !symbol || (initializer && initializer->code == MLIR_GlobalVariable) || spec_constant_type(v, symbol);
    }
    case MLIR_mlir_addressof: {
        const MlirType *type = type_in(mlir_check_symbol(v, mlir_get(op, "variable"), MLIR_GlobalVariable), "type");
        return type && mlir_expect_type(v, "the result", type_of_result(v), type);
    }
    case MLIR_mlir_referenceof: {
        const MlirType *type = spec_constant_type(v, mlir_get(op, "spec_const"));
        return type && mlir_expect_type(v, "the result", type_of_result(v), type);
    }
    case MLIR_SpecConstantComposite: {
        const MlirAttr *constituents = mlir_get(op, "constituents");
        return check_spec_composite(v, constituents->items, constituents->count);
    }
    case MLIR_EXT_SpecConstantCompositeReplicate: {
        const MlirAttr *constituent = mlir_get(op, "constituent");
        return check_spec_composite(v, &constituent, 1);
    }
    case MLIR_SpecConstantOperation: return check_spec_operation(v);
    case MLIR_mlir_yield:
        return check_parent(v, MLIR_SpecConstantOperation, MLIR_SpecConstantOperation) && mlir_check_yield(v, 0);

    case MLIR_ARM_Graph: return mlir_check_body(v);
    case MLIR_ARM_GraphConstant:
        return (v->around.function && v->around.function->code == MLIR_ARM_Graph) || refuse(v, "it must be in a graph");
    case MLIR_ARM_GraphOutputs: return check_parent(v, MLIR_ARM_Graph, MLIR_ARM_Graph) && check_return(v);
    case MLIR_func_return: return check_parent(v, MLIR_func_func, MLIR_func_func) && check_return(v);
    case MLIR_gpu_return: return check_parent(v, MLIR_gpu_func, MLIR_gpu_func) && check_return(v);
    case MLIR_scf_condition: return check_parent(v, MLIR_scf_while, MLIR_scf_while) && mlir_check_yield(v, 1);
    default: return is_spirv_op(v, op) || mlir_check_standard(v);
    }
}
