/* Execution modes that LLVM IR states in other ways than SPIR_EXECUTION_MODE, which is all that the lifter reads:
 * Intel's attributes of kernels, and the caller's ban on contraction. */
#include "llvm/lift/legalize/passes.h"
#include "llvm/lir/spir.h"

#include <stdlib.h>

void legalize_record_modes(LirLegalizer *l)
{
    LirNamedMeta modes = lir_named_meta(l->module, SPIR_EXECUTION_MODE);
    VEC_EACH(const LirMeta *, tuple, &modes.tuples) {
        const LirValue *function = lir_meta_value_at(*tuple, SPIR_MODE_FUNCTION);
        uint32_t mode = (uint32_t)lir_meta_int_at(*tuple, SPIR_MODE_MODE);
        if (function)
            *map_at(l->arena, &l->modes, pair_key(function->id, mode)) = true;
    }
}

bool legalize_has_mode(const LirLegalizer *l, const LirFunction *function, uint32_t mode)
{
    return map_get(&l->modes, pair_key(function->value.id, mode));
}

void legalize_add_mode(LirLegalizer *l, LirFunction *function, uint32_t mode, const uint32_t *operands, uint32_t count)
{
    if (legalize_has_mode(l, function, mode))
        return;
    *map_at(l->arena, &l->modes, pair_key(function->value.id, mode)) = true;
    const LirMeta **items = NEW_UNSET(l->arena, const LirMeta *, SPIR_MODE_OPERANDS + count);
    items[SPIR_MODE_FUNCTION] = lir_meta_value(l->module, &function->value);
    items[SPIR_MODE_MODE] = lir_meta_i32(l->module, mode);
    for (uint32_t i = 0; i < count; i++)
        items[SPIR_MODE_OPERANDS + i] = lir_meta_i32(l->module, operands[i]);
    lir_add_named_meta(l->module, STR(SPIR_EXECUTION_MODE),
                       lir_meta_tuple(l->module, items, SPIR_MODE_OPERANDS + count));
}

static void add_intel_modes(LirLegalizer *l, LirFunction *kernel)
{
    static const struct {
        char kind[28];
        uint16_t mode;
    } ATTRIBUTES[] = {
        {"max_work_group_size", ExecutionModeMaxWorkgroupSizeINTEL},
        {"max_global_work_dim", ExecutionModeMaxWorkDimINTEL},
        {"no_global_work_offset", ExecutionModeNoGlobalOffsetINTEL},
        {"num_simd_work_items", ExecutionModeNumSIMDWorkitemsINTEL},
        {"scheduler_target_fmax_mhz", ExecutionModeSchedulerTargetFmaxMhzINTEL},
    };
    for (size_t i = 0; i < COUNT_OF(ATTRIBUTES); i++) {
        const LirMeta *tuple = lir_attachment(&kernel->value, ATTRIBUTES[i].kind);
        if (!tuple)
            continue;
        uint32_t operands[3], count = entry_by_value(KindExecutionMode, ATTRIBUTES[i].mode)->operands.count;
        for (uint32_t at = 0; at < count; at++)
            operands[at] = at < lir_meta_count(tuple) ? (uint32_t)lir_meta_int_at(tuple, at) : 1;
        if (legalize_allows(l, SPV_INTEL_kernel_attributes))
            legalize_add_mode(l, kernel, ATTRIBUTES[i].mode, operands, count);
        else
            legalize_warn(l, &kernel->value, "!%s is left out; keep it with --spirv-ext=+SPV_INTEL_kernel_attributes",
                          ATTRIBUTES[i].kind);
    }
}

/* Intel's vector compute has a function's rounding and its alternative mode in these bits. */
static void check_float_control(const LirLegalizer *l, const LirFunction *function)
{
    enum { ALTERNATIVE_MODE = 0x1, ROUNDING = 0x30 };
    const LirAttribute *control = lir_attribute(function->value.attributes, "VCFloatControl");
    if (control && control->text.size && strtoul(control->text.data, NULL, 0) & (ALTERNATIVE_MODE | ROUNDING))
        legalize_refuse(l, &function->value, "whorl cannot keep the mode of floats that \"VCFloatControl\" asks for");
}

void legalize_kernel_modes(LirLegalizer *l)
{
    VEC_EACH(LirFunction *, function, &l->module->functions) {
        check_float_control(l, *function);
        if (lir_attribute((*function)->value.attributes, "VCFunction"))
            legalize_warn(l, &(*function)->value,
                          "the attributes of Intel's vector compute (\"VCFunction\") are left out");
        if ((*function)->convention != LIR_SPIR_KERNEL)
            continue;
        add_intel_modes(l, *function);
        if (l->options->read.contraction == WHORL_LLVM_CONTRACT_NEVER)
            legalize_add_mode(l, *function, ExecutionModeContractionOff, NULL, 0);
    }
}
