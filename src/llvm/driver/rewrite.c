/* Lowers a module, and rewrites the LIR of its kernels for an OpenCL driver.
 *
 * The lowering states an instruction's meaning once, as native code or as a call of a `__spirv_` function. This pass
 * only gives such calls the names and arguments of OpenCL C's built-ins, by the tables that the lifter reads the other
 * way. A call for which OpenCL C has no function stays as it is, since a driver that has the instruction knows it so.
 */
#include "spirv/transform/sweep.h"
#include "llvm/driver/rewriter.h"
#include "llvm/lower/lower.h"

static bool gives_spec_id(const void *data, Inst inst)
{
    (void)data;
    return inst_opcode(inst) == OpDecorate && inst[Decorate_Decoration] == DecorationSpecId;
}

/* With no SpecId, nothing can change a specialization constant, and the lowering folds it. */
static const Module *without_spec_ids(Arena *arena, const Module *module)
{
    EACH_GLOBAL(inst, module)
        if (gives_spec_id(NULL, inst))
            return sweep(arena->job, module, bits_new(arena, module->slot_count), gives_spec_id, NULL);
    return module;
}

/* Of a function that the lowering has declared. */
typedef struct Builtin {
    bool is_known, is_instruction;
    LirSpirv op;
    LirType pointee;
} Builtin;

static void read_name(DriverRewriter *r, Builtin *builtin, const LirFunction *function)
{
    Demangled demangled = lift_demangle(r->lir, function->value.name);
    builtin->is_known = true;
    builtin->is_instruction = spir_parse_name(demangled.name, &builtin->op);
    for (uint32_t i = demangled.count; i--;)
        if (demangled.parameters[i].pointers == 1)
            builtin->pointee = demangled.parameters[i].base;
}

static LirValue *rewritten(DriverCall *c)
{
    static LirValue *(*const FAMILIES[])(DriverCall *) = {
        driver_rewrite_by_signature, driver_rewrite_group,   driver_rewrite_atomic,
        driver_rewrite_image,        driver_rewrite_enqueue,
    };
    LirValue *result = driver_rewrite_number(c);
    for (size_t i = 0; !result && c->op.set == KindOp && i < COUNT_OF(FAMILIES); i++)
        result = FAMILIES[i](c);
    return result;
}

static void rewrite_call(DriverRewriter *r, LirValue *inst, const Builtin *builtin)
{
    for (uint32_t i = 0; i < inst->count; i++)
        inst->operands[i] = lir_operand(inst, i);
    DriverCall c = {r,           r->lir,           lir_before(inst),
                    builtin->op, inst->type,       inst->operands,
                    inst->count, builtin->pointee, lir_callee(inst)->value.attributes};
    uint32_t first_new = r->lir->value_count;
    LirValue *result = rewritten(&c);
    if (!result || c.has_failed || (result->type != inst->type && inst->type != r->lir->void_type)) {
        while (inst->previous && inst->previous->id >= first_new)
            lir_erase(inst->previous);
        return;
    }
    if (result->id >= first_new && result->block && result->type == inst->type)
        result->name = inst->name;
    if (result->op == LIR_CALL && result->id >= first_new) {
        result->attachments = inst->attachments;
        result->flags = result->type == inst->type ? inst->flags : 0;
    }
    lir_replace(inst, result);
}

static void rewrite_calls(DriverRewriter *r)
{
    LIR_TABLE(Builtin) builtins = {.arena = r->arena};
    uint32_t first_new = r->lir->value_count;
    LEGAL_EACH_INST(inst, r->lir) {
        const LirFunction *callee = lir_callee(inst);
        if (!driver_is_instruction(callee) || callee->value.id >= first_new)
            continue;
        Builtin *builtin = lir_at(&builtins, &callee->value);
        if (!builtin->is_known)
            read_name(r, builtin, callee);
        if (builtin->is_instruction)
            rewrite_call(r, inst, builtin);
    }
}

/* Erases the sampled images that nothing uses any more, and then the declarations that nothing calls. */
static void sweep_leftovers(DriverRewriter *r)
{
    uint64_t *used = bits_new(r->arena, r->lir->value_count);
    LEGAL_EACH_INST(inst, r->lir)
        for (uint32_t i = 0; i < inst->count; i++)
            bits_add(used, lir_operand(inst, i)->id);
    LEGAL_EACH_INST(inst, r->lir) {
        if (!driver_is_instruction(lir_callee(inst)))
            continue;
        bool is_sampled_image =
            inst->type->kind == LIR_TYPE_TARGET && spir_type_opcode(inst->type->name) == OpTypeSampledImage;
        if (is_sampled_image && !bits_has(used, inst->id))
            lir_erase(inst);
        else
            bits_add(used, lir_callee(inst)->value.id);
    }
    uint32_t kept = 0;
    VEC_EACH(LirFunction *, function, &r->lir->functions)
        if (!driver_is_instruction(*function) || bits_has(used, (*function)->value.id))
            r->lir->functions.items[kept++] = *function;
    r->lir->functions.count = kept;
}

static void rewrite_kernels(DriverRewriter *r)
{
    bool is_opencl_c = r->builtins != WHORL_LLVM_SPIRV_FRIENDLY;
    driver_index_functions(r);
    if (is_opencl_c)
        rewrite_calls(r);
    if (r->features & WHORL_LLVM_VARIABLES_AS_CALLS)
        driver_rewrite_variables(r);
    driver_add_metadata(r);
    sweep_leftovers(r);
    if (is_opencl_c)
        driver_make_handles_pointers(r);
}

LirModule *lower_for_driver(Arena *arena, const Module *module, const WhorlLlvmWriteOptions *options)
{
    if (options->builtins > WHORL_LLVM_OPENCL_2_0)
        fail_with(arena->job, WHORL_MISUSE, NOWHERE, "%u is no WhorlLlvmBuiltins", (unsigned)options->builtins);
    if (options->features & WHORL_LLVM_FOLD_SPEC_CONSTANTS)
        module = without_spec_ids(arena, module);
    DriverRewriter r = {arena, NULL, annotations_of(arena, module), options->builtins, options->features};
    bool has_kernels = inst_at(r.annotations->memory_model, MemoryModel_MemoryModel) == MemoryModelOpenCL;
    bool rewrites = has_kernels && (r.builtins || r.features);
    LowerOptions lowering = {.convention = LOWER_SPIR, .annotations = r.annotations, .names_matrices = rewrites};
    if (has_kernels && r.builtins != WHORL_LLVM_SPIRV_FRIENDLY)
        lowering.prefers_call = driver_prefers_call;
    r.lir = lower_module(arena, module, lowering);
    if (rewrites)
        rewrite_kernels(&r);
    return r.lir;
}
