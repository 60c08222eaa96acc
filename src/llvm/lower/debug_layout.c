/* glslang and others give a struct no size, and all its members the offset 0. A debugger needs the true ones, which
 * are those of the first variable of that type. */
#include "llvm/lower/debug.h"

#include <whorl/limits.h>

enum { BITS_IN_BYTE = 8 };

typedef struct DebugLayoutWalk {
    Lowering *l;
    bool is_explicit;
} DebugLayoutWalk;

static uint64_t size_in_bits(DebugLayoutWalk f, Id type)
{
    uint64_t bytes = f.is_explicit ? layout_of_type(f.l->layouts, type).size : lower_stored_type(f.l, type)->size;
    return layout_times(bytes, BITS_IN_BYTE);
}

static void fit(DebugLayoutWalk f, LirDebug *described, Id type, uint32_t depth)
{
    described = lir_plain_debug_type(described);
    Inst inst = id_def(f.l->module, type);
    if (!described || described->kind != LIR_DI_COMPOSITE || described->size || depth > WHORL_MAX_TYPE_DEPTH ||
        !details_of(f.l, lowered(f.l, type))->stored || lir_get(&f.l->debug->facts, described).is_fitted)
        return;
    lir_at(&f.l->debug->facts, described)->is_fitted = true;
    LirDebugList parts = lir_debug_items(described);
    LirType stored = lower_stored_type(f.l, type);
    if (described->tag == DW_TAG_array_type) {
        Id element = type;
        for (uint32_t i = 0; i < parts.count && element; i++)
            element = type_element(f.l->module, element);
        described->size = size_in_bits(f, type);
        fit(f, described->type, element, depth + 1);
    } else if (inst_opcode(inst) == OpTypeStruct && stored->kind == LIR_TYPE_STRUCT && parts.count == stored->count &&
               parts.count == inst_size(inst) - TypeStruct_Members) {
        described->size = size_in_bits(f, type);
        for (uint32_t i = 0; i < parts.count; i++) {
            uint64_t offset = f.is_explicit ? layout_of_member(f.l->layouts, type, i).offset : stored->offsets[i];
            parts.items[i]->offset = layout_times(offset, BITS_IN_BYTE);
            parts.items[i]->size = size_in_bits(f, inst[TypeStruct_Members + i]);
            fit(f, parts.items[i]->type, inst[TypeStruct_Members + i], depth + 1);
        }
    }
}

void lower_debug_layout(Lowering *l, LirDebug *described, Id variable)
{
    Inst inst = id_def(l->module, variable);
    if (inst_is_variable(inst) && variable_data_type(l->module, inst))
        fit((DebugLayoutWalk){l, lower_is_explicit(l, inst[Variable_StorageClass])}, described,
            variable_data_type(l->module, inst), 0);
}
