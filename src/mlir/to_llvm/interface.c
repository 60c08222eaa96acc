/* What whoever runs the llvm dialect must know: entry points, execution modes, the workgroup's size, and which variable
 * is which input or output. LLVM has no place for these, so they become attributes and symbols with reserved names. */
#include "mlir/to_llvm/lowering.h"

/* The operands of an instruction that is an escape, or an item of a list. */
typedef struct EscapeOperands {
    const MlirAttr *const *at;
    uint32_t count;
} EscapeOperands;

static EscapeOperands items_of(const MlirAttr *array)
{
    return mlir_attr_is(array, MLIR_ATTR_ARRAY) ? (EscapeOperands){array->items, array->count} : (EscapeOperands){0};
}

/* The operands of an item of a list if it is OpDecorate, and else none. */
static EscapeOperands listed_decoration(const MlirAttr *item)
{
    EscapeOperands all = items_of(item);
    return all.count && str_is(all.at[0]->text, "Decorate") ? (EscapeOperands){all.at + 1, all.count - 1}
                                                            : (EscapeOperands){0};
}

/* The one value of a decoration of that name, which stands at `at` among OpDecorate's operands; or NULL. */
static const MlirAttr *value_of_decoration(EscapeOperands operands, uint32_t at, const char *name)
{
    return operands.count == at + 2 && str_is(operands.at[at]->text, name) ? operands.at[at + 1] : NULL;
}

/* __spv_[_MODULE]_STEMSUFFIX */
static Str reserved_name(DialectLowering *l, Str stem, const char *suffix)
{
    Text name = text_in(l->scratch);
    put(&name, l->module->name.data ? "__spv__" : "__spv_");
    put_str(&name, l->module->name);
    put_char(&name, '_');
    put_str(&name, stem);
    put(&name, suffix);
    return arena_copy_str(l->tree->arena, text_str(&name));
}

/* The type of a constant, given as an operand of an escape; or NULL. */
static const MlirType *type_of_item(DialectLowering *l, const MlirAttr *item)
{
    const MlirOp *declared = item->kind == MLIR_ATTR_SYMBOL ? mlir_find_symbol(&l->module->symbols, item->text) : NULL;
    const MlirAttr *typed = declared ? mlir_get(declared, "type") : mlir_entry(item, OPERAND_VALUE);
    return typed ? typed->type : NULL;
}

/* A constant that is this built-in overrides LocalSize. It may be specialized, so a function returns it. */
static void emit_workgroup_size(DialectLowering *l, const MlirAttr *constant)
{
    const MlirType *type = type_of_item(l, constant);
    if (!type)
        mlir_cannot_lower(l, "the WorkgroupSize is no constant");
    const MlirType *result = mlir_llvm_type(l, type);
    MlirBlock *outer = l->block;
    l->block = &l->module->declarations;
    mlir_emit(l, MLIR_llvm_func, NULL, NULL, 0);
    set_last(l, "sym_name", mlir_string_attr(l->tree, reserved_name(l, STR("workgroup_size"), "")));
    set_last(l, "function_type", mlir_type_attr(l->tree, mlir_function_type(l->tree, NULL, 0, &result, 1)));
    mlir_claim_name(l, l->block->last);
    mlir_open_body(l);
    mlir_close_body(l, mlir_emit_item(l, type, constant), outer);
}

static bool is_workgroup_size(const MlirAttr *built_in)
{
    return built_in && str_is(built_in->text, "WorkgroupSize");
}

static void read_decoration(DialectLowering *l, EscapeOperands operands)
{
    enum { TARGET, DECORATION };
    const MlirAttr *stride = value_of_decoration(operands, DECORATION, "ArrayStride");
    if (mlir_attr_is(stride, MLIR_ATTR_INTEGER) && operands.at[TARGET]->kind == MLIR_ATTR_TYPE)
        *map_at(l->scratch, &l->module->pointer_strides, operands.at[TARGET]->type->index) = (uint32_t)stride->bits;
    if (is_workgroup_size(value_of_decoration(operands, DECORATION, "BuiltIn")))
        emit_workgroup_size(l, operands.at[TARGET]);
}

static void add_entry_point(DialectLowering *l, Str function, Str model, Str name)
{
    LoweredModule *module = l->module;
    uint32_t *place = str_map_at(l->scratch, &module->entry_points, function);
    if (!*place) {
        vec_push(l->scratch, &module->entry_lists, (EntryList){0});
        *place = module->entry_lists.count;
    }
    const MlirAttr *pair[] = {mlir_string_attr(l->tree, model), mlir_string_attr(l->tree, name)};
    const MlirAttr *entry = mlir_array_attr(l->tree, arena_copy(l->tree->arena, pair, sizeof pair), COUNT_OF(pair));
    vec_push(l->tree->arena, &module->entry_lists.items[*place - 1], entry);
}

static uint64_t size_of_variable(DialectLowering *l, const MlirOp *variable)
{
    return mlir_lowered_type(l, mlir_get(variable, "type")->type->element).size;
}

static void read_declaration(DialectLowering *l, const MlirOp *op)
{
    enum { MODEL, FUNCTION, NAME };
    const Entry *escaped = op->code < MLIR_CODE_COUNT ? NULL : mlir_escaped_instruction(mlir_op_name(l->tree, op));
    EscapeOperands operands = escaped ? items_of(mlir_get(op, ESCAPE_OPERANDS)) : (EscapeOperands){0};
    if (op->code == MLIR_EntryPoint) {
        Str name = mlir_get(op, "fn")->text;
        add_entry_point(l, name, mlir_enum_name(KindExecutionModel, (uint32_t)number_in(op, "execution_model")), name);
    } else if (mlir_is_workgroup_block(op)) {
        const MlirOp **largest = &l->module->workgroup_memory;
        if (!*largest || size_of_variable(l, op) > size_of_variable(l, *largest))
            *largest = op;
    } else if (escaped == opcode_entry(OpEntryPoint) && operands.count > NAME) {
        add_entry_point(l, operands.at[FUNCTION]->text, operands.at[MODEL]->text, operands.at[NAME]->text);
    } else if (escaped == opcode_entry(OpDecorate)) {
        read_decoration(l, operands);
    } else if ((op->code == MLIR_SpecConstantComposite || (escaped && opcode_is_constant(escaped->value))) &&
               is_workgroup_size(mlir_get(op, "built_in"))) {
        emit_workgroup_size(l, mlir_symbol_attr(l->tree, mlir_symbol_name(op)));
    }
}

void mlir_read_interface(DialectLowering *l, const MlirOp *module, const MlirBlock *body)
{
    EscapeOperands listed = items_of(mlir_get(module, ESCAPE_INSTRUCTIONS));
    for (uint32_t i = 0; i < listed.count; i++)
        read_decoration(l, listed_decoration(listed.at[i]));
    MLIR_EACH_OP(op, body)
        read_declaration(l, l->op = op);
}

static bool is_passed_by_value(const MlirAttr *parameter_attrs)
{
    EscapeOperands listed = items_of(mlir_entry(parameter_attrs, ESCAPE_DECORATIONS));
    for (uint32_t i = 0; i < listed.count; i++) {
        const MlirAttr *attribute = value_of_decoration(listed_decoration(listed.at[i]), 0, "FuncParamAttr");
        if (attribute && str_is(attribute->text, "ByVal"))
            return true;
    }
    return false;
}

static bool is_volatile(const MlirAttr *parameter_attrs)
{
    EscapeOperands listed = items_of(mlir_entry(parameter_attrs, ESCAPE_DECORATIONS));
    for (uint32_t i = 0; i < listed.count; i++) {
        EscapeOperands operands = listed_decoration(listed.at[i]);
        if (operands.count && (str_is(operands.at[0]->text, "Volatile") || str_is(operands.at[0]->text, "Coherent")))
            return true;
    }
    const MlirAttr *own = mlir_entry(parameter_attrs, "spirv.decoration");
    return mlir_attr_is(own, MLIR_ATTR_ENUM) && (own->bits == DecorationVolatile || own->bits == DecorationCoherent);
}

void mlir_mark_parameters(DialectLowering *l, const MlirOp *function, const MlirBlock *entry)
{
    EscapeOperands given = items_of(mlir_get(function, "arg_attrs"));
    for (uint32_t i = 0; entry && i < MIN(given.count, entry->argument_count); i++)
        if (is_volatile(given.at[i]))
            mlir_set_hazards(l, entry->arguments[i], HAZARD_VOLATILE);
}

/* A parameter that is ByVal gets a copy of the pointee. */
static void set_parameter_attrs(DialectLowering *l, const MlirAttr *given, const MlirType *signature)
{
    const MlirAttr **lists = NEW_ARRAY(l->tree->arena, const MlirAttr *, given->count);
    for (uint32_t i = 0; i < given->count; i++) {
        const MlirType *type = signature->members[i].type;
        MlirNamedAttr *entry = NULL;
        if (type->kind == MLIR_TYPE_POINTER && is_passed_by_value(given->items[i])) {
            entry = NEW(l->tree->arena, MlirNamedAttr);
            *entry = (MlirNamedAttr){STR("llvm.byval"), mlir_type_attr(l->tree, mlir_llvm_type(l, type->element))};
        }
        lists[i] = mlir_dictionary_attr(l->tree, entry, entry != NULL);
    }
    set_last(l, "arg_attrs", mlir_array_attr(l->tree, lists, given->count));
}

void mlir_describe_function(DialectLowering *l)
{
    if (mlir_get(l->op, "arg_attrs"))
        set_parameter_attrs(l, mlir_get(l->op, "arg_attrs"), mlir_get(l->op, "function_type")->type);
    uint32_t place = str_map_get(&l->module->entry_points, mlir_symbol_name(l->op));
    if (place) {
        const EntryList *list = &l->module->entry_lists.items[place - 1];
        set_last(l, "entry_points", mlir_array_attr(l->tree, list->items, list->count));
    }
}

/* A name for each member of a block such as gl_PerVertex, which is empty for one that is no built-in; or NULL. */
static const MlirAttr *member_built_ins(DialectLowering *l, const MlirType *type)
{
    while (type->kind == MLIR_TYPE_ARRAY)
        type = type->element;
    if (!type->member_count || !mlir_member_decoration(type->members, DecorationBuiltIn))
        return NULL;
    const MlirAttr **names = NEW_ARRAY(l->tree->arena, const MlirAttr *, type->member_count);
    for (uint32_t i = 0; i < type->member_count; i++) {
        const MlirDecoration *one = mlir_member_decoration(&type->members[i], DecorationBuiltIn);
        const MlirAttr *value = one ? one->value : NULL;
        bool is_number = mlir_attr_is(value, MLIR_ATTR_INTEGER) || mlir_attr_is(value, MLIR_ATTR_ENUM);
        Str name = value ? value->text : STR("");
        names[i] = mlir_string_attr(l->tree, is_number ? str_of(value_name(KindBuiltIn, (uint32_t)value->bits)) : name);
    }
    return mlir_array_attr(l->tree, names, type->member_count);
}

void mlir_describe_variable(DialectLowering *l)
{
    static const char KEPT[][12] = {"built_in", "location", "component", "index"};
    for (size_t i = 0; i < COUNT_OF(KEPT); i++)
        set_last(l, KEPT[i], mlir_get(l->op, KEPT[i]));
    EscapeOperands listed = items_of(mlir_get(l->op, ESCAPE_DECORATIONS));
    for (uint32_t i = 0; i < listed.count; i++) {
        const MlirAttr *built_in = value_of_decoration(listed_decoration(listed.at[i]), 0, "BuiltIn");
        if (built_in)
            set_last(l, "built_in", built_in);
    }
    set_last(l, "member_built_ins", member_built_ins(l, mlir_get(l->op, "type")->type->element));
}

/* A constant struct of the mode's number and, if it has values, an array of them. */
void mlir_lower_execution_mode(DialectLowering *l)
{
    MlirTree *tree = l->tree;
    const MlirType *i32 = mlir_i32_type(tree);
    const MlirAttr *values = mlir_get(l->op, "values");
    uint32_t mode = (uint32_t)mlir_get(l->op, "execution_mode")->bits;
    if (mode == ExecutionModeRoundingModeRTZ || mode == ExecutionModeDenormFlushToZero)
        mlir_cannot_lower(l, "arithmetic there rounds to nearest, and keeps denormals");
    MlirMember members[] = {
        {.type = i32},
        {.type = mlir_type(tree, &(MlirType){.kind = MLIR_TYPE_LLVM_ARRAY, .element = i32, .count = values->count})},
    };
    MlirType model = {.kind = MLIR_TYPE_LLVM_STRUCT, .members = members, .member_count = values->count ? 2 : 1};
    model.has_offsets = true;
    Str name = reserved_name(l, mlir_get(l->op, "fn")->text, arena_format(l->scratch, "_execution_mode_info_%u", mode));

    MlirBlock *outer = l->block;
    l->block = &l->module->declarations;
    const MlirType *type = mlir_type(tree, &model);
    mlir_emit_global(l, type, "external");
    set_last(l, "sym_name", mlir_string_attr(tree, name));
    set_last(l, "constant", mlir_unit_attr());
    mlir_claim_name(l, l->block->last);
    mlir_open_body(l);
    MlirValue *info = emit_poison(l, type);
    info = mlir_emit_with_part(l, type, info, 0, mlir_emit_constant(l, i32, mode));
    for (uint32_t i = 0; i < values->count; i++) {
        MlirValue *value = mlir_emit_constant(l, i32, values->items[i]->bits);
        info = mlir_emit_insert(l, type, info, (const uint64_t[]){1, i}, 2, value);
    }
    mlir_close_body(l, info, outer);
}
