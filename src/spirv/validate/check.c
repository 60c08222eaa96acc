/* The validator's stages, and the dispatch from opcodes to the families' rules. checker.h describes both. */
#include "spirv/validate/core/core.h"
#include "spirv/validate/frame.h"

#include <assert.h>

enum {
#define INSTRUCTION_RULES(family) INDEX_OF_##family,
#define MODULE_RULES(family)
#include "spirv/validate/families.def"
#undef INSTRUCTION_RULES
#undef MODULE_RULES
    FAMILY_COUNT
};

/* An opcode's rules are gathered when the module first uses it, so that each later use costs one lookup. */
typedef struct Dispatch {
    VEC(Rule *) rules;            /* Lists that end in NULL. */
    uint16_t first[OPCODE_LIMIT]; /* Of the opcodes in `gathered`. */
    uint64_t gathered[BITS_WORDS(OPCODE_LIMIT)];
} Dispatch;

static void add_rule(Dispatch *dispatch, Rule *rule)
{
    if (rule)
        dispatch->rules.items[dispatch->rules.count++] = rule;
}

static bool has_enumerants(const Entry *entry)
{
    for (uint32_t index = 0; index < entry->operands.count; index++) {
        Kind kind = (Kind)entry_operands(entry)[index].kind;
        if (kind_category(kind) == CATEGORY_ENUM || kind_category(kind) == CATEGORY_MASK ||
            kind == KindLiteralExtInstInteger)
            return true;
    }
    return false;
}

static void gather_rules(Checker *c, Dispatch *dispatch, Inst inst)
{
    enum { OWN_RULES = 2 }; /* check_enumerants, and the NULL. */
    Opcode opcode = inst_opcode(inst);
    vec_reserve(c->arena, &dispatch->rules, FAMILY_COUNT + OWN_RULES);
    assert(dispatch->rules.count <= UINT16_MAX);
    dispatch->first[opcode] = (uint16_t)dispatch->rules.count;
    if (!opcode_is_enabled(c, inst_entry(inst)))
        reject_opcode(c, inst);
    add_rule(dispatch, has_enumerants(inst_entry(inst)) ? check_enumerants : NULL);
#define INSTRUCTION_RULES(family) add_rule(dispatch, family(c, opcode));
#define MODULE_RULES(family)
#include "spirv/validate/families.def"
#undef INSTRUCTION_RULES
#undef MODULE_RULES
    dispatch->rules.items[dispatch->rules.count++] = NULL;
}

static void check_range(Checker *c, Dispatch *dispatch, Inst begin, Inst end)
{
    EACH_INST_IN(inst, begin, end) {
        Opcode opcode = inst_opcode(inst);
        if (UNLIKELY(!bits_has(dispatch->gathered, opcode))) {
            bits_add(dispatch->gathered, opcode);
            gather_rules(c, dispatch, inst);
        }
        if (UNLIKELY(c->errors) && uses_broken(c, inst))
            continue;
        if (UNLIKELY(c->small_types))
            check_small_operands(c, inst);
        for (Rule **rule = &dispatch->rules.items[dispatch->first[opcode]]; *rule; rule++)
            (*rule)(c, inst);
    }
}

static void check_instructions(Checker *c)
{
    /* `first` is large, and is left unset. */
    Dispatch dispatch;
    memset(&dispatch.rules, 0, sizeof dispatch.rules);
    memset(dispatch.gathered, 0, sizeof dispatch.gathered);
    Inst at = module_begin(c->module);
    EACH_FUNCTION(function, &c->functions) {
        check_range(c, &dispatch, at, function->inst);
        c->function = function;
        c->models = c->function_models[function->index];
        at = function->inst;
        for (const Block *block = function->blocks; block < function->blocks + function->block_count; block++) {
            check_range(c, &dispatch, at, block->label);
            c->block = block;
            check_range(c, &dispatch, block->label, block->end);
            at = block->end;
            c->block = NULL;
        }
        check_range(c, &dispatch, at, function->end);
        at = function->end;
        c->function = NULL;
        c->models = 0;
    }
    check_range(c, &dispatch, at, module_end(c->module));
}

static void settle_limit(uint32_t *limit, uint32_t universal)
{
    if (*limit == 0)
        *limit = universal;
    else if (*limit == WHORL_LIMIT_ZERO)
        *limit = 0;
}

/* SPIR-V 2.17 gives the limits. */
static void take_options(Checker *c, const WhorlValidateOptions *given)
{
    WhorlValidateOptions *options = &c->options;
    read_options(c->job, options, sizeof *options, given);
    if ((unsigned)options->env >= ENVIRONMENT_COUNT)
        fail_with(c->job, WHORL_MISUSE, NOWHERE, "%u is no WhorlEnv", (unsigned)options->env);
    settle_limit(&options->max_struct_members, 16383);
    settle_limit(&options->max_struct_depth, 255);
    settle_limit(&options->max_local_variables, 524287);
    settle_limit(&options->max_global_variables, 65535);
    settle_limit(&options->max_switch_branches, 16383);
    settle_limit(&options->max_function_args, 255);
    settle_limit(&options->max_control_flow_nesting_depth, 1023);
    settle_limit(&options->max_access_chain_indexes, 255);
    settle_limit(&options->max_id_bound, 4194303);
    if (has_flag(c, WHORL_ANY_ID_BOUND))
        options->max_id_bound = UINT32_MAX;
    if (has_flag(c, WHORL_BEFORE_HLSL_LEGALIZATION))
        options->flags |= WHORL_RELAX_LOGICAL_POINTER;
    c->env = environment_of(options->env);
    c->vulkan = c->env->client == CLIENT_VULKAN;
    c->opencl = c->env->client == CLIENT_OPENCL;
    c->opengl = c->env->client == CLIENT_OPENGL;
}

static void check_header(Checker *c)
{
    const Source *source = &c->module->map.source;
    Place place = source->text.data ? place_of_file(source) : place_of_word(source, HEADER_VERSION);
    if (c->minor > c->env->spirv_minor)
        fail(c->job, place, "the module is SPIR-V 1.%u, but %s takes none after 1.%u", c->minor, c->env->name,
             c->env->spirv_minor);
    place.offset = HEADER_BOUND;
    if (c->module->bound > c->options.max_id_bound)
        fail(c->job, place, "the id bound is %u, but the limit is %u", c->module->bound, c->options.max_id_bound);
}

static void summarize_module(Checker *c)
{
    assert(c->annotations->memory_model != NO_INST); /* Stage 1 stops without one. */
    c->addressing_model = c->annotations->memory_model[MemoryModel_AddressingModel];
    c->memory_model = c->annotations->memory_model[MemoryModel_MemoryModel];
    c->functions = functions_of(c->arena, c->module);
    c->calls = call_graph_of(c->arena, &c->functions);
    find_function_models(c);
}

void check_module(Job *job, const Module *module, const WhorlValidateOptions *options)
{
    Checker checker = {.job = job, .arena = arena_new(job), .module = module, .minor = version_minor(module->version)};
    Checker *c = &checker;
    size_t earlier_errors = job->error_count;
    take_options(c, options);
    check_header(c);
    declare_capabilities(c);
    c->annotations = nameless_annotations_of(c->arena, module);
    c->core = NEW(c->arena, CoreState);
    bool is_whole = check_structure(c);
    summarize_module(c);
    check_instructions(c);
    check_limitations(c);
    if (is_whole && !has_broken_declaration(c)) {
#define INSTRUCTION_RULES(family)
#define MODULE_RULES(family) family(c);
#include "spirv/validate/families.def"
    }
    if (job->error_count > earlier_errors)
        job_stop(job);
    arena_free(c->arena);
}

WhorlStatus whorl_validate(WhorlContext *context, const WhorlModule *module, const WhorlValidateOptions *options)
{
    Job job;
    JOB_TRY(job_begin(&job, context)) {
        if (!module)
            fail_with(&job, WHORL_MISUSE, NOWHERE, "there is no module to validate");
        check_module(&job, module, options);
    }
    return job_end(&job);
}
