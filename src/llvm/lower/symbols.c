/* Global variables and the declarations of functions: their names, linkage and attributes. */
#include "llvm/lower/lowering.h"

#include "llvm/lower/carriers.h"

/* A name that LLVM, or a reader of the IR, would take for a built-in's. */
static bool is_reserved(Str name, bool imported)
{
    Str plain = str_skip(name, str_starts_with(name, "_Z") ? 2 : 0);
    while (plain.size && is_digit(plain.data[0]))
        plain = str_skip(plain, 1);
    return str_starts_with(name, "llvm.") || (!imported && str_starts_with(plain, SPIR_PREFIX));
}

Str lower_unique_name(Lowering *l, Str name)
{
    if (!name.size)
        return name;
    Str unique = name;
    while (str_map_get(&l->symbols, unique)) {
        uint32_t variant = (*str_map_at(l->arena, &l->symbols, name))++;
        unique = str_of(arena_format(l->arena, "%.*s.%u", STR_ARG(name), variant));
    }
    *str_map_at(l->arena, &l->symbols, unique) = 1;
    return unique;
}

static Str usable_name(Lowering *l, Str name, bool imported)
{
    if (is_reserved(name, imported))
        name = str_of(arena_format(l->arena, "spirv.%.*s", STR_ARG(name)));
    return lower_unique_name(l, name);
}

static void reserve_name(Lowering *l, Id id, Str name, bool imported)
{
    LoweredDetails *symbol = own_details(l, lowered(l, id));
    if (!symbol->reserved_name && (id_opcode(l->module, id) == OpFunction || inst_is_variable(id_def(l->module, id)))) {
        Str usable = usable_name(l, name, imported);
        symbol->reserved_name = arena_copy(l->arena, &usable, sizeof usable);
    }
}

static const Entry *kernel_built_in(const Lowering *l, Id id)
{
    const Annotation *built_in = l->is_shader ? NULL : find_decoration(l->annotations, id, DecorationBuiltIn);
    return built_in ? entry_by_value(KindBuiltIn, annotation_value(built_in, 0)) : NULL;
}

/* Names that others link by come before those that only help a reader. */
void lower_reserve_names(Lowering *l)
{
    VEC_EACH(const EntryPoint, entry, &l->annotations->entry_points)
        reserve_name(l, entry->function, entry->name.size ? entry->name : STR("entry"), false);
    EACH_DECLARATION(inst, l->module) {
        const Entry *built_in = inst_is_variable(inst) ? kernel_built_in(l, inst_result(inst)) : NULL;
        if (built_in)
            reserve_name(l, inst_result(inst),
                         str_of(arena_format(l->arena, SPIR_BUILT_IN_PREFIX "%s", entry_name(built_in))), true);
    }
    EACH_DECLARATION(inst, l->module) {
        if (inst_opcode(inst) != OpDecorate || inst[Decorate_Decoration] != DecorationLinkageAttributes)
            continue;
        Linkage linkage = linkage_of(l->annotations, inst[Decorate_Target]);
        reserve_name(l, inst[Decorate_Target], linkage.name, linkage.type == LinkageTypeImport);
    }
}

static Str symbol_name(Lowering *l, Id id)
{
    const Str *reserved = details_of(l, lowered(l, id))->reserved_name;
    if (reserved)
        return *reserved;
    Linkage linkage = linkage_of(l->annotations, id);
    return linkage.present ? usable_name(l, linkage.name, linkage.type == LinkageTypeImport)
                           : usable_name(l, name_of(l->annotations, id), false);
}

static LirLinkage linkage_kind(Linkage linkage, bool is_interface)
{
    if (linkage.present)
        return linkage.type == LinkageTypeLinkOnceODR ? LIR_LINK_ONCE : LIR_EXTERNAL;
    return is_interface ? LIR_EXTERNAL : LIR_INTERNAL;
}

/* Whether the variable's memory is the module's own, and not the client's or another stage's. */
static bool is_own_memory(const Lowering *l, uint32_t storage_class)
{
    return storage_class == StorageClassPrivate || storage_class == StorageClassWorkgroup ||
           (!l->is_shader && storage_class != StorageClassInput);
}

static LirType bytes_of(Lowering *l, uint32_t storage_class, Id type)
{
    if (!lower_is_descriptor_array(l, storage_class, type))
        return lir_array_type(l->lir, l->lir->i8, layout_of_type(l->layouts, type).size);
    return lir_array_type(l->lir, bytes_of(l, storage_class, type_element(l->module, type)),
                          lower_stored_type(l, type)->count);
}

static void initialize(Lowering *l, LirGlobal *global, Inst variable)
{
    Id initializer = variable_initializer(variable), type = variable_data_type(l->module, variable);
    uint32_t storage_class = variable[Variable_StorageClass];
    Linkage linkage = linkage_of(l->annotations, inst_result(variable));
    bool is_own = is_own_memory(l, storage_class);
    global->linkage = linkage_kind(linkage, !is_own);
    if (initializer) {
        LirValue *value = lower_value(l, initializer);
        bool is_null = id_opcode(l->module, initializer) == OpConstantNull;
        bool is_opaque = !is_null && lowered(l, type)->has_opaque_length && value->type->kind == LIR_TYPE_TARGET;
        global->initializer =
            is_null || is_opaque ? lir_zero(l->lir, global->value.pointee) : lower_to_stored(l, value);
        /* LLVM must not take a default for the value. */
        global->externally_initialized = is_opaque || lowered(l, initializer)->specialized;
        if (global->externally_initialized)
            lir_attach(l->lir, &global->value, STR(SPIR_INITIALIZER), lower_describe(l, initializer));
    } else if (!l->for_cpu && (linkage.present ? linkage.type != LinkageTypeImport : is_own)) {
        global->externally_initialized = storage_class == StorageClassWorkgroup;
        global->initializer = global->externally_initialized ? lir_undef(l->lir, global->value.pointee)
                                                             : lower_undefined(l, type, global->value.pointee);
    }
}

void lower_global(Lowering *l, Inst variable)
{
    Id id = inst_result(variable), type = variable_data_type(l->module, variable);
    uint32_t storage_class = variable[Variable_StorageClass];
    LirType pointee = type ? lower_stored_type(l, type) : lir_array_type(l->lir, l->lir->i8, 0);
    bool is_explicit = type && lower_is_explicit(l, storage_class);
    if (is_explicit)
        pointee = bytes_of(l, storage_class, type);
    LirGlobal *global = lir_global_new(l->lir, symbol_name(l, id), pointee, spir_space_of(storage_class));
    global->value.word = l->b.word;
    global->value.alignment = decoration_value(l->annotations, id, DecorationAlignment,
                                               is_explicit ? layout_of_type(l->layouts, type).alignment : 0);
    initialize(l, global, variable);
    /* LLVM makes a definition with no name internal, and then drops the stores that nothing reads. */
    if (global->initializer && global->linkage == LIR_EXTERNAL && !global->value.name.size)
        global->value.name = lower_unique_name(l, str_of(value_name(KindStorageClass, storage_class)));

    Lowered *result = lowered(l, id);
    result->value = &global->value;
    result->deferred = lower_hides_address(l, variable);
    result->traits.is_from_variable = true;
    result->traits.is_volatile = lower_asks_volatile(l, decorations_of(l->annotations, id));
    global->constant =
        !result->traits.is_volatile &&
        (storage_class == StorageClassUniformConstant || storage_class == StorageClassInput ||
         storage_class == StorageClassPushConstant || has_decoration(l->annotations, id, DecorationConstant));
    if (l->for_cpu)
        return;
    if (type && (l->is_shader || lowered(l, type)->has_opaque_length))
        lower_attach_type(l, &global->value, type);
    if (lower_is_opaque_pointer(l, id))
        lir_attach(l->lir, &global->value, STR(SPIR_UNTYPED), lir_meta_tuple(l->lir, NULL, 0));
    lower_attach_decorations(l, &global->value, id, SPIR_DECORATIONS);
}

void lower_add_attribute(Lowering *l, LirValue *function, const char *name)
{
    lir_add_attribute(l->lir, &function->attributes, (LirAttribute){.name = str_of(name)});
}

/* The number 0 makes "captures" say "none". */
static void add_parameter_attributes(Lowering *l, const LirAttribute **list, Id id, Id type)
{
    LirType form = lower_type(l, type);
    EACH_ANNOTATION(decoration, decorations_of(l->annotations, id)) {
        uint32_t value = annotation_value(decoration, 0);
        LirAttribute attribute = {0};
        if (decoration->kind == DecorationAlignment && form->kind == LIR_TYPE_POINTER && is_power_of_two(value))
            attribute = (LirAttribute){.name = STR("align"), .number = value};
        if (decoration->kind == DecorationFuncParamAttr && spir_parameter_attribute(value) &&
            form->kind == (value <= FunctionParameterAttributeSext ? LIR_TYPE_INT : LIR_TYPE_POINTER)) {
            attribute.name = str_of(spir_parameter_attribute(value));
            if (value == FunctionParameterAttributeByVal || value == FunctionParameterAttributeSret) {
                lower_rely_on_size(l, type_pointee(l->module, type));
                attribute.type = lower_stored_type(l, type_pointee(l->module, type));
            }
        }
        if (attribute.name.size && !lir_attribute(*list, attribute.name.data))
            lir_add_attribute(l->lir, list, attribute);
    }
}

/* A function with float modes of its own would lose them if it were inlined. */
static uint32_t control_of(const Lowering *l, const Function *function)
{
    uint32_t control = function->inst[Function_FunctionControl];
    EACH_ANNOTATION(decoration, decorations_of(l->annotations, function->id))
        control |= carrier_of_decoration(decoration->kind) == BY_FLOAT_CALLS ? FunctionControlDontInline : 0;
    return control;
}

/* Pure and Const are left out: they are hints, which LLVM works out for itself from a body. */
static void add_function_attributes(Lowering *l, LirValue *function, uint32_t control)
{
    lower_add_attribute(l, function, "nounwind");
    if (l->for_cpu)
        return;
    /* Else the optimizer turns loops into copies of any number of bytes, which logical pointers cannot make, and a
     * switch into a table of pointers or of narrow integers. */
    if (l->is_logical) {
        lower_add_attribute(l, function, "no-builtins");
        lir_add_attribute(l->lir, &function->attributes, (LirAttribute){STR("no-jump-tables"), STR("true")});
    }
    if (control & FunctionControlOptNoneEXT)
        lower_add_attribute(l, function, "optnone");
    if (control & (FunctionControlDontInline | FunctionControlOptNoneEXT))
        lower_add_attribute(l, function, "noinline");
    else if (control & FunctionControlInline)
        lower_add_attribute(l, function, "alwaysinline");
}

static void declare_parameters(Lowering *l, LirFunction *declared, const Function *function)
{
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        Inst inst = function->parameters[i];
        LirValue *parameter = declared->parameters[i];
        Lowered *result = lowered(l, inst_result(inst));
        parameter->name = name_of(l->annotations, inst_result(inst));
        parameter->word = module_offset(l->module, inst);
        add_parameter_attributes(l, &parameter->attributes, inst_result(inst), inst_type(inst));
        result->value = parameter;
        result->owner = declared;
        result->traits.is_volatile =
            l->is_shader && lower_asks_volatile(l, decorations_of(l->annotations, inst_result(inst)));
    }
}

LirFunction *lower_declare_function(Lowering *l, const Function *function)
{
    Lowered *result = lowered(l, function->id);
    if (result->value)
        return lir_as_function(result->value);
    LirType signature = lower_type(l, function->inst[Function_FunctionType]);
    if (signature->kind != LIR_TYPE_FUNCTION || signature->count < function->parameter_count)
        fail(l->job, module_place(l->module, function->inst), "OpFunction: its type does not match its parameters");
    Str name = symbol_name(l, function->id);
    if (!name.size && function->block_count && !l->for_cpu) /* MLIR's importer cannot tell two with no name apart. */
        name = lower_unique_name(l, STR("function"));
    LirFunction *declared = lir_function_new(l->lir, name, signature);
    result->value = &declared->value;
    declared->value.word = module_offset(l->module, function->inst);
    declared->linkage = linkage_kind(linkage_of(l->annotations, function->id), function->block_count == 0);
    declared->convention = l->for_cpu ? LIR_C_CALL : LIR_SPIR_FUNCTION;
    add_function_attributes(l, &declared->value, control_of(l, function));
    if (signature->element->kind == LIR_TYPE_INT)
        add_parameter_attributes(l, &declared->result_attributes, function->id, inst_type(function->inst));
    declare_parameters(l, declared, function);
    return declared;
}
