/* The passes that make a kernel for the CPU, in order, and the description that they fill. */
#include "run/compiler/vectorize/plan.h"

#include "llvm/lir/trace.h"

/* Each run of these passes may free variables whose addresses the last one had in a variable, or a loop's counter. */
enum { MOST_PROMOTIONS = 8, MOST_UNROLLINGS = 3 };

uint32_t cpu_string(Kernel *k, Str text)
{
    uint32_t *cell = text.size ? str_map_intern(k->arena, &k->strings, &text) : NULL;
    if (cell && !*cell) {
        *cell = (uint32_t)text_size(&k->bytes);
        put_str(&k->bytes, text);
        put_char(&k->bytes, '\0');
    }
    return cell ? *cell : 0;
}

uint32_t cpu_add_region(Kernel *k, CpuRegion region)
{
    vec_push(k->arena, &k->regions, region);
    return k->regions.count - 1;
}

uint32_t cpu_add_site(Kernel *k, const LirBuilder *b, CpuSite site)
{
    site.file = b->line.line ? cpu_string(k, k->module->files.items[b->line.file]) : 0;
    site.line = b->line.line;
    site.column = b->line.column;
    site.word = b->word;
    vec_push(k->arena, &k->sites, site);
    return k->sites.count - 1;
}

Place cpu_place(Kernel *k, uint32_t word)
{
    const Module *module = k->source->module;
    return module_place(module, word ? module->words + word : k->source->entry->inst);
}

uint64_t cpu_reserve(Kernel *k, uint64_t size)
{
    uint64_t place = k->description.memory_size;
    if (size > WHORL_MAX_WORKGROUP_MEMORY - place)
        fail_with(k->job, WHORL_TOO_LARGE, cpu_place(k, 0), "a workgroup needs more than %u bytes of memory",
                  WHORL_MAX_WORKGROUP_MEMORY);
    k->description.memory_size = align_up(place + size, CPU_MEMORY_ALIGNMENT);
    return place;
}

/* Any pass may multiply the instructions, so the limit is kept where they are made. */
static void limit_size(Kernel *k)
{
    const char *refusal =
        arena_format(k->arena, "with its calls inlined and its lanes written out, the kernel passes %u instructions",
                     WHORL_MAX_KERNEL_SIZE);
    k->module->limit = (LirLimit){refusal, cpu_place(k, 0), k->module->value_count + WHORL_MAX_KERNEL_SIZE};
}

#define RUN(k, pass) (cpu_##pass(k), lir_trace((k)->module, (k)->function, #pass))

/* For a pass that returns whether it has changed anything. */
static bool traced(const Kernel *k, const char *pass, bool changed)
{
    if (changed)
        lir_trace(k->module, k->function, pass);
    return changed;
}

static void make_values(Kernel *k)
{
    for (int i = 0; i < MOST_PROMOTIONS && traced(k, "promote", cpu_promote(k)); i++)
        RUN(k, simplify);
}

static void shape_invocation(Kernel *k)
{
    if (k->options.check)
        RUN(k, keep_faults);
    RUN(k, normalize_loops);
    RUN(k, simplify);
    make_values(k);
    for (int i = 0; i < MOST_UNROLLINGS && !k->options.check && traced(k, "unroll", cpu_unroll(k)); i++)
        make_values(k);
    RUN(k, split_pointers);
    RUN(k, guard_divisions);
    RUN(k, simplify);
    if (k->options.check) {
        RUN(k, add_checks);
        RUN(k, simplify);
    }
    RUN(k, make_selects);
    RUN(k, place_memory);
    RUN(k, simplify);
    RUN(k, hoist);
    RUN(k, prove_bounds);
    RUN(k, simplify);
}

static void shape_workgroup(VectorPlan plan)
{
    Kernel *k = plan.k;
    if (traced(k, "split_tails", cpu_split_tails(&plan))) {
        make_values(k);
        plan = cpu_plan(k);
    }
    cpu_split_chains(&plan);
    traced(k, "split_chains", k->is_split);
    cpu_vectorize(plan);
    lir_trace(k->module, k->function, "vectorize");
    RUN(k, promote);
    RUN(k, simplify);
    RUN(k, schedule);
    RUN(k, promote);
    RUN(k, simplify);
    RUN(k, finish);
    RUN(k, widen_masks);
    RUN(k, bound_effort);
}

static Str describe(Kernel *k)
{
    k->description.region_count = k->regions.count;
    k->description.site_count = k->sites.count;
    k->description.byte_count = text_size(&k->bytes);
    Text text = text_in(k->arena);
    put_str(&text, (Str){(const char *)&k->description, sizeof k->description});
    put_str(&text, (Str){(const char *)k->regions.items, k->regions.count * sizeof(CpuRegion)});
    put_str(&text, (Str){(const char *)k->sites.items, k->sites.count * sizeof(CpuSite)});
    put_str(&text, text_str(&k->bytes));
    return text_str(&text);
}

static VectorPlan plan_kernel(Job *job, const CpuSource *source, CpuOptions options, uint32_t registers)
{
    LirModule *module = source->function->module;
    Kernel *k = NEW(module->arena, Kernel);
    *k = (Kernel){.job = job,
                  .arena = module->arena,
                  .scratch = arena_new(job),
                  .source = source,
                  .options = options,
                  .registers = registers,
                  .module = module};
    module->put_own_op = cpu_put_op;
    k->pointer_type = lir_pointer_type(module, 0);
    k->offset_type = options.wide_offsets || options.check ? module->i64 : module->i32;
    k->bytes = text_in(k->arena);
    put_char(&k->bytes, '\0');
    cpu_add_region(k, (CpuRegion){.kind = CPU_NOTHING});
    k->description = (CpuDescription){.version = CPU_ABI_VERSION,
                                      .name = cpu_string(k, source->entry->name),
                                      .module_name = cpu_string(k, str_of(source->module->map.source.name)),
                                      .checked = options.check,
                                      .wide_offsets = k->offset_type == module->i64,
                                      .is_opencl = source->entry->model == ExecutionModelKernel};
    memcpy(k->description.local_size, options.local_size, sizeof options.local_size);
    limit_size(k);
    RUN(k, flatten);
    if (k->inline_functions > CPU_MOST_INLINE_FUNCTIONS) {
        options.calls_library = true;
        return plan_kernel(job, source, options, registers);
    }
    shape_invocation(k);
    return cpu_plan(k);
}

/* The width is needed from the start, but only a plan can tell the best. So a small kernel is planned again. */
static VectorPlan best_plan(Job *job, const CpuSource *source, CpuOptions options)
{
    VectorPlan narrow = plan_kernel(job, source, options, 1);
    CpuProfile profile = cpu_profile(&narrow);
    if (profile.registers == 0)
        return plan_kernel(job, source, narrow.k->options, 0);
    for (uint32_t registers = MIN(profile.registers, narrow.k->most_registers); registers > 1; registers /= 2) {
        VectorPlan wide = plan_kernel(job, source, narrow.k->options, registers);
        if (cpu_profile(&wide).scattered_accesses <= profile.scattered_accesses)
            return wide;
    }
    return narrow;
}

CpuKernel cpu_compile(Job *job, const CpuSource *source, CpuOptions options)
{
    VectorPlan plan = best_plan(job, source, options);
    shape_workgroup(plan);
    plan.k->module->limit = (LirLimit){0};
    return (CpuKernel){plan.k->function, describe(plan.k), plan.k->deserves_effort};
}
