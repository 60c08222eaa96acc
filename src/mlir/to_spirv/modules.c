/* Converts whole modules, and picks the one that is written as SPIR-V.
 *
 * A gpu.module NAME gives a spirv.module __spv__NAME beside it, as in MLIR. The functions of a builtin module are
 * replaced where they stand. */
#include "mlir/to_spirv/converter.h"

#include "mlir/mlir.h"
#include "mlir/serialize/format.h"
#include "mlir/verify/verify.h"

#include <whorl/limits.h>

#define CONVERTED_PREFIX "__spv__"

typedef VEC(MlirOp *) MlirOps;

static SpirvConverter *converter_new(MlirTree *tree, WhorlEnv env, bool writes_spirv)
{
    const SpirvPattern *const tables[] = {
        spirv_elementwise_patterns, spirv_function_patterns, spirv_control_patterns, spirv_memref_patterns,
        spirv_view_patterns,        spirv_atomic_patterns,   spirv_vector_patterns,  spirv_reduction_patterns,
        spirv_transfer_patterns,    spirv_affine_patterns,   spirv_gpu_patterns,     spirv_group_patterns,
        spirv_matrix_patterns,
    };
    enum { MOST_FOR_A_BYTE = 8 }; /* What an op without a vector or a call may take, for each byte of its text. */
    Arena *arena = arena_new(tree->job);
    SpirvConverter *c = NEW(arena, SpirvConverter);
    c->tree = tree;
    c->arena = arena;
    c->env = env;
    c->writes_spirv = writes_spirv;
    c->values = NEW_ARRAY(arena, ConvertedValue, tree->value_count);
    c->joins = NEW_ARRAY(arena, JoinBlock, tree->block_count);
    c->budget = WHORL_MAX_UNROLLED + MOST_FOR_A_BYTE * (uint64_t)tree->source->text.size;
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const SpirvPattern *pattern = tables[i]; pattern->apply; pattern++)
            for (uint32_t code = pattern->first; code <= pattern->last; code++)
                c->patterns[code] = pattern->apply;
    return c;
}

static void set_target(SpirvConverter *c, const MlirOp *op)
{
    const MlirAttr *attr = spirv_target_attr(op);
    if (c->index_type && attr == c->target.attr)
        return;
    c->target = spirv_target_of(attr, c->env);
    c->index_type = mlir_integer_type(c->tree, spirv_index_width(&c->target), MLIR_SIGNLESS);
}

/* Whether the op is of one of the dialects that have patterns. */
static bool is_convertible(const MlirOp *op)
{
    return op->code >= MLIR_func_func && op->code < MLIR_FIRST_LLVM;
}

static void hold_in_words(SpirvConverter *c, const MlirType *element)
{
    *map_at(c->arena, &c->module.word_scalars, spirv_source_scalar(element)->index) = true;
}

/* Notes what decides on the whole module's conversion. Returns whether the function holds an op of another dialect. */
static bool survey_function(SpirvConverter *c, const MlirOp *function)
{
    bool has_foreign_op = false;
    MLIR_EACH_NESTED(op, function) {
        has_foreign_op |= is_convertible(op);
        if (op->code == MLIR_memref_view) {
            hold_in_words(c, mlir_operands(op)[0]->type->element);
            hold_in_words(c, op->results->type->element);
        } else if (op->code == MLIR_memref_atomic_rmw || op->code == MLIR_memref_generic_atomic_rmw) {
            if (spirv_atomic_needs_words(c, op))
                hold_in_words(c, op->results->type);
        } else if (op->code == MLIR_gpu_block_dim || op->code == MLIR_gpu_all_reduce) {
            c->module.inlines_all |= c->module.is_device && !spirv_is_kernel_function(function);
        } else if (op->code >= MLIR_gpu_subgroup_mma_load_matrix &&
                   op->code <= MLIR_gpu_subgroup_mma_insert_thread_local) {
            c->module.has_vulkan_memory_model = !c->target.is_kernel; /* Cooperative matrices need it. */
        }
    }
    return has_foreign_op;
}

/* The module's ops that are converted, its variables first. Of a gpu.module, the spirv ops are copied too. */
static MlirOps survey_module(SpirvConverter *c, const MlirBlock *body)
{
    MlirOps found = {0};
    MLIR_EACH_OP(op, body)
        if (op->code == MLIR_memref_global)
            vec_push(c->arena, &found, op);
    MLIR_EACH_OP(op, body) {
        bool is_taken = c->module.is_device && !is_convertible(op);
        if (op->code == MLIR_func_func || op->code == MLIR_gpu_func || op->code == MLIR_func) {
            set_target(c, op);
            is_taken |= survey_function(c, op) || op->code != MLIR_func;
        } else if (is_convertible(op) && op->code != MLIR_memref_global && op->code != MLIR_gpu_module) {
            spirv_report_leftover(c, op, "it stands outside a function");
        }
        if (is_taken)
            vec_push(c->arena, &found, op);
    }
    job_stop_if_failed(c->tree->job);
    return found;
}

static void convert_declaration(SpirvConverter *c, const MlirOp *op, MlirBlock *out)
{
    set_target(c, op);
    c->function = (FunctionConversion){0};
    c->out = out;
    spirv_convert_op(c, op);
}

/* Puts the variables first, and tells the kernels not to fuse what the source keeps apart. */
static void finish_module(SpirvConverter *c, MlirBlock *body)
{
    MlirOp *first = body->first;
    VEC_EACH(MlirOp *, variable, &c->module.variables.ops) {
        if (first)
            mlir_insert_before(first, *variable);
        else
            mlir_append(body, *variable);
    }
    for (MlirOp *op = first; op && c->module.forbids_contraction; op = op->next)
        if (op->code == MLIR_func && spirv_is_kernel_function(op))
            spirv_add_execution_mode(c->tree, op, ExecutionModeContractionOff, NULL, 0);
}

static void convert_in_place(SpirvConverter *c, MlirBlock *body)
{
    c->module = (ModuleConversion){.symbols = mlir_symbols_of(c->arena, body)};
    MlirOps ops = survey_module(c, body);
    VEC_EACH(MlirOp *, op, &ops) {
        MlirBlock converted = {0};
        convert_declaration(c, *op, &converted);
        MlirOp *replacement = converted.first;
        if (replacement) {
            mlir_remove(replacement);
            mlir_insert_before(*op, replacement);
        }
        mlir_remove(*op);
    }
    finish_module(c, body);
}

/* An empty one, for the target and for what the conversion has found. */
static MlirOp *new_spirv_module(MlirTree *tree, const MlirOp *like, const SpirvTarget *target,
                                const ModuleConversion *found)
{
    uint32_t addressing = found->has_physical_buffers ? AddressingModelPhysicalStorageBuffer64 : AddressingModelLogical;
    uint32_t memory = found->has_vulkan_memory_model ? MemoryModelVulkan : MemoryModelGLSL450;
    if (target->is_kernel) {
        addressing = spirv_index_width(target) == 64 ? AddressingModelPhysical64 : AddressingModelPhysical32;
        memory = MemoryModelOpenCL;
    }
    MlirOp *module = mlir_op_new(tree, MLIR_module, 0, 0);
    module->offset = like->offset;
    mlir_set(tree, module, "addressing_model", mlir_enum_attr(tree, KindAddressingModel, addressing));
    mlir_set(tree, module, "memory_model", mlir_enum_attr(tree, KindMemoryModel, memory));
    mlir_set(tree, module, TARGET_ENV, target->attr);
    if (found->has_variable_pointers) { /* Inference would find only the capability for choices within one buffer. */
        const MlirAttr **items = NEW_ARRAY(tree->arena, const MlirAttr *, 3);
        items[0] = mlir_string_attr(tree, STR("Capability"));
        items[1] = mlir_string_attr(tree, STR("VariablePointers"));
        items[2] = mlir_array_attr(tree, items, 2);
        mlir_set(tree, module, ESCAPE_INSTRUCTIONS, mlir_array_attr(tree, &items[2], 1));
    }
    mlir_block_new(tree, mlir_op_add_regions(tree, module, 1));
    return module;
}

/* A function without a body is imported. With `exports`, a public one that has a body is exported. */
static void move_into_module(MlirTree *tree, MlirBlock *from, MlirOp *module, bool exports)
{
    while (from->first) {
        MlirOp *op = from->first;
        mlir_remove(op);
        mlir_append(mlir_body(module), op);
        if (op->code != MLIR_func)
            continue;
        const MlirAttr *visibility = mlir_get(op, "sym_visibility");
        bool is_private = mlir_attr_is(visibility, MLIR_ATTR_STRING) && !str_is(visibility->text, "public");
        mlir_set(tree, op, "sym_visibility", NULL);
        if (mlir_get(op, "linkage_attributes") || (mlir_body(op) && (is_private || !exports)))
            continue;
        uint32_t type = mlir_body(op) ? LinkageTypeExport : LinkageTypeImport;
        mlir_set(tree, op, "linkage_attributes", mlir_linkage_attr(tree, mlir_symbol_name(op), type));
    }
}

static Str converted_name(MlirTree *tree, Str name)
{
    return str_of(arena_format(tree->arena, CONVERTED_PREFIX "%.*s", STR_ARG(name)));
}

static MlirOp *convert_gpu_module(SpirvConverter *c, MlirOp *source)
{
    MlirBlock converted = {0};
    c->module = (ModuleConversion){.symbols = mlir_symbols_of(c->arena, mlir_body(source)), .is_device = true};
    MlirOps ops = survey_module(c, mlir_body(source));
    VEC_EACH(MlirOp *, op, &ops)
        if ((*op)->code != MLIR_func_func || spirv_is_kernel_function(*op) || !spirv_is_inlined(c, *op))
            convert_declaration(c, *op, &converted);
    job_stop_if_failed(c->tree->job);
    finish_module(c, &converted);
    set_target(c, source);
    MlirOp *module = new_spirv_module(c->tree, source, &c->target, &c->module);
    mlir_set(c->tree, module, "sym_name", mlir_string_attr(c->tree, converted_name(c->tree, mlir_symbol_name(source))));
    move_into_module(c->tree, &converted, module, false);
    mlir_insert_before(source, module);
    return module;
}

/* --- The file --- */

/* The modules of each dialect that stand only in builtin modules, or for a spirv.module in a gpu.module. */
typedef struct FileModules {
    MlirOps builtin, device; /* A gpu.module that has been converted is not among them. */
    StrMap spirv_names;
} FileModules;

static void collect_modules(MlirTree *tree, MlirOp *module, FileModules *found)
{
    if (module->code == MLIR_builtin_module)
        vec_push(tree->arena, &found->builtin, module);
    MLIR_EACH_OP(op, mlir_body(module))
        if (op->code == MLIR_module && mlir_symbol_name(op).data)
            *str_map_at(tree->arena, &found->spirv_names, mlir_symbol_name(op)) = true;
    MLIR_EACH_OP(op, mlir_body(module)) {
        uint32_t before = found->device.count;
        if (op->code == MLIR_builtin_module || op->code == MLIR_gpu_module)
            collect_modules(tree, op, found);
        bool is_unconverted = op->code == MLIR_gpu_module && found->device.count == before &&
                              !str_map_get(&found->spirv_names, converted_name(tree, mlir_symbol_name(op)));
        if (op->code == MLIR_module || is_unconverted)
            vec_push(tree->arena, &found->device, op);
    }
}

static FileModules modules_of(MlirTree *tree)
{
    FileModules found = {0};
    collect_modules(tree, tree->top->region->op, &found);
    return found;
}

void mlir_convert_to_spirv(MlirTree *tree, WhorlEnv env)
{
    if (!tree->has_foreign_ops)
        return;
    SpirvConverter *c = converter_new(tree, env, false);
    FileModules modules = modules_of(tree);
    VEC_EACH(MlirOp *, module, &modules.builtin)
        convert_in_place(c, mlir_body(*module));
    VEC_EACH(MlirOp *, module, &modules.device)
        if ((*module)->code == MLIR_gpu_module)
            convert_gpu_module(c, *module);
        else
            convert_in_place(c, mlir_body(*module));
    arena_free(c->arena);
    mlir_verify(tree);
}

static const char *names_of(MlirTree *tree, const MlirOps *modules)
{
    enum { MOST_NAMES = 20 };
    Text names = text_in(tree->arena);
    for (uint32_t i = 0; i < MIN(modules->count, MOST_NAMES); i++) {
        Str name = mlir_symbol_name(modules->items[i]);
        mlir_put_comma(&names, i);
        put_str(&names, name.data ? name : STR("(no name)"));
    }
    put(&names, modules->count > MOST_NAMES ? ", ..." : "");
    return modules->count ? text_str(&names).data : "none";
}

/* NULL if the file has none, and no name is asked for. A gpu.module's name also picks what it was converted to. */
static MlirOp *choose_module(MlirTree *tree, const MlirOps *modules, const char *name)
{
    if (!name && modules->count > 1)
        fail(tree->job, mlir_place(tree, modules->items[1]),
             "a second module, but a SPIR-V file holds only one: pick with --module among %s", names_of(tree, modules));
    if (!name)
        return modules->count ? modules->items[0] : NULL;
    const Str wanted[] = {str_of(name), converted_name(tree, str_of(name))};
    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        VEC_EACH(MlirOp *const, module, modules)
            if (str_equal(mlir_symbol_name(*module), wanted[i]))
                return *module;
    fail(tree->job, place_of_file(tree->source), "the file has no module %s; it has %s", name, names_of(tree, modules));
}

/* Moves the file's functions into a spirv.module, which exports them unless it has an entry point. */
static MlirOp *wrap_bare_functions(MlirTree *tree, WhorlEnv env)
{
    MlirBlock *body = mlir_file_body(tree);
    if (!body || !body->first)
        fail(tree->job, place_of_file(tree->source), "the file holds no spirv.module, no gpu.module and no function");
    MLIR_EACH_OP(op, body)
        if (op->code == MLIR_host_code)
            fail(tree->job, mlir_place(tree, op),
                 "whorl finds a gpu.module or a spirv.module only in builtin modules, not within other ops");
    SpirvTarget target = spirv_target_of(spirv_target_attr(body->first), env);
    SpirvConverter *c = converter_new(tree, env, true);
    convert_in_place(c, body);
    bool has_entry_point = false;
    MLIR_EACH_OP(op, body)
        has_entry_point |= op->code == MLIR_EntryPoint || (op->code == MLIR_func && spirv_is_kernel_function(op));
    job_stop_if_failed(tree->job);
    MlirOp *module = new_spirv_module(tree, body->first ? body->first : body->region->op, &target, &c->module);
    arena_free(c->arena);
    move_into_module(tree, body, module, !has_entry_point);
    return module;
}

/* MLIR lets ops of other dialects stand in the selections and loops of a spirv.module. */
static bool needs_conversion(const MlirTree *tree, const MlirOp *module)
{
    if (tree->has_foreign_ops)
        MLIR_EACH_NESTED(op, module)
            if (is_convertible(op))
                return true;
    return false;
}

MlirChosenModule mlir_choose_module(MlirTree *tree, WhorlEnv env, const char *name)
{
    FileModules modules = modules_of(tree);
    MlirOp *module = choose_module(tree, &modules.device, name);
    for (uint32_t i = 0; module && i < modules.builtin.count; i++)
        MLIR_EACH_OP(op, mlir_body(modules.builtin.items[i]))
            if (!mlir_is_module(op) && op->code != MLIR_host_code)
                fail(tree->job, mlir_place(tree, op), "%.*s cannot be written as SPIR-V: it is outside the %s",
                     STR_ARG(mlir_op_name(tree, op)), mlir_info(module->code)->name);
    bool is_given = module && module->code == MLIR_module;
    if (!module) {
        module = wrap_bare_functions(tree, env);
    } else if (!is_given || needs_conversion(tree, module)) {
        SpirvConverter *c = converter_new(tree, env, true);
        if (is_given)
            convert_in_place(c, mlir_body(module));
        else
            module = convert_gpu_module(c, module);
        job_stop_if_failed(tree->job);
        arena_free(c->arena);
    }
    SpirvTarget target = spirv_target_of(spirv_target_attr(module), env);
    return (MlirChosenModule){module, target.attr != NULL, target.limits, is_given,
                              spirv_lower_abi(tree, module, &target)};
}
