/* Marks the arrays of descriptors that a shader only ever indexes uniformly.
 *
 * NonUniform cannot stay on instructions, which LLVM merges and moves. So the way back puts it on every use of an array
 * that has no such mark, and a lost mark costs only speed. This follows each decorated pointer, handle and index back
 * to its array; if one leads to a parameter or to memory, no array is marked. */
#include "base/bits.h"
#include "llvm/lower/lowering.h"

typedef struct Tracer {
    Lowering *l;
    uint64_t *varying; /* By slot. */
    Words pending;
} Tracer;

static void add_varying(Tracer *t, Id id)
{
    if (bits_add(t->varying, id_slot(t->l->module, id)))
        vec_push(t->l->scratch, &t->pending, id);
}

static bool is_resource(const Lowering *l, Id value)
{
    const Lowered *type = lowered(l, id_type(l->module, value));
    return type->has_pointer || type->has_handle;
}

static void find_decorated(Tracer *t)
{
    const Lowering *l = t->l;
    EACH_INST(inst, l->module) {
        bool varies = has_decoration(l->annotations, inst_result(inst), DecorationNonUniform);
        if (inst_opcode(inst) == OpAccessChain || inst_opcode(inst) == OpInBoundsAccessChain)
            varies |= has_decoration(l->annotations, inst_at(inst, AccessChain_Indexes), DecorationNonUniform);
        if (varies && is_resource(l, inst_result(inst)))
            add_varying(t, inst_result(inst));
    }
}

/* False if the value may come from any array. */
static bool trace_back(Tracer *t, Inst inst)
{
    const Lowering *l = t->l;
    if (inst_is_variable(inst))
        return inst[Variable_StorageClass] != StorageClassFunction ||
               !lowered(l, variable_data_type(l->module, inst))->has_handle;
    bool has_source = false;
    EACH_ID_USE(at, l->module, inst) {
        if (is_resource(l, inst[at]))
            add_varying(t, inst[at]);
        has_source |= is_resource(l, inst[at]);
    }
    bool loads_pointer = inst_opcode(inst) == OpLoad && lowered(l, inst_type(inst))->has_pointer;
    return has_source && !loads_pointer && inst_opcode(inst) != OpFunctionCall;
}

void lower_mark_uniform_arrays(Lowering *l)
{
    if (!l->is_shader || !lower_declares(l, CapabilityShaderNonUniform))
        return;
    Tracer t = {l, bits_new(l->scratch, l->module->slot_count)};
    find_decorated(&t);
    while (t.pending.count)
        if (!trace_back(&t, id_def(l->module, vec_pop(&t.pending))))
            return;
    EACH_DECLARATION(inst, l->module) {
        if (!inst_is_variable(inst) || bits_has(t.varying, id_slot(l->module, inst_result(inst))))
            continue;
        if (type_is_array(l->module, variable_data_type(l->module, inst)) &&
            has_decoration(l->annotations, inst_result(inst), DecorationBinding))
            lir_attach(l->lir, lowered(l, inst_result(inst))->value, STR(SPIR_UNIFORM),
                       lir_meta_tuple(l->lir, NULL, 0));
    }
}
