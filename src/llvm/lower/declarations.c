/* What a module declares of itself, as metadata: requirements, source, entry points, modes and kernels' arguments. */
#include "llvm/lower/metadata.h"

static void add_named_pair(Lowering *l, const char *name, uint32_t first, uint32_t second)
{
    const LirMeta *items[] = {lir_meta_i32(l->lir, first), lir_meta_i32(l->lir, second)};
    lir_add_named_meta(l->lir, str_of(name), lir_meta_tuple(l->lir, items, COUNT_OF(items)));
}

static void add_source(Lowering *l, Inst inst)
{
    MetaItems items = {0};
    uint32_t version = inst[Source_Version];
    add_number(l, &items, inst[Source_SourceLanguage]);
    add_number(l, &items, version);
    if (inst_size(inst) > Source_File)
        add(l, &items, lower_operands_meta(l, inst, Source_File, Source_Source));
    lir_add_named_meta(l->lir, STR(SPIR_SOURCE), tuple_of(l, &items));
    if (inst[Source_SourceLanguage] == SourceLanguageOpenCL_C &&
        !lir_named_meta(l->lir, "opencl.ocl.version").tuples.count)
        add_named_pair(l, "opencl.ocl.version", version / SPIR_OPENCL_MAJOR,
                       version % SPIR_OPENCL_MAJOR / SPIR_OPENCL_MINOR);
}

/* The named metadata that has the instruction's operands as they are, or NULL. */
static const char *list_of_declaration(Opcode opcode)
{
    switch (opcode) {
    case OpCapability: return SPIR_CAPABILITY;
    case OpExtension: return SPIR_EXTENSION;
    case OpSourceExtension: return SPIR_SOURCE_EXTENSION;
    case OpMemoryModel: return SPIR_MEMORY_MODEL;
    case OpSamplerImageAddressingModeNV: return SPIR_HANDLE_WIDTH;
    default: return NULL;
    }
}

static void add_declaration(Lowering *l, Inst inst)
{
    Opcode opcode = inst_opcode(inst);
    const char *name = list_of_declaration(opcode);
    if (name)
        lir_add_named_meta(l->lir, str_of(name), lower_operands_meta(l, inst, 1, inst_size(inst)));
    else if (opcode == OpSource)
        add_source(l, inst);
    else if (opcode_is_constant(opcode) && (has_decoration(l->annotations, inst_result(inst), DecorationSpecId) ||
                                            has_decoration(l->annotations, inst_result(inst), DecorationBuiltIn)))
        lir_add_named_meta(l->lir, STR(SPIR_CONSTANTS), lower_describe(l, inst_result(inst)));
}

static const char *fixed_type_name(Opcode opcode)
{
    switch (opcode) {
    case OpTypeArray: return "array";
    case OpTypeSampler: return "sampler_t";
    case OpTypeQueue: return "queue_t";
    case OpTypePipe: return "pipe";
    default: return "void";
    }
}

static void put_other_type(const Lowering *l, Text *text, Id type)
{
    if (type_scalar_kind(l->module, type) != OpTypeInt) {
        put(text, fixed_type_name(id_opcode(l->module, type)));
        return;
    }
    put_format(text, "int%u_t", type_width(l->module, type));
    if (type_is_vector(l->module, type))
        put_unsigned(text, type_component_count(l->module, type));
}

/* The type as OpenCL C spells it, as far as SPIR-V tells. Drivers expect the very words of Khronos' translator. */
static Str argument_type_name(Lowering *l, Id type, const LirAttribute *attributes)
{
    static const char dimensions[][10] = {"1d", "2d", "3d", "", "", "1d_buffer"};
    enum { MOST_STARS = 8 };
    Text text = text_in(l->arena);
    uint32_t stars = 0;
    for (; stars < MOST_STARS && type_is_pointer(l->module, type); stars++)
        type = type_pointee(l->module, type);
    Inst inst = id_def(l->module, type);
    Opcode opcode = inst_opcode(inst);
    if (opcode == OpTypeImage && inst[TypeImage_Dim] < COUNT_OF(dimensions)) {
        put_format(&text, "image%s%s%s%s_t", dimensions[inst[TypeImage_Dim]], inst[TypeImage_Arrayed] ? "_array" : "",
                   inst[TypeImage_MS] ? "_msaa" : "", inst[TypeImage_Depth] == 1 ? "_depth" : "");
    } else if (opcode == OpTypeStruct || opcode == OpTypeOpaque) {
        Str name = opcode == OpTypeOpaque ? inst_string(inst, TypeOpaque_TheNameOfTheOpaqueType)
                                          : name_of(l->annotations, type);
        const char *keyword = str_starts_with(name, "struct.")  ? "struct "
                              : str_starts_with(name, "union.") ? "union "
                                                                : "";
        put(&text, keyword);
        put_str(&text, str_skip(name, strlen(keyword)));
    } else if (!type || !spir_put_c_type(&text, lower_type(l, type), lir_attribute(attributes, "zeroext"))) {
        put_other_type(l, &text, type);
    }
    for (uint32_t i = lir_attribute(attributes, "byval") != NULL; i < stars; i++)
        put_char(&text, '*');
    return arena_copy_str(l->arena, text_str(&text));
}

static Str access_qualifier(Lowering *l, Id type)
{
    static const char names[][11] = {"read_only", "write_only", "read_write"};
    Inst inst = id_def(l->module, type);
    if (inst_opcode(inst) != OpTypeImage && inst_opcode(inst) != OpTypePipe)
        return STR("none");
    return str_of(
        names[inst_at(inst, inst_opcode(inst) == OpTypeImage ? TypeImage_AccessQualifier : TypePipe_Qualifier)]);
}

static Str type_qualifiers(Lowering *l, const LirValue *parameter, Inst inst)
{
    Text words = text_in(l->scratch);
    put(&words, has_decoration(l->annotations, inst_result(inst), DecorationVolatile) ? " volatile" : "");
    put(&words, lir_attribute(parameter->attributes, "noalias") ? " restrict" : "");
    put(&words, id_opcode(l->module, inst_type(inst)) == OpTypePipe ? " pipe" : "");
    return text_size(&words) ? arena_copy_str(l->arena, str_skip(text_str(&words), 1)) : STR("");
}

static void attach_kernel_arguments(Lowering *l, LirFunction *kernel, const Function *function)
{
    MetaItems spaces = {0}, accesses = {0}, types = {0}, qualifiers = {0};
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        const LirValue *parameter = kernel->parameters[i];
        Id type = inst_type(function->parameters[i]);
        Str access = access_qualifier(l, type);
        add_number(l, &spaces,
                   str_is(access, "none") ? parameter->type->space : spir_space_of(StorageClassCrossWorkgroup));
        add_text(l, &accesses, access);
        add_text(l, &types, argument_type_name(l, type, parameter->attributes));
        add_text(l, &qualifiers, type_qualifiers(l, parameter, function->parameters[i]));
    }
    lir_attach(l->lir, &kernel->value, STR("kernel_arg_addr_space"), tuple_of(l, &spaces));
    lir_attach(l->lir, &kernel->value, STR("kernel_arg_access_qual"), tuple_of(l, &accesses));
    lir_attach(l->lir, &kernel->value, STR("kernel_arg_type"), tuple_of(l, &types));
    lir_attach(l->lir, &kernel->value, STR("kernel_arg_base_type"), tuple_of(l, &types));
    lir_attach(l->lir, &kernel->value, STR("kernel_arg_type_qual"), tuple_of(l, &qualifiers));
}

static void add_modes(Lowering *l, LirFunction *entry, Id id)
{
    EACH_ANNOTATION(mode, modes_of(l->annotations, id)) {
        if (mode->kind == ExecutionModeInitializer || mode->kind == ExecutionModeFinalizer)
            continue;
        MetaItems items = {0};
        add(l, &items, lir_meta_value(l->lir, &entry->value));
        lower_add_annotation(l, &items, mode, 0);
        bool is_size = mode->kind == ExecutionModeLocalSize || mode->kind == ExecutionModeLocalSizeHint;
        if (is_size && entry->convention == LIR_SPIR_KERNEL)
            lir_attach(l->lir, &entry->value,
                       mode->kind == ExecutionModeLocalSize ? STR("reqd_work_group_size") : STR("work_group_size_hint"),
                       lir_meta_tuple(l->lir, items.items + SPIR_MODE_OPERANDS, items.count - SPIR_MODE_OPERANDS));
        else
            lir_add_named_meta(l->lir, STR(SPIR_EXECUTION_MODE), tuple_of(l, &items));
    }
}

static void add_entry_point(Lowering *l, const EntryPoint *entry)
{
    const Function *function = function_by_id(&l->functions, entry->function);
    lower_begin(l, entry->inst);
    if (!function)
        lower_refuse(l, "it names no function");
    lir_add_named_meta(l->lir, STR(SPIR_ENTRY_POINT), lower_operands_meta(l, entry->inst, 1, inst_size(entry->inst)));
    Lowered *found = lowered(l, function->id);
    if (found->is_entry)
        return;
    found->is_entry = true;
    LirFunction *defined = lir_as_function(found->value);
    defined->linkage = LIR_EXTERNAL;
    if (entry->model == ExecutionModelKernel) {
        defined->convention = LIR_SPIR_KERNEL;
        attach_kernel_arguments(l, defined, function);
    }
    add_modes(l, defined, function->id);
}

/* The optimizer may run a constructor itself and take it off the list, so nothing else may state the mode. */
static void list_constructors(Lowering *l, uint32_t mode, Str name)
{
    enum { DEFAULT_PRIORITY = 65535 };
    LirType pointer = lir_pointer_type(l->lir, 0);
    LirValues entries = {0};
    EACH_FUNCTION(function, &l->functions) {
        if (!find_mode(l->annotations, function->id, mode))
            continue;
        LirValue *fields[] = {lir_i32(l->lir, DEFAULT_PRIORITY), lowered(l, function->id)->value,
                              lir_zero(l->lir, pointer)};
        LirType type = lir_struct_type(l->lir, (LirType[]){l->lir->i32, pointer, pointer}, COUNT_OF(fields));
        vec_push(l->arena, &entries, lir_aggregate(l->lir, type, fields));
    }
    if (!entries.count)
        return;
    LirGlobal *list = lir_global_new(l->lir, name, lir_array_type(l->lir, entries.items[0]->type, entries.count), 0);
    list->linkage = LIR_APPENDING;
    list->initializer = lir_aggregate(l->lir, list->value.pointee, entries.items);
}

void lower_module_metadata(Lowering *l)
{
    bool contracts = !l->is_shader;
    add_named_pair(l, SPIR_VERSION, l->module->version >> 16, l->module->version >> 8 & 0xff);
    EACH_DECLARATION(inst, l->module) {
        lower_begin(l, inst);
        add_declaration(l, inst);
    }
    VEC_EACH(const EntryPoint, entry, &l->annotations->entry_points) {
        add_entry_point(l, entry);
        contracts &= !find_mode(l->annotations, entry->function, ExecutionModeContractionOff);
    }
    list_constructors(l, ExecutionModeInitializer, STR("llvm.global_ctors"));
    list_constructors(l, ExecutionModeFinalizer, STR("llvm.global_dtors"));
    if (contracts)
        lir_add_named_meta(l->lir, STR("opencl.enable.FP_CONTRACT"), lir_meta_tuple(l->lir, NULL, 0));
    /* A function that may reach a barrier must not be copied into both arms of a branch. */
    EACH_FUNCTION(function, &l->functions)
        if (l->converges || function->block_count == 0)
            lower_add_attribute(l, lowered(l, function->id)->value, "convergent");
}
