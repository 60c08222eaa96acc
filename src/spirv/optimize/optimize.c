/* The optimizer's pipeline, and whorl_optimize.
 *
 * Functions are taken bottom up: each takes in its callees, and is then simplified until little changes. It is
 * finished at once, while it is still in the cache, unless it is to be inlined or Private variables are yet to be made
 * local. */
#include "spirv/builder/publish.h"
#include "spirv/module/copy.h"
#include "spirv/optimize/passes.h"
#include "spirv/optimize/simplifier.h"
#include "spirv/transform/passes.h"
#include "spirv/validate/check.h"

#include <whorl/limits.h>

enum { MOST_ITERATIONS = 12, FAIR_SHARE = 128, LEGALIZING_ALLOWANCE = 8, LARGEST_BOUND = 0x3fffff };

typedef struct Pipeline {
    Optimizer o;
    uint32_t steps_left; /* Passes that may still change something. Only a trace sets a limit. */
    const char *last_step;
} Pipeline;

static bool run(Pipeline *p, OptPass *pass, const char *name, OptFunction *function)
{
    if (!p->steps_left)
        return false;
    bool changed = pass(&p->o, function);
    arena_clear(p->o.pass_arena);
    p->steps_left -= changed;
    p->last_step = changed ? name : p->last_step;
    return changed;
}

#define RUN(pass) run(p, opt_##pass, #pass, function)

/* Another iteration pays only while the last one changed a fair share of the function. But what unrolling and
 * dissolving leave must be cleaned up, and legalization needs every change. */
static void simplify_function(Pipeline *p, OptFunction *function)
{
    Optimizer *o = &p->o;
    for (int iteration = 0; iteration < MOST_ITERATIONS; iteration++) {
        if (RUN(promote_variables) || iteration == 0)
            RUN(remove_dead_code);
        uint64_t edit_count = o->edit_count;
        RUN(simplify);
        if (o->options->legalize_hlsl)
            RUN(resolve_resource_phis);
        bool goes_on = function->store_count > 1 && RUN(combine_stores);
        RUN(remove_dead_code);
        RUN(simplify_branches);
        RUN(make_selects);
        goes_on |= RUN(dissolve_constructs);
        goes_on |= RUN(unroll_loops);
        if (!goes_on && o->edit_count - edit_count <= (o->options->legalize_hlsl ? 0 : function->size / FAIR_SHARE))
            break;
    }
}

/* What would stand in the way of inlining and simplifying comes last. */
static void finish_function(Pipeline *p, OptFunction *function)
{
    if (function->is_entry_point)
        simplify_function(p, function);
    bool may_have_dead_code = p->o.analyzed != function || !function->is_entry_point;
    if (p->o.options->legalize_hlsl && RUN(restore_addresses))
        RUN(remove_dead_code);
    RUN(hoist_invariants);
    may_have_dead_code |= function->has_extracts && RUN(narrow_loads);
    if (p->o.has_sampled_images)
        may_have_dead_code |= opt_place_sampled_images(&p->o, function);
    if (may_have_dead_code || p->o.options->trace)
        opt_remove_dead_code(&p->o, function);
    arena_clear(p->o.pass_arena);
    opt_analyze(&p->o, function);
    function->is_finished = true;
}

static bool has_code(const OptFunction *function)
{
    return function->is_reached && function->entry && !function->is_frozen;
}

static void optimize_callee(Pipeline *p, OptFunction *function)
{
    Optimizer *o = &p->o;
    RUN(inline_calls);
    simplify_function(p, function);
    function->only_reads = opt_only_reads(o, function);
    if (!p->steps_left || !opt_will_be_copied(o, function) || !opt_merge_returns(o, function))
        return;
    if (o->analyzed != function)
        simplify_function(p, function);
    opt_analyze(o, function);
    function->is_copied = true;
}

static void optimize_function(Pipeline *p, OptFunction *function)
{
    if (function->is_entry_point && !function->calls)
        RUN(inline_calls);
    else
        optimize_callee(p, function);
    if (!function->is_copied && !p->o.has_privates)
        finish_function(p, function);
}

static void run_pipeline(Pipeline *p)
{
    Optimizer *o = &p->o;
    OptFunctions order = opt_survey_calls(o), unmoved = {0};
    for (uint32_t at = 0; at < order.count; at++) {
        OptFunction *function = order.items[at];
        if (o->options->legalize_hlsl && has_code(function))
            RUN(take_values_of_copies);
        if (opt_will_be_moved(function))
            vec_push(o->arena, &unmoved, function);
        else if (has_code(function))
            optimize_function(p, function);
    }
    while (unmoved.count) {
        OptFunction *function = vec_pop(&unmoved);
        if (has_code(function)) {
            RUN(inline_calls);
            simplify_function(p, function);
        }
    }
    if (o->has_privates)
        opt_localize_privates(o);
    VEC_EACH(OptFunction *, function, &o->functions) {
        if (has_code(*function) && !(*function)->is_finished)
            finish_function(p, *function);
    }
    if (o->options->for_size && !o->options->preserve_bindings && !o->options->preserve_interface)
        opt_remove_dead_members(o);
}

static Module *optimize_in_steps(Job *job, const Module *module, const WhorlOptimizeOptions *options, Pipeline *p)
{
    Optimizer *o = &p->o;
    *o = (Optimizer){job, arena_new(job), arena_new(job), arena_new(job), options};
    o->budget = WHORL_OPTIMIZER_ALLOWANCE + (int64_t)WHORL_OPTIMIZER_GROWTH * module->inst_count;
    o->budget *= options->legalize_hlsl ? LEGALIZING_ALLOWANCE : 1;
    bool may_change = opt_load(o, module);
    if (may_change) {
        opt_index_rules(o);
        run_pipeline(p);
        opt_finish(o);
    }
    arena_free(o->pass_arena);
    arena_free(o->flow_arena);
    arena_free(o->arena);
    Module *result = may_change ? builder_finish(o->b, NULL) : module_copy_whole(job, module);
    builder_free(o->b);
    return result;
}

/* A module cannot be written between two passes, so the pipeline starts anew for each step. */
static void trace(Job *job, const Module *module, const WhorlOptimizeOptions *options)
{
    for (uint32_t steps = 1;; steps++) {
        Pipeline p = {.steps_left = steps};
        Module *result = optimize_in_steps(job, module, options, &p);
        if (p.steps_left)
            return;
        options->trace(options->trace_user, p.last_step, result);
        arena_free(result->arena);
    }
}

/* Tensor graphs and the variants of SPV_INTEL_function_variants are more than functions and globals. */
static bool is_ordinary(const Module *module)
{
    for (Inst inst = module_begin(module);
         inst < module->code && opcode_section(inst_opcode(inst)) == SECTION_CAPABILITIES; inst = inst_next(inst)) {
        uint32_t capability = inst[Capability_Capability];
        if (inst_opcode(inst) != OpCapability || capability == CapabilityGraphARM ||
            capability == CapabilitySpecConditionalINTEL || capability == CapabilityFunctionVariantsINTEL)
            return false;
    }
    return true;
}

static Module *optimize(Job *job, const Module *module, const WhorlOptimizeOptions *options)
{
    WhorlValidateOptions validation;
    read_options(job, &validation, sizeof validation, options->validation);
    validation.size = sizeof validation;
    validation.flags |= (options->validation ? 0 : WHORL_SKIP_BLOCK_LAYOUT) |
                        (options->legalize_hlsl ? WHORL_BEFORE_HLSL_LEGALIZATION : 0);
    check_module(job, module, &validation);
    if (module->dense_count < module->bound)
        module = compact_ids(job, module);
    if (!is_ordinary(module))
        return module_copy_whole(job, module);
    if (options->trace)
        trace(job, module, options);
    Module *result = optimize_in_steps(job, module, options, &(Pipeline){.steps_left = UINT32_MAX});
    return result->bound > LARGEST_BOUND ? compact_ids(job, result) : result;
}

WhorlStatus whorl_optimize(WhorlContext *context, const WhorlModule *module, const WhorlOptimizeOptions *given,
                           WhorlModule **result)
{
    Job job;
    JOB_TRY(job_begin(&job, context)) {
        WhorlOptimizeOptions options;
        read_options(&job, &options, sizeof options, given);
        *result = module_publish(optimize(&job, module, &options));
    }
    return job_end(&job);
}
