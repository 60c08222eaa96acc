/* Global variables and functions, with their linkage, their parameters and what LLVM's attributes say of them. */
#include "llvm/lift/builtins/builtins.h"
#include "llvm/lift/debug.h"
#include "llvm/lift/shader/shader.h"

/* A weak definition, and without its extension one that may be repeated, is an ordinary export. Linking it with a
 * second is then an error, where LinkOnceODR would let a driver use either. */
static void lift_linkage(Lifter *f, Id id, const LirValue *symbol, LirLinkage linkage, bool is_defined)
{
    if (lir_is_local(linkage) || !symbol->name.size ||
        spir_has_decoration(symbol, SPIR_DECORATIONS, DecorationLinkageAttributes))
        return;
    bool may_repeat = linkage == LIR_LINK_ONCE && legalize_allows(f->l, SPV_KHR_linkonce_odr);
    uint32_t of_definition = may_repeat ? LinkageTypeLinkOnceODR : LinkageTypeExport;
    build_linkage(f->b, id, symbol->name, is_defined ? of_definition : LinkageTypeImport);
}

static void annotate_symbol(Lifter *f, Id id, const LirValue *symbol)
{
    if (symbol->name.size)
        build_name(f->b, id, symbol->name);
    lift_decorations(f, id, lir_attachment(symbol, SPIR_DECORATIONS));
}

static Id kernel_variable_type(Lifter *f, const LirValue *variable)
{
    const LirMeta *initializer = lir_attachment(variable, SPIR_INITIALIZER),
                  *type = lir_attachment(variable, SPIR_TYPE);
    if (initializer && lir_is_aggregate(variable->pointee))
        return built_type(f->b, lift_description(f, initializer));
    return type ? lift_description(f, type) : lift_type(f, variable->pointee);
}

/* Its initializer waits, since that may lead on to any number of other variables. */
Id lift_global(Lifter *f, LirGlobal *global)
{
    const LirValue *value = &global->value, *user = f->at;
    f->at = value;
    if (global->linkage == LIR_APPENDING)
        lift_refuse(f, "SPIR-V has no appending linkage");
    uint32_t storage_class = lift_storage_class(f, value->type);
    if (storage_class == StorageClassGeneric)
        lift_refuse(f, "a variable cannot be in the generic address space");
    Id id = *lift_cell(f, &f->ids, value->id) = build_id(f->b);
    annotate_symbol(f, id, value); /* First, since a decoration's constants must come before its target. */
    if (f->is_shader)
        shader_lift_variable(f, value, id);
    else
        build_inst(f->b, OpVariable, lift_pointer_type(f, value->type, kernel_variable_type(f, value)), id,
                   WORDS(storage_class));
    const Entry *built_in = lift_built_in_named(value->name);
    if (built_in)
        lift_decorate(f, id, DecorationBuiltIn, &built_in->value, 1);
    if (!f->is_shader) {
        lift_linkage(f, id, value, global->linkage, global->initializer != NULL);
        if (global->constant)
            lift_decorate(f, id, DecorationConstant, NULL, 0);
        if (value->alignment && !spir_has_decoration(value, SPIR_DECORATIONS, DecorationAlignment))
            lift_decorate(f, id, DecorationAlignment, &value->alignment, 1);
    }
    vec_push(f->arena, &f->pending, global);
    f->at = user;
    return id;
}

/* Memory holds a Boolean as a number. */
static Id as_stored(Lifter *f, Id constant, Id type)
{
    if (built_opcode(f->b, built_type(f->b, constant)) != OpTypeBool || built_opcode(f->b, type) != OpTypeInt)
        return constant;
    Id one = build_number(f->b, type, 1), zero = build_number(f->b, type, 0);
    return BUILD(f->b, OpSpecConstantOp, type, OpSelect, constant, one, zero);
}

static void lift_kernel_initializer(Lifter *f, const LirGlobal *global)
{
    Id variable = f->ids.items[global->value.id], pointee = lifted_pointee(f, variable), initializer;
    uint32_t storage_class = lift_storage_class(f, global->value.type);
    const LirMeta *description = lir_attachment(&global->value, SPIR_INITIALIZER);
    if (description)
        initializer = as_stored(f, lift_description(f, description), pointee);
    else if (!global->initializer)
        return;
    else if (!lir_is_undefined(global->initializer))
        initializer = lift_constant_as(f, global->initializer, pointee);
    else if (storage_class == StorageClassUniformConstant && global->value.pointee->kind != LIR_TYPE_TARGET)
        initializer = build_null(f->b, pointee);
    else
        return;
    build_rewrite(f->b, built_node(f->b, variable), OpVariable, built_type(f->b, variable),
                  WORDS(storage_class, initializer));
}

static void lift_parameter_attributes(Lifter *f, Id id, LirType type, const LirAttribute *list)
{
    if (f->is_shader || type->kind == LIR_TYPE_TARGET)
        return;
    for (; list; list = list->next) {
        if (str_is(list->name, "align") && built_opcode(f->b, id) == OpFunctionParameter)
            lift_decorate(f, id, DecorationAlignment, WORDS((uint32_t)list->number));
        /* The number of `captures` is the set of what may be captured. */
        for (uint32_t attribute = 0; !list->number && spir_parameter_attribute(attribute); attribute++)
            if (str_is(list->name, spir_parameter_attribute(attribute)))
                lift_decorate(f, id, DecorationFuncParamAttr, &attribute, 1);
    }
}

static Id lift_parameter(Lifter *f, const LirFunction *function, uint32_t index)
{
    const LirValue *parameter = function->parameters[index], *symbol = &function->value;
    Id id = build_op(f->b, OpFunctionParameter, lift_type(f, parameter->type), NULL, 0);
    Str stated_name = lir_meta_string_at(lir_attachment(symbol, "kernel_arg_name"), index);
    if (stated_name.size || parameter->name.size)
        build_name(f->b, id, stated_name.size ? stated_name : parameter->name);
    if (!spir_is_physical(parameter->type))
        lift_decorations(f, id, lir_meta_item(lir_attachment(symbol, SPIR_PARAMETER_DECORATIONS), index));
    lift_parameter_attributes(f, id, parameter->type, parameter->attributes);
    Str qualifiers = lir_meta_string_at(lir_attachment(symbol, "kernel_arg_type_qual"), index);
    if (parameter->type->kind == LIR_TYPE_POINTER && strstr(qualifiers.data, "volatile"))
        lift_decorate(f, id, DecorationVolatile, NULL, 0);
    return id;
}

static uint32_t function_control(const Lifter *f, const LirAttribute *attributes)
{
    bool has_optnone = legalize_allows(f->l, SPV_EXT_optnone) || legalize_allows(f->l, SPV_INTEL_optnone);
    if (lir_attribute(attributes, "noinline"))
        return FunctionControlDontInline |
               (has_optnone && lir_attribute(attributes, "optnone") ? FunctionControlOptNoneEXT : 0);
    bool asks_to_inline = lir_attribute(attributes, "alwaysinline") || lir_attribute(attributes, "inlinehint");
    return asks_to_inline ? FunctionControlInline : FunctionControlNone;
}

static void begin_function(Lifter *f, const LirFunction *function, Id id)
{
    uint32_t control = function_control(f, function->value.attributes);
    Id type = lift_type(f, function->signature);
    build_inst(f->b, OpFunction, lift_type(f, function->signature->element), id, WORDS(control, type));
}

/* SPIR-V forbids calls of an entry point. */
static void lift_entry_wrapper(Lifter *f, const LirFunction *function, Id id)
{
    Words operands = {0};
    begin_function(f, function, id);
    vec_push(f->arena, &operands, lift_function_id(f, function));
    for (uint32_t i = 0; i < function->signature->count; i++) {
        Id parameter = lift_parameter(f, function, i);
        vec_push(f->arena, &operands, parameter);
    }
    build_block(f->b, build_id(f->b));
    build_op(f->b, OpFunctionCall, lift_type(f, function->signature->element), operands.items, operands.count);
    build_op(f->b, OpReturn, 0, NULL, 0);
}

static void lift_function(Lifter *f, const LirFunction *function)
{
    f->at = &function->value;
    if (!function->first && str_starts_with(function->value.name, "llvm.") &&
        !legalize_imports(f->l, function->value.name))
        lift_refuse(f, "this is none of the intrinsics that LLVM has; if the driver knows it, import it with `whorl "
                       "translate --spirv-allow-unknown-intrinsics`");
    Id id = lift_function_id(f, function), entry = lir_get(&f->functions, &function->value).entry;
    begin_function(f, function, id);
    annotate_symbol(f, id, &function->value);
    lift_parameter_attributes(f, id, function->signature->element, function->result_attributes);
    if (!entry && (!f->is_shader || !function->first || function->linkage == LIR_EXTERNAL))
        lift_linkage(f, id, &function->value, function->linkage, function->first != NULL);
    for (uint32_t i = 0; i < function->signature->count; i++) {
        Id parameter = lift_parameter(f, function, i);
        *lift_cell(f, &f->ids, function->parameters[i]->id) = parameter;
    }
    if (function->first)
        lift_body(f, function);
    if (entry && entry != id)
        lift_entry_wrapper(f, function, entry);
}

/* Functions' declarations must come before definitions. A variable that no one can name is made only if used. */
void lift_symbols(Lifter *f)
{
    lift_debug_begin(f);
    VEC_EACH(LirGlobal *, global, &f->lir->globals)
        if (f->is_shader ? (*global)->linkage != LIR_PRIVATE
                         : !lir_is_local((*global)->linkage) && (*global)->initializer)
            lift_value(f, &(*global)->value);
    VEC_EACH(LirFunction *, function, &f->lir->functions)
        if (!(*function)->first && !lir_attachment(&(*function)->value, LIFT_ASSEMBLY))
            lift_function(f, *function);
    VEC_EACH(LirFunction *, function, &f->lir->functions)
        if ((*function)->first)
            lift_function(f, *function);
    for (uint32_t i = 0; i < f->pending.count; i++) {
        f->at = &f->pending.items[i]->value;
        (f->is_shader ? shader_lift_initializer : lift_kernel_initializer)(f, f->pending.items[i]);
    }
    lift_debug_end(f);
}
