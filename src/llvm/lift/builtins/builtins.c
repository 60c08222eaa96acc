/* Finds the calls of built-in functions, hands each to the translators in turn, and fits the result to the call. */
#include "llvm/lift/builtins/call.h"
#include "llvm/lift/pointers/infer.h"
#include "llvm/lir/spir.h"
#include "llvm/lir/table.h"

void call_expect(const BuiltinCall *c, bool as_declared)
{
    if (!as_declared)
        legalize_refuse(c->l, c->inst, "the built-in %.*s does not take these arguments or give this result",
                        STR_ARG(c->name));
}

LirValue *call_pointer_to(const BuiltinCall *c, LirValue *pointer, LirType pointee)
{
    call_expect(c, pointer->type->kind == LIR_TYPE_POINTER && pointee->kind != LIR_TYPE_VOID);
    return lir_cast(c->b, LIR_BITCAST, pointer, lir_typed_pointer(c->module, pointer->type->space, pointee));
}

LirValue *call_handle(const BuiltinCall *c, LirValue *value, LirType handle)
{
    if (value->type->kind == LIR_TYPE_TARGET)
        return value;
    call_expect(c, value->type->kind == LIR_TYPE_POINTER && handle && handle->kind == LIR_TYPE_TARGET);
    return lir_cast(c->b, LIR_BITCAST, value, handle);
}

LirValue *call_boolean(const BuiltinCall *c, LirValue *number)
{
    call_expect(c, is_integral(number->type));
    if (lir_scalar_of(number->type) == c->module->i1)
        return number;
    return lir_compare(c->b, LIR_NE, number, lir_zero(c->module, number->type));
}

LirValue *call_word(const BuiltinCall *c, LirValue *number)
{
    call_expect(c, number->type->kind == LIR_TYPE_INT);
    return lir_resize(c->b, number, c->module->i32, false);
}

LirValue *call_as_mangled(const BuiltinCall *c, uint32_t index)
{
    LirValue *argument = c->arguments[index];
    MangledType mangled = index < MOST_MANGLED_PARAMETERS ? c->mangled[index] : (MangledType){0};
    if (argument->type->kind != LIR_TYPE_POINTER || !mangled.base || c->l->is_shader)
        return argument;
    if (mangled.pointers == 0 && mangled.base->kind == LIR_TYPE_TARGET)
        return call_handle(c, argument, mangled.base);
    return mangled.pointers == 1 ? call_pointer_to(c, argument, mangled.base) : argument;
}

LirType call_boolean_type(const BuiltinCall *c)
{
    call_expect(c, is_integral(c->type));
    return lir_type_like(c->module, c->type, c->module->i1);
}

/* In OpenCL C, true is 1 in a scalar and -1 in a vector. */
static LirValue *fit_result(const BuiltinCall *c, LirValue *result)
{
    LirType from = result->type, to = c->type;
    if (from == to || to == c->module->void_type)
        return result;
    if (to->kind == LIR_TYPE_POINTER && (from->kind == LIR_TYPE_POINTER || from->kind == LIR_TYPE_TARGET))
        return lir_cast(c->b, LIR_BITCAST, result, to);
    call_expect(c, is_integral(from) && is_integral(to) && lir_lanes_of(from) == lir_lanes_of(to));
    bool is_mask = lir_is_vector(from) && from->element == c->module->i1 && !str_starts_with(c->name, SPIR_PREFIX);
    return lir_resize(c->b, result, to, is_mask);
}

static LirValue *translate(BuiltinCall *c, bool is_mangled)
{
    static LirValue *(*const OPENCL[])(BuiltinCall *) = {
        translate_opencl_by_signature, translate_opencl_enqueue, translate_opencl_math,
        translate_opencl_atomic,       translate_opencl_group,
    };
    LirValue *result = translate_variable_call(c);
    if (result || str_starts_with(c->name, SPIR_PREFIX))
        return result ? result : translate_spirv_call(c);
    if (str_starts_with(c->name, "llvm.") && !c->l->is_shader && !legalize_imports(c->l, c->name))
        return translate_bounded_call(c);
    if (c->l->is_shader || !(is_mangled || str_starts_with(c->name, "__") || str_is(c->name, "printf")))
        return NULL;
    for (size_t i = 0; !result && i < COUNT_OF(OPENCL); i++)
        result = OPENCL[i](c);
    return result ? result : translate_opencl_image(c);
}

typedef struct Declaration {
    const Demangled *demangled;
    bool is_translated, is_still_called;
} Declaration;

static void translate_call(LirLegalizer *l, Map *variables, LirValue *inst, Declaration *declaration)
{
    const LirFunction *callee = lir_callee(inst);
    if (!declaration->demangled) {
        Demangled name = lift_demangle(l->module, callee->value.name);
        declaration->demangled = arena_copy(l->arena, &name, sizeof name);
    }
    const Demangled *demangled = declaration->demangled;
    LirBuilder b = lir_before(inst);
    BuiltinCall c = {l, l->module, &b, inst, demangled->name, demangled->parameters, .type = inst->type};
    c.variables = variables;
    const LirAttribute *sret =
        inst->count && callee->signature->count ? lir_attribute(callee->parameters[0]->attributes, "sret") : NULL;
    c.arguments = NEW_UNSET(l->arena, LirValue *, inst->count);
    for (uint32_t i = sret != NULL; i < inst->count; i++)
        c.arguments[c.count++] = lir_operand(inst, i);
    if (sret)
        c.type = sret->type;
    LirValue *result = translate(&c, demangled->is_mangled);
    declaration->is_translated |= result != NULL;
    declaration->is_still_called |= result == NULL;
    if (!result)
        return;
    if (result->op == LIR_SPIRV && result->next == inst) {
        result->attachments = inst->attachments;
        result->name = inst->name;
    }
    result = fit_result(&c, result);
    if (sret)
        lir_store(&b, lir_operand(inst, 0), result, 0);
    lir_replace(inst, result);
}

void translate_builtins(LirLegalizer *l)
{
    Map variables = {0};
    if (!l->is_shader)
        load_built_ins_whole(l->arena, l->module, &variables);
    LIR_TABLE(Declaration) declarations = {.arena = l->arena};
    LEGAL_EACH_INST(inst, l->module) {
        const LirFunction *callee = lir_callee(inst);
        if (callee && !callee->first)
            translate_call(l, &variables, inst, lir_at(&declarations, &callee->value));
    }
    uint32_t kept = 0;
    VEC_EACH(LirFunction *, function, &l->module->functions) {
        Declaration declaration = lir_get(&declarations, &(*function)->value);
        if (!declaration.is_translated || declaration.is_still_called)
            l->module->functions.items[kept++] = *function;
    }
    l->module->functions.count = kept;
}

static uint32_t access_named(Str name)
{
    if (str_is(name, "write_only"))
        return AccessQualifierWriteOnly;
    return str_is(name, "read_write") ? AccessQualifierReadWrite : AccessQualifierReadOnly;
}

static MangledType kernel_argument_type(LirModule *module, const LirFunction *kernel, uint32_t index)
{
    uint32_t access = access_named(lir_meta_string_at(lir_attachment(&kernel->value, "kernel_arg_access_qual"), index));
    if (str_ends_with(lir_meta_string_at(lir_attachment(&kernel->value, "kernel_arg_type_qual"), index), "pipe"))
        return (MangledType){opencl_handle_type(module, OpTypePipe, access)};
    Str name = lir_meta_string_at(lir_attachment(&kernel->value, "kernel_arg_base_type"), index);
    return opencl_type_named(module, name, access);
}

/* An import must have the very type of the export that it is linked with, whatever each module does with it. */
void lift_type_declared_parameters(LirModule *module)
{
    VEC_EACH(LirFunction *, each, &module->functions) {
        LirFunction *function = *each;
        Demangled demangled = lift_demangle(module, function->value.name);
        for (uint32_t i = 0; i < function->signature->count; i++) {
            LirValue *parameter = function->parameters[i];
            if (parameter->type->kind != LIR_TYPE_POINTER || lir_attribute(parameter->attributes, "byval") ||
                lir_attribute(parameter->attributes, "sret"))
                continue;
            MangledType type = {0};
            if (function->convention == LIR_SPIR_KERNEL)
                type = kernel_argument_type(module, function, i);
            else if (demangled.count == function->signature->count)
                type = demangled.parameters[i];
            if (type.base && type.pointers == 1)
                parameter->type = lir_typed_pointer(module, parameter->type->space, type.base);
            else if (type.base && type.pointers == 0 && type.base->kind == LIR_TYPE_TARGET)
                parameter->type = type.base;
        }
    }
}
