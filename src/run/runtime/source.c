/* Chooses a kernel's entry point and sizes, and lowers it. */
#include "run/runtime/source.h"

#include "run/runtime/runtime.h"
#include "spirv/analysis/initializers.h"
#include "llvm/lir/check.h"
#include "llvm/lower/lower.h"

#include <whorl/limits.h>

WhorlStatus validate_for_cpu(WhorlContext *context, const Module *module, const WhorlCompileOptions *options)
{
    bool has_field = options && options->size > offsetof(WhorlCompileOptions, validation);
    return whorl_validate(context, module, has_field ? options->validation : NULL);
}

static bool computes(const EntryPoint *entry)
{
    return entry->model == ExecutionModelGLCompute || entry->model == ExecutionModelKernel;
}

static const EntryPoint *choose_entry(Job *job, const Annotations *annotations, const char *name)
{
    Place place = place_of_file(&annotations->module->map.source);
    const EntryPoint *chosen = NULL;
    uint32_t count = 0;
    Text names = text_in(job->arena);
    VEC_EACH(const EntryPoint, entry, &annotations->entry_points) {
        bool is_named = name && str_is(entry->name, name);
        if (!computes(entry) || (!is_named && runs_by_itself(annotations, entry->function)))
            continue;
        put_format(&names, "%s%.*s", count++ ? ", " : "", STR_ARG(entry->name));
        chosen = !name || is_named ? entry : chosen;
    }
    if (!count)
        fail_unsupported(job, place, "the module has no compute shader or kernel to run");
    if (!chosen)
        fail_with(job, WHORL_MISUSE, place, "there is no entry point '%s' to run; the module has %s", name,
                  text_str(&names).data);
    if (!name && count > 1)
        fail_with(job, WHORL_MISUSE, place, "name one of the module's entry points: %s", text_str(&names).data);
    return chosen;
}

CpuSource kernel_source(Job *job, const Module *module, const WhorlCompileOptions *options)
{
    CpuSource source = {module, annotations_of(job->arena, module)};
    source.entry = choose_entry(job, source.annotations, options->entry);
    source.constants = constants_evaluate(job->arena, source.annotations, options->specs, options->spec_count);
    return source;
}

void kernel_local_size(Job *job, const CpuSource *source, const WhorlCompileOptions *options, uint32_t size[3])
{
    Place place = place_of_file(&source->module->map.source);
    uint32_t given[] = {options->local_size[0], MAX(options->local_size[1], 1), MAX(options->local_size[2], 1)};
    if (!constants_workgroup_size(source->constants, source->annotations, source->entry->function, size)) {
        if (!given[0])
            fail_with(job, WHORL_MISUSE, place, "%.*s states no workgroup size, so a local size must be given",
                      STR_ARG(source->entry->name));
        memcpy(size, given, sizeof given);
    }
    if (given[0] && memcmp(size, given, sizeof given) != 0)
        fail_with(job, WHORL_MISUSE, place, "%.*s needs a local size of %u,%u,%u", STR_ARG(source->entry->name),
                  size[0], size[1], size[2]);
    uint64_t count = layout_times((uint64_t)size[0] * size[1], size[2]);
    if (count == 0 || count > WHORL_MAX_WORKGROUP_SIZE)
        fail_with(job, count ? WHORL_TOO_LARGE : WHORL_INVALID, place,
                  "a workgroup has from 1 to %u invocations, not %u,%u,%u", WHORL_MAX_WORKGROUP_SIZE, size[0], size[1],
                  size[2]);
}

uint32_t kernel_subgroup_size(Job *job, const CpuSource *source, uint32_t given)
{
    Place place = place_of_file(&source->module->map.source);
    uint32_t size =
        annotation_value(find_mode(source->annotations, source->entry->function, ExecutionModeSubgroupSize), given);
    if (given && size != given)
        fail_with(job, WHORL_MISUSE, place, "%.*s needs a subgroup size of %u", STR_ARG(source->entry->name), size);
    if (size > CPU_MAX_LANES || has_several_bits(size))
        fail_unsupported(job, place, "a subgroup's size must be a power of two up to %d, not %u", CPU_MAX_LANES, size);
    return size;
}

/* The floats that a register holds, or fewer if the workgroup or a matrix would not fill its subgroups. It is 0 for a
 * module with no cooperative matrices, whose subgroups the compiler may choose. */
static uint32_t subgroup_size_for_matrices(const CpuSource *source, const CpuOptions *target)
{
    uint64_t counts = 0;
    EACH_GLOBAL(inst, source->module) {
        if (inst_opcode(inst) != OpTypeCooperativeMatrixKHR)
            continue;
        const Constant *rows = constant_of(source->constants, inst[TypeCooperativeMatrixKHR_Rows]);
        const Constant *columns = constant_of(source->constants, inst[TypeCooperativeMatrixKHR_Columns]);
        counts |= (rows && columns ? rows->bits * columns->bits : 0) | target->vector_bits / 32 |
                  target->local_size[0] * target->local_size[1] * target->local_size[2];
    }
    return (uint32_t)(counts & (0 - counts));
}

CpuKernel kernel_of_module(Job *job, const Module *module, const WhorlCompileOptions *options, CpuOptions target)
{
    CpuSource source = kernel_source(job, module, options);
    kernel_local_size(job, &source, options, target.local_size);
    target.subgroup_size = kernel_subgroup_size(job, &source, options->subgroup_size);
    if (!target.subgroup_size)
        target.subgroup_size = subgroup_size_for_matrices(&source, &target);
    target.check = options->check;
    target.images = options->images;
    target.image_count = options->image_count;
    target.samplers = options->samplers;
    target.sampler_count = options->sampler_count;
    target.wide_offsets = options->large_buffers;
    LirModule *lir = lower_module(job->arena, module,
                                  (LowerOptions){LOWER_CPU, source.entry->function, source.annotations,
                                                 source.constants, .subgroup_size = target.subgroup_size});
    LirFault fault = lir_check(job->arena, lir);
    if (fault.message)
        fail(job, module_place(module, fault.word ? module->words + fault.word : source.entry->inst),
             "the kernel cannot run: %s", fault.message);
    lir->trace = options->dump;
    source.function = lir->functions.items[0];
    return cpu_compile(job, &source, target);
}
