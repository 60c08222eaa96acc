/* Lowers a module in one pass: its types, constants and variables in their order, then its functions. SPIR-V defines
 * each id before its uses, so nothing is visited twice, and only a phi's operands wait for the end of their function.
 */
#include "llvm/lower/debug.h"

#include "spirv/analysis/initializers.h"

#include <whorl/limits.h>

void lower_fail(const Lowering *l, WhorlStatus status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *reason = arena_vformat(l->arena, format, arguments);
    va_end(arguments);
    if (!l->inst)
        fail_with(l->job, status, place_of_file(&l->module->map.source), "%s", reason);
    fail_with(l->job, status, module_place(l->module, l->module->words + l->b.word), "%s: %s", inst_name(l->inst),
              reason);
}

void lower_refuse(const Lowering *l, const char *reason)
{
    lower_fail(l, WHORL_INVALID, "%s; the module is not valid", reason);
}

void lower_check_size(const Lowering *l, uint64_t more)
{
    if (more > l->most_values || l->lir->value_count + more > l->most_values)
        lower_fail(l, WHORL_TOO_LARGE, "the module would take more than %llu instructions and constants",
                   (unsigned long long)l->most_values);
}

void lower_begin(Lowering *l, Inst inst)
{
    l->inst = inst;
    l->kinds = inst_kinds(l->module, inst);
    l->b.word = module_offset(l->module, inst);
    lower_check_size(l, 0);
}

static uint32_t addressing_model(const Lowering *l)
{
    return inst_at(l->annotations->memory_model, MemoryModel_AddressingModel);
}

void lower_require_wide_pointers(const Lowering *l, const char *in_order_to)
{
    if (l->for_cpu && addressing_model(l) == AddressingModelPhysical32)
        lower_fail(l, WHORL_UNSUPPORTED,
                   "on the CPU a pointer has 64 bits, so a Physical32 module cannot %s; compile it for Physical64",
                   in_order_to);
}

/* LLVM computes offsets in the layout's index width, and many devices have no 64-bit integers. */
static const char *pointer_layout(const Lowering *l)
{
    if (addressing_model(l) == AddressingModelPhysical32)
        return "p:32:32-";
    bool has_narrow_offsets =
        l->is_shader && l->is_logical && !l->for_cpu && !lower_declares(l, CapabilityShader64BitIndexingEXT);
    return has_narrow_offsets ? "p:64:64:64:32-p5349:64:64-" : "";
}

static void choose_target(Lowering *l)
{
#define VECTOR_ALIGNMENTS "v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
    uint32_t addressing = addressing_model(l);
    bool narrow = addressing == AddressingModelPhysical32;
    l->is_logical = !narrow && addressing != AddressingModelPhysical64;
    l->is_shader = inst_at(l->annotations->memory_model, MemoryModel_MemoryModel) != MemoryModelOpenCL;
    l->lir = lir_module_new(l->arena, narrow && !l->for_cpu ? 32 : 64);
    l->b.module = l->lir;
    if (l->is_logical)
        l->lir->triple = l->is_shader ? STR("spirv-unknown-vulkan") : STR("spirv-unknown-unknown");
    else
        l->lir->triple = narrow ? STR("spir-unknown-unknown") : STR("spir64-unknown-unknown");
    l->lir->data_layout = str_of(arena_format(l->arena, "e-%si64:64-" VECTOR_ALIGNMENTS, pointer_layout(l)));
}

static void survey(Lowering *l)
{
    l->contracts = l->is_shader || l->for_cpu;
    EACH_DECLARATION(inst, l->module) {
        Opcode opcode = inst_opcode(inst);
        if (opcode == OpExecutionMode || opcode == OpExecutionModeId) {
            uint32_t mode = inst[ExecutionMode_Mode];
            l->contracts &= mode != ExecutionModeContractionOff && mode != ExecutionModeFPFastMathDefault;
        } else if (inst_is_variable(inst) && inst[Variable_StorageClass] == StorageClassWorkgroup) {
            l->workgroup_blocks |= has_decoration(l->annotations, variable_data_type(l->module, inst), DecorationBlock);
        }
    }
}

static void lower_declaration(Lowering *l, Inst inst)
{
    Opcode opcode = inst_opcode(inst);
    lower_begin(l, inst);
    if (opcode == OpTypeGraphARM || inst_entry(inst)->inst_class == ClassGraph)
        lower_fail(l, WHORL_UNSUPPORTED, "a tensor graph has no form in LLVM IR");
    else if (opcode == OpTypeStructContinuedINTEL || opcode == OpConstantCompositeContinuedINTEL ||
             opcode == OpSpecConstantCompositeContinuedINTEL)
        lower_fail(l, WHORL_UNSUPPORTED, "composites of more than one instruction are not lowered");
    else if (opcode_is_type(opcode))
        lower_type_declaration(l, inst);
    else if (inst_is_variable(inst))
        lower_global(l, inst);
    else if (inst_type(inst) && !opcode_is_extended(opcode))
        lower_constant(l, inst);
}

static void declare_entry_point(Lowering *l, Id id)
{
    const Function *entry = function_by_id(&l->functions, id);
    if (!entry)
        fail(l->job, place_of_file(&l->module->map.source), "the entry point is no function");
    lower_declare_function(l, entry);
}

/* Lowering a call declares its callee, so the list grows until it holds all that is reached. */
static void lower_entry_point(Lowering *l, Id id)
{
    declare_entry_point(l, id);
    VEC_EACH(const EntryPoint, entry, &l->annotations->entry_points)
        if (runs_by_itself(l->annotations, entry->function))
            declare_entry_point(l, entry->function);
    for (uint32_t i = 0; i < l->lir->functions.count; i++) {
        Inst function = l->module->words + l->lir->functions.items[i]->value.word;
        if (!l->lir->functions.items[i]->first)
            lower_body(l, function_by_id(&l->functions, inst_result(function)));
    }
}

LirModule *lower_module(Arena *arena, const Module *module, LowerOptions options)
{
    Lowering *l = NEW(arena, Lowering);
    *l = (Lowering){.job = arena->job, .arena = arena, .scratch = arena_new(arena->job), .module = module};
    l->tables = arena_new(l->job);
    l->for_cpu = options.convention == LOWER_CPU;
    l->annotations = options.annotations ? options.annotations : annotations_of(arena, module);
    l->constants = options.constants ? options.constants : constants_evaluate(l->tables, l->annotations, NULL, 0);
    l->prefers_call = options.prefers_call;
    l->names_matrices = options.names_matrices;
    l->subgroup_size = options.subgroup_size;
    l->functions = functions_of(l->tables, module);
    l->ids = NEW_ARRAY(l->tables, Lowered, module->slot_count);
    vec_push(l->tables, &l->details, NEW(l->tables, LoweredDetails));
    l->most_values = WHORL_MAX_LOWERED_VALUES + (uint64_t)module->word_count * WHORL_MAX_EXPANSION;
    choose_target(l);
    survey(l);
    if (!l->for_cpu)
        lower_survey_carriers(l);
    if (l->is_shader)
        l->layouts = layouts_of(arena, l->annotations, l->constants, LAYOUT_EXPLICIT);

    lower_reserve_names(l);
    EACH_DECLARATION(inst, module)
        lower_declaration(l, inst);
    if (l->for_cpu) {
        lower_entry_point(l, options.entry);
    } else {
        lower_debug_nodes(l);
        EACH_FUNCTION(function, &l->functions) {
            lower_begin(l, function->inst);
            lower_declare_function(l, function);
        }
        EACH_FUNCTION(function, &l->functions)
            lower_body(l, function);
        lower_module_metadata(l);
        lower_mark_uniform_arrays(l);
        lower_convergence(l);
    }
    arena_free(l->scratch);
    arena_free(l->tables);
    return l->lir;
}
