/* A module as spirv.module: its requirements, variables, functions and entry points.
 *
 * What MLIR has no place for and no use of, such as OpSource and the names of members, goes in one attribute of the
 * module, which MLIR's serializer passes over. What it cannot do without becomes an op that MLIR does not know, which
 * its serializer refuses. */
#include "mlir/deserialize/deserializer.h"

#include "mlir/dialect/enums.h"
#include "mlir/mlir.h"
#include "mlir/print/print.h"
#include "mlir/verify/verify.h"
#include "spirv/analysis/types.h"
#include "spirv/grammar/environment.h"
#include "spirv/transform/groups.h"

#include <whorl/limits.h>

/* What the functions of even the smallest module may repeat of its constants. */
enum { FREE_PARTS = 1 << 16 };

static void list_instruction(Deserializer *d, Inst inst)
{
    AttrList items = deserialize_start_item(d, inst_opcode(inst));
    deserialize_items(d, &items, operands_from(d, inst, inst_first_operand(inst)));
    vec_push(d->arena, &d->instructions, deserialize_array(d, &items));
}

static void read_requirement(Deserializer *d, Inst inst, MlirVce *vce)
{
    bool is_capability = inst_opcode(inst) == OpCapability;
    const Entry *entry = is_capability ? entry_by_value(KindCapability, inst[Capability_Capability])
                                       : entry_by_name(KindExtension, inst_string(inst, Extension_Name));
    Words *list = is_capability ? &vce->capabilities : &vce->extensions;
    if (entry && mlir_enum_known((Kind)entry->kind, entry->value))
        vec_push(d->arena, list, entry->value);
    else
        list_instruction(d, inst);
}

/* Whether MLIR would imply a Block that the struct's type does not hold. An empty struct's holds no decorations. */
static bool lacks_implied_block(const Deserializer *d, Inst variable)
{
    Id type = type_without_arrays(d->module, variable_data_type(d->module, variable));
    bool is_block = has_decoration(d->annotations, type, DecorationBlock) ||
                    has_decoration(d->annotations, type, DecorationBufferBlock);
    return mlir_implies_block(variable[Variable_StorageClass]) && id_opcode(d->module, type) == OpTypeStruct &&
           (!is_block || type_member_count(d->module, type) == 0);
}

static void read_variable(Deserializer *d, Inst inst)
{
    Id id = inst_result(inst), initializer = variable_initializer(inst);
    const MlirType *type = deserialize_type(d, inst_type(inst));
    MlirOp *op = mlir_op_new(d->tree, MLIR_GlobalVariable, 0, 0);
    mlir_set(d->tree, op, "type", mlir_type_attr(d->tree, type));
    deserialize_label_global(d, op, id);
    if (type->kind != MLIR_TYPE_POINTER || !mlir_accepts_op(d->tree, op)) {
        deserialize_declare(d, deserialize_global_escape(d, inst));
        return;
    }
    bool is_specialized = opcode_is_spec_constant(id_opcode(d->module, initializer));
    if (initializer)
        mlir_set(d->tree, op,
                 is_specialized && translation_of(d, initializer)->is_native ? "initializer" : ESCAPE_INITIALIZER,
                 deserialize_id_item(d, initializer));
    if (lacks_implied_block(d, inst))
        mlir_set(d->tree, d->body->region->op, ESCAPE_EXPLICIT_BLOCKS, mlir_unit_attr());
    translation_of(d, id)->is_native = true;
    deserialize_declare(d, op);
}

static void read_global(Deserializer *d, Inst inst, MlirVce *vce)
{
    Opcode opcode = inst_opcode(inst);
    switch (opcode) {
    case OpCapability:
    case OpExtension: read_requirement(d, inst, vce); return;
    case OpSource:
    case OpSourceContinued:
    case OpSourceExtension:
    case OpModuleProcessed: list_instruction(d, inst); return;
    case OpName: deserialize_further_name(d, inst); return;
    case OpVariable: read_variable(d, inst); return;
    /* These are read with what they continue, annotate or are used by, or at the end. */
    case OpTypeStructContinuedINTEL:
    case OpConstantCompositeContinuedINTEL:
    case OpSpecConstantCompositeContinuedINTEL:
    case OpExtInstImport:
    case OpMemoryModel:
    case OpEntryPoint:
    case OpExecutionMode:
    case OpExecutionModeId:
    case OpString:
    case OpMemberName:
    case OpDecorate:
    case OpDecorateId:
    case OpDecorateString:
    case OpMemberDecorate:
    case OpMemberDecorateIdEXT:
    case OpMemberDecorateString:
    case OpDecorationGroup:
    case OpGroupDecorate:
    case OpGroupMemberDecorate: return;
    default: break;
    }
    if (opcode_is_type(opcode) || opcode == OpTypeForwardPointer)
        deserialize_type_declaration(d, inst);
    else if (deserialize_is_constant(opcode))
        deserialize_constant_declaration(d, inst);
    else if (!deserialize_line(d, inst))
        deserialize_declare(d, deserialize_global_escape(d, inst));
}

/* MLIR names an entry point after its function or graph, and lists only its own variables. NULL if that will not do. */
static MlirOp *native_entry_point(Deserializer *d, MlirCode code, const EntryPoint *entry)
{
    if (!str_equal(deserialize_symbol(d, entry->function)->text, entry->name))
        return NULL;
    AttrList interface = {0};
    for (uint32_t i = 0; i < entry->interface_count; i++) {
        Id variable = entry->interface[i];
        if (id_opcode(d->module, variable) != OpVariable || !translation_of(d, variable)->is_native)
            return NULL;
        vec_push(d->arena, &interface, deserialize_symbol(d, variable));
    }
    MlirOp *op = mlir_op_new(d->tree, code, 0, 0);
    if (code == MLIR_EntryPoint)
        mlir_set(d->tree, op, "execution_model", mlir_enum_attr(d->tree, KindExecutionModel, entry->model));
    mlir_set(d->tree, op, "fn", deserialize_symbol(d, entry->function));
    mlir_set(d->tree, op, "interface", deserialize_array(d, &interface));
    return op;
}

static bool is_native_graph(const Deserializer *d, Id id)
{
    const Translation *type = translation_of(d, id_type(d->module, id));
    return id_opcode(d->module, id) == OpGraphARM && d->graphs_fit && type->is_type &&
           type->type->kind == MLIR_TYPE_FUNCTION;
}

static MlirOp *graph_entry_point(Deserializer *d, Inst inst)
{
    EntryPoint entry = {.function = inst[GraphEntryPointARM_Graph], .name = inst_string(inst, GraphEntryPointARM_Name)};
    if (!is_native_graph(d, entry.function))
        return NULL;
    entry.interface = &inst[GraphEntryPointARM_Name + string_words(entry.name)];
    entry.interface_count = (uint32_t)(inst_next(inst) - entry.interface);
    deserialize_reserve_symbol(d, entry.function, entry.name);
    translation_of(d, entry.function)->is_referenced = true;
    return native_entry_point(d, MLIR_ARM_GraphEntryPoint, &entry);
}

/* Reads a function, a graph or one instruction between them, and returns what follows. */
static Inst read_code(Deserializer *d, Inst inst)
{
    d->inst = inst;
    if (inst_opcode(inst) == OpFunction) {
        const Function *function = function_by_id(&d->functions, inst_result(inst));
        if (!deserialize_and_print(d, function))
            mlir_append(d->body, deserialize_function(d, function));
        return function->end;
    }
    deserialize_append_printed(d);
    if (is_native_graph(d, inst_result(inst)))
        return deserialize_graph(d, inst);
    if (!deserialize_line(d, inst)) {
        MlirOp *op = inst_opcode(inst) == OpGraphEntryPointARM ? graph_entry_point(d, inst) : NULL;
        mlir_append(d->body, op ? op : deserialize_global_escape(d, inst));
    }
    return inst_next(inst);
}

static MlirOp *native_mode(Deserializer *d, Inst inst)
{
    Operands values = operands_from(d, inst, ExecutionMode_Mode + 1);
    if (inst_opcode(inst) != OpExecutionMode || !mlir_enum_known(KindExecutionMode, inst[ExecutionMode_Mode]))
        return NULL;
    for (uint32_t i = 0; i < values.count; i++)
        if (kind_is_id((Kind)values.kinds[i]))
            return NULL;
    MlirOp *op = mlir_op_new(d->tree, MLIR_ExecutionMode, 0, 0);
    op->offset = module_offset(d->module, inst);
    mlir_set(d->tree, op, "fn", deserialize_symbol(d, inst[ExecutionMode_EntryPoint]));
    mlir_set(d->tree, op, "execution_mode", mlir_enum_attr(d->tree, KindExecutionMode, inst[ExecutionMode_Mode]));
    mlir_set(d->tree, op, "values", mlir_i32_array_attr(d->tree, values.words, values.count));
    return op;
}

/* They come last, since MLIR's serializer wants what they name before them. */
static void read_entry_points(Deserializer *d)
{
    Map seen = {0};
    VEC_EACH(const EntryPoint, entry, &d->annotations->entry_points) {
        if (inst_opcode(entry->inst) != OpEntryPoint)
            continue;
        d->inst = entry->inst;
        bool is_first = (*map_at(d->work, &seen, pair_key(entry->function, entry->model)))++ == 0;
        bool fits = is_first && id_opcode(d->module, entry->function) == OpFunction &&
                    mlir_enum_known(KindExecutionModel, entry->model);
        MlirOp *op = fits ? native_entry_point(d, MLIR_EntryPoint, entry) : NULL;
        mlir_append(d->body, op ? op : deserialize_global_escape(d, entry->inst));
    }
    EACH_DECLARATION(inst, d->module) {
        if (inst_opcode(inst) != OpExecutionMode && inst_opcode(inst) != OpExecutionModeId)
            continue;
        d->inst = inst;
        MlirOp *op = native_mode(d, inst);
        mlir_append(d->body, op ? op : deserialize_global_escape(d, inst));
    }
}

/* Unused strings, in which some producers pass metadata; and what is said of a continued struct's members. */
static bool is_left_over(const Deserializer *d, Inst inst)
{
    switch (inst_opcode(inst)) {
    case OpString: return !deserialize_is_referenced(d, inst_result(inst));
    case OpMemberName:
    case OpMemberDecorate:
    case OpMemberDecorateIdEXT:
    case OpMemberDecorateString: {
        Inst type = id_def(d->module, inst[MemberDecorate_StructureType]);
        return inst_opcode(type) == OpTypeStruct && deserialize_is_continued(d, type);
    }
    default: return false;
    }
}

static MlirOp *module_op(Deserializer *d, const MlirVce *vce)
{
    Inst model = d->annotations->memory_model;
    if (model == NO_INST)
        fail(d->job, place_of_file(&d->module->map.source), "the module has no OpMemoryModel");
    uint32_t addressing = model[MemoryModel_AddressingModel], memory = model[MemoryModel_MemoryModel];
    if (!mlir_enum_known(KindAddressingModel, addressing) || !mlir_enum_known(KindMemoryModel, memory))
        fail_unsupported(d->job, module_place(d->module, model), "OpMemoryModel: MLIR lacks this model");
    if (vce->minor_version > LATEST_MINOR_VERSION)
        fail_unsupported(d->job, place_of_file(&d->module->map.source), "MLIR lacks SPIR-V 1.%u", vce->minor_version);

    MlirOp *op = mlir_op_add(d->tree, d->tree->top, MLIR_module, NULL, NULL, 0);
    mlir_set(d->tree, op, "addressing_model", mlir_enum_attr(d->tree, KindAddressingModel, addressing));
    mlir_set(d->tree, op, "memory_model", mlir_enum_attr(d->tree, KindMemoryModel, memory));
    mlir_set(d->tree, op, "vce_triple", mlir_attr(d->tree, (MlirAttr){.kind = MLIR_ATTR_VCE, .vce = vce}));
    d->body = mlir_block_new(d->tree, mlir_op_add_regions(d->tree, op, 1));
    return op;
}

static Inst start_of_code(const Module *module)
{
    EACH_DECLARATION(inst, module)
        if (inst_opcode(inst) == OpGraphEntryPointARM || inst_opcode(inst) == OpGraphARM)
            return inst;
    return module->code;
}

static bool has_graph_type(const Deserializer *d)
{
    EACH_INST_IN(inst, module_begin(d->module), d->code)
        if (inst_opcode(inst) == OpTypeGraphARM)
            return true;
    return false;
}

static void read_module(MlirTree *tree, const Module *module, OpPrinter *printer)
{
    Job *job = tree->job;
    Arena *arena = tree->arena;
    Deserializer d = {.job = job, .module = module, .tree = tree, .arena = arena, .printer = printer};
    d.tree->module = module;
    d.work = arena_new(job);
    d.scratch = arena_new(job);
    d.printed = text_in(d.work);
    d.annotations = annotations_of(d.work, module);
    drop_misplaced_group_decorations(d.annotations, module_begin(module));
    d.functions = functions_of(d.work, module);
    d.translations = NEW_ARRAY(d.work, Translation *, module->slot_count);
    d.bound = NEW_ARRAY(d.work, MlirValue *, module->slot_count);
    d.first_value = NO_FUNCTION;
    d.code = start_of_code(module);
    d.graphs_fit = has_graph_type(&d) && deserialize_graphs_fit(&d);
    d.parts_left = FREE_PARTS + (size_t)module->word_count * WHORL_MAX_EXPANSION;
    vec_reserve(d.work, &d.values, MLIR_MAX_ARGUMENTS);

    MlirVce *vce = NEW(arena, MlirVce);
    vce->minor_version = version_minor(module->version);
    MlirOp *op = module_op(&d, vce);
    VEC_EACH(const EntryPoint, entry, &d.annotations->entry_points)
        if (id_opcode(module, entry->function) == OpFunction)
            deserialize_reserve_symbol(&d, entry->function, entry->name);

    EACH_INST_IN(inst, module_begin(module), d.code) {
        d.inst = d.globals_read = inst;
        read_global(&d, inst, vce);
    }
    d.globals_read = d.code;

    for (Inst inst = d.code; inst < module_end(module); arena_clear(d.scratch))
        inst = read_code(&d, inst);
    deserialize_append_printed(&d);
    deserialize_forget_line(&d);
    deserialize_hide_calls(&d, op);
    read_entry_points(&d);
    deserialize_declare(&d, NULL);
    EACH_DECLARATION(inst, module)
        if (is_left_over(&d, inst))
            list_instruction(&d, d.inst = inst);
    deserialize_declare(&d, NULL);
    if (d.instructions.count)
        mlir_set(d.tree, op, ESCAPE_INSTRUCTIONS, deserialize_array(&d, &d.instructions));

    arena_free(d.scratch);
    arena_free(d.work);
}

MlirTree *mlir_deserialize(Job *job, Arena *arena, const Module *module)
{
    MlirTree *tree = mlir_tree_new(job, arena);
    read_module(tree, module, NULL);
    return tree;
}

void mlir_print_module(Job *job, const Module *module, Text *out)
{
    MlirTree *tree = mlir_tree_new(job, arena_new(job));
    OpPrinter *printer = mlir_printer_new(tree);
    read_module(tree, module, printer);
    mlir_print_rest(printer, out);
    arena_free(tree->arena);
}
