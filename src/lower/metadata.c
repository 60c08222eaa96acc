/* What LLVM IR has no form for, as metadata: decorations, exact types, entry points and modes. See docs/llvm.md. */
#include "lower/lowering.h"

#include <whorl/limits.h>

typedef VEC(const LirMeta *) Items;

static const LirMeta *describe(Lowering *l, Id id, uint32_t depth);

static void add(Lowering *l, Items *items, const LirMeta *item)
{
    vec_push(l->scratch, items, item);
}

static void add_number(Lowering *l, Items *items, uint32_t number)
{
    add(l, items, lir_meta_i32(l->lir, number));
}

static void add_text(Lowering *l, Items *items, Str text)
{
    add(l, items, lir_meta_string(l->lir, text));
}

static const LirMeta *tuple_of(Lowering *l, const Items *items)
{
    return lir_meta_tuple(l->lir, items->items, items->count);
}

static void add_operands(Lowering *l, Items *items, Inst inst, uint32_t first, uint32_t end, uint32_t depth)
{
    const uint8_t *kinds = inst_kinds(l->module, inst);
    for (uint32_t at = first; at < end; at++) {
        if (kinds[at] == KindLiteralString) {
            add_text(l, items, inst_string(inst, at));
            at += string_words(inst_string(inst, at)) - 1;
        } else if (kind_is_id_use((Kind)kinds[at])) {
            add(l, items, describe(l, inst[at], depth + 1));
        } else if (kinds[at] != KindIdResult) {
            add_number(l, items, inst[at]);
        }
    }
}

const LirMeta *lower_operands_meta(Lowering *l, Inst inst, uint32_t first, uint32_t end)
{
    Items items = {0};
    if (inst < module_begin(l->module) || inst >= module_end(l->module))
        lower_refuse(l, "it cannot be a constant's operation");
    add_operands(l, &items, inst, first, MIN(end, inst_size(inst)), 0);
    return tuple_of(l, &items);
}

/* The decoration or mode, and its operands. */
static void add_annotation(Lowering *l, Items *items, const Annotation *annotation, uint32_t depth)
{
    uint32_t first = (uint32_t)(annotation->operands - annotation->inst);
    add_number(l, items, annotation->kind);
    add_operands(l, items, annotation->inst, first, first + annotation->operand_count, depth);
}

/* `member` is UINT32_MAX for the id itself. */
static void add_notes(Lowering *l, Items *notes, const Annotated *annotated, uint32_t member, uint32_t depth)
{
    bool is_member = member != UINT32_MAX;
    if (annotated->name) {
        Items note = {0};
        add_number(l, &note, inst_opcode(annotated->name));
        add_operands(l, &note, annotated->name, Name_Target + 1, inst_size(annotated->name), depth);
        add(l, notes, tuple_of(l, &note));
    }
    EACH_ANNOTATION(decoration, &annotated->decorations) {
        Items note = {0};
        add_number(l, &note, is_member ? OpMemberDecorate : OpDecorate);
        if (is_member)
            add_number(l, &note, member);
        add_annotation(l, &note, decoration, depth);
        add(l, notes, tuple_of(l, &note));
    }
}

static const LirMeta *describe_instruction(Lowering *l, Inst inst, uint32_t depth)
{
    Id id = inst_result(inst);
    Items items = {0}, notes = {0};
    add_notes(l, &notes, annotated_id(l->annotations, id), UINT32_MAX, depth);
    for (uint32_t member = 0; member < type_member_count(l->module, id); member++)
        add_notes(l, &notes, annotated_member(l->annotations, id, member), member, depth);
    add_number(l, &items, inst_opcode(inst));
    add(l, &items, tuple_of(l, &notes));
    add_operands(l, &items, inst, 1, inst_size(inst), depth);
    return tuple_of(l, &items);
}

static const LirMeta *describe(Lowering *l, Id id, uint32_t depth)
{
    Inst inst = id_def(l->module, id);
    Opcode opcode = inst_opcode(inst);
    Lowered *found = lowered(l, id);
    if (opcode == OpString)
        return lir_meta_string(l->lir, string_of(l->module, id));
    if (inst == NO_INST || inst >= l->module->code || inst_is_variable(inst))
        return found->value && !found->owner ? lir_meta_value(l->lir, found->value) : NULL;
    if (found->description)
        return found->description;
    if (opcode == OpTypePointer && (found->describing || depth > WHORL_MAX_TYPE_DEPTH / 4)) {
        const LirMeta *items[] = {lir_meta_i32(l->lir, OpTypeForwardPointer), lir_meta_tuple(l->lir, NULL, 0),
                                  lir_meta_i32(l->lir, inst[TypePointer_StorageClass])};
        return lir_meta_tuple(l->lir, items, COUNT_OF(items));
    }
    if (depth > WHORL_MAX_TYPE_DEPTH)
        lower_fail(l, WHORL_TOO_LARGE, "types and constants are nested more than %u deep", WHORL_MAX_TYPE_DEPTH);
    found->describing = true;
    return found->description = describe_instruction(l, inst, depth);
}

const LirMeta *lower_describe(Lowering *l, Id id)
{
    return describe(l, id, 0);
}

void lower_attach_type(Lowering *l, LirValue *value, Id type)
{
    if (!l->for_cpu && !lir_attachment(value, SPIR_TYPE))
        lir_attach(l->lir, value, STR(SPIR_TYPE), lower_describe(l, type));
}

/* Whether the value itself says what the decoration does. */
static bool is_expressed(Lowering *l, const Annotation *decoration, const LirValue *value, Id id)
{
    switch (decoration->kind) {
    case DecorationLinkageAttributes:
        return str_equal(linkage_of(l->annotations, id).name, value->name) ||
               has_decoration(l->annotations, id, DecorationBuiltIn);
    case DecorationBuiltIn:
        return str_starts_with(value->name, SPIR_BUILT_IN_PREFIX) && !memchr(value->name.data, '.', value->name.size);
    case DecorationFuncParamAttr: return spir_parameter_attribute(annotation_value(decoration, 0)) != NULL;
    case DecorationAlignment: return value->op == LIR_GLOBAL || value->op == LIR_PARAMETER || value->op == LIR_ALLOCA;
    /* LLVM's SPIR-V target reads only one of the two from a conversion's name. */
    case DecorationFPRoundingMode:
    case DecorationSaturatedConversion:
        return inst_entry(id_def(l->module, id))->inst_class == ClassConversion &&
               !(has_decoration(l->annotations, id, DecorationFPRoundingMode) &&
                 has_decoration(l->annotations, id, DecorationSaturatedConversion));
    case DecorationFPFastMathMode:
    case DecorationNoContraction: return value->op != LIR_CALL && value->op != LIR_INTRINSIC && value->op != LIR_FCMP;
    case DecorationConstant:
    case DecorationNoSignedWrap:
    case DecorationNoUnsignedWrap: return true;
    default: return false;
    }
}

static Items decorations_left(Lowering *l, const LirValue *value, Id id)
{
    Items list = {0};
    EACH_ANNOTATION(decoration, decorations_of(l->annotations, id)) {
        if (is_expressed(l, decoration, value, id))
            continue;
        Items items = {0};
        add_annotation(l, &items, decoration, 0);
        add(l, &list, tuple_of(l, &items));
    }
    return list;
}

void lower_attach_decorations(Lowering *l, LirValue *value, Id id)
{
    Items list = decorations_left(l, value, id);
    if (list.count)
        lir_attach(l->lir, value, STR(SPIR_DECORATIONS), tuple_of(l, &list));
}

void lower_attach_parameters(Lowering *l, LirFunction *lir_function, const Function *function)
{
    Items lists = {0};
    bool any = false;
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        Items list = decorations_left(l, lir_function->parameters[i], inst_result(function->parameters[i]));
        any |= list.count;
        add(l, &lists, tuple_of(l, &list));
    }
    if (any)
        lir_attach(l->lir, &lir_function->value, STR(SPIR_PARAMETER_DECORATIONS), tuple_of(l, &lists));
}

void lower_attach_loop_control(Lowering *l, LirValue *branch, Inst merge)
{
    enum {
        BEFORE_PARTIAL_COUNT = LoopControlDependencyLength | LoopControlMinIterations | LoopControlMaxIterations |
                               LoopControlIterationMultiple | LoopControlPeelCount
    };
    uint32_t control = merge[LoopMerge_LoopControl];
    Items hint = {0};
    if (control & LoopControlDontUnroll) {
        add_text(l, &hint, STR("llvm.loop.unroll.disable"));
    } else if (control & LoopControlPartialCount) {
        add_text(l, &hint, STR("llvm.loop.unroll.count"));
        add_number(l, &hint, merge[LoopMerge_LoopControl + 1 + __builtin_popcount(control & BEFORE_PARTIAL_COUNT)]);
    } else if (control & LoopControlUnroll) {
        add_text(l, &hint, STR("llvm.loop.unroll.enable"));
    }
    if (hint.count && !l->for_cpu)
        lir_attach(l->lir, branch, STR("llvm.loop"),
                   lir_meta_tuple(l->lir, (const LirMeta *[]){tuple_of(l, &hint)}, 1));
}

static void add_named_pair(Lowering *l, const char *name, uint32_t first, uint32_t second)
{
    const LirMeta *items[] = {lir_meta_i32(l->lir, first), lir_meta_i32(l->lir, second)};
    lir_add_named_meta(l->lir, str_of(name), lir_meta_tuple(l->lir, items, COUNT_OF(items)));
}

static void add_source(Lowering *l, Inst inst)
{
    Items items = {0};
    uint32_t version = inst[Source_Version];
    add_operands(l, &items, inst, Source_SourceLanguage, Source_File, 0);
    if (inst_size(inst) > Source_File)
        add(l, &items, lower_operands_meta(l, inst, Source_File, Source_Source));
    lir_add_named_meta(l->lir, STR(SPIR_SOURCE), tuple_of(l, &items));
    if (inst[Source_SourceLanguage] == SourceLanguageOpenCL_C &&
        !lir_named_meta(l->lir, "opencl.ocl.version").tuples.count)
        add_named_pair(l, "opencl.ocl.version", version / 100000, version / 1000 % 100);
}

static void add_declaration(Lowering *l, Inst inst)
{
    Opcode opcode = inst_opcode(inst);
    const char *name = opcode == OpCapability        ? SPIR_CAPABILITY
                       : opcode == OpExtension       ? SPIR_EXTENSION
                       : opcode == OpSourceExtension ? SPIR_SOURCE_EXTENSION
                       : opcode == OpMemoryModel     ? SPIR_MEMORY_MODEL
                                                     : NULL;
    if (name)
        lir_add_named_meta(l->lir, str_of(name), lower_operands_meta(l, inst, 1, inst_size(inst)));
    else if (opcode == OpSource)
        add_source(l, inst);
    else if (opcode_is_constant(opcode) && (has_decoration(l->annotations, inst_result(inst), DecorationSpecId) ||
                                            has_decoration(l->annotations, inst_result(inst), DecorationBuiltIn)))
        lir_add_named_meta(l->lir, STR(SPIR_CONSTANTS), describe(l, inst_result(inst), 0));
}

/* The type as OpenCL C spells it, as far as SPIR-V tells. */
static Str argument_type_name(Lowering *l, Id type, bool by_value)
{
    static const char dimensions[][10] = {"1d", "2d", "3d", "", "", "1d_buffer"};
    Text text = text_in(l->arena);
    bool is_pointer = type_is_pointer(l->module, type);
    Id held = is_pointer ? type_pointee(l->module, type) : type;
    LirType form = held ? lower_type(l, held) : l->lir->void_type;
    Inst inst = id_def(l->module, held);
    if (inst_opcode(inst) == OpTypeImage && inst[TypeImage_Dim] < COUNT_OF(dimensions))
        put_format(&text, "image%s%s%s%s_t", dimensions[inst[TypeImage_Dim]], inst[TypeImage_Arrayed] ? "_array" : "",
                   inst[TypeImage_MS] ? "_msaa" : "", inst[TypeImage_Depth] == 1 ? "_depth" : "");
    else if (inst_opcode(inst) == OpTypeSampler || inst_opcode(inst) == OpTypeQueue)
        put(&text, inst_opcode(inst) == OpTypeSampler ? "sampler_t" : "queue_t");
    else if (form->kind == LIR_TYPE_STRUCT)
        put_format(&text, "struct %.*s", STR_ARG(str_skip(form->name, str_starts_with(form->name, "struct.") ? 7 : 0)));
    else if (!spir_put_c_type(&text, form, false))
        put(&text, "void");
    put(&text, is_pointer && !by_value ? "*" : "");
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
    const char *words =
        arena_format(l->arena, "%s%s%s%s", lir_attribute(parameter->attributes, "readonly") ? " const" : "",
                     lir_attribute(parameter->attributes, "noalias") ? " restrict" : "",
                     has_decoration(l->annotations, inst_result(inst), DecorationVolatile) ? " volatile" : "",
                     id_opcode(l->module, inst_type(inst)) == OpTypePipe ? " pipe" : "");
    return str_skip(str_of(words), 1);
}

static void attach_kernel_arguments(Lowering *l, LirFunction *kernel, const Function *function)
{
    Items spaces = {0}, accesses = {0}, types = {0}, qualifiers = {0};
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        const LirValue *parameter = kernel->parameters[i];
        Id type = inst_type(function->parameters[i]);
        Str access = access_qualifier(l, type);
        add_number(l, &spaces,
                   str_is(access, "none") ? parameter->type->space : spir_space_of(StorageClassCrossWorkgroup));
        add_text(l, &accesses, access);
        add_text(l, &types, argument_type_name(l, type, lir_attribute(parameter->attributes, "byval")));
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
        Items items = {0};
        add(l, &items, lir_meta_value(l->lir, &entry->value));
        add_annotation(l, &items, mode, 0);
        bool is_size = mode->kind == ExecutionModeLocalSize || mode->kind == ExecutionModeLocalSizeHint;
        if (is_size && entry->convention == LIR_SPIR_KERNEL)
            lir_attach(l->lir, &entry->value,
                       mode->kind == ExecutionModeLocalSize ? STR("reqd_work_group_size") : STR("work_group_size_hint"),
                       lir_meta_tuple(l->lir, items.items + 2, items.count - 2));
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
    if (found->describing)
        return;
    found->describing = true;
    LirFunction *defined = lir_as_function(found->value);
    defined->linkage = LIR_EXTERNAL;
    if (entry->model == ExecutionModelKernel) {
        defined->convention = LIR_SPIR_KERNEL;
        attach_kernel_arguments(l, defined, function);
    }
    add_modes(l, defined, function->id);
}

void lower_module_metadata(Lowering *l)
{
    bool contracts = !l->is_shader;
    add_named_pair(l, SPIR_VERSION, l->module->version >> 16, l->module->version >> 8 & 0xff);
    EACH_GLOBAL(inst, l->module) {
        lower_begin(l, inst);
        add_declaration(l, inst);
    }
    VEC_EACH(const EntryPoint, entry, &l->annotations->entry_points) {
        add_entry_point(l, entry);
        contracts &= !find_mode(l->annotations, entry->function, ExecutionModeContractionOff);
    }
    if (contracts)
        lir_add_named_meta(l->lir, STR("opencl.enable.FP_CONTRACT"), lir_meta_tuple(l->lir, NULL, 0));
    /* A function that may reach a barrier must not be copied into both arms of a branch. */
    EACH_FUNCTION(function, &l->functions)
        if (l->converges || function->block_count == 0)
            lir_add_attribute(l->lir, &lowered(l, function->id)->value->attributes,
                              (LirAttribute){.name = STR("convergent")});
}
