/* Phis as block arguments. One pass indexes their values by edge, so that each branch finds those that it passes. */
#include "mlir/deserialize/function.h"

static void index_incoming(FunctionReader *r, Id label, const BlockReader *block)
{
    Deserializer *d = r->d;
    for (uint32_t i = 0; i < block->phi_count; i++) {
        Inst phi = d->inst = block->phis[i];
        if (inst_size(phi) != inst_size(block->phis[0]))
            DESERIALIZE_FAIL(d, "OpPhi: the block's phis differ in their number of predecessors");
        for (uint32_t at = inst_first_operand(phi); at + 1 < inst_size(phi); at += 2) {
            uint32_t *place = map_at(d->scratch, &r->edges, pair_key(phi[at + 1], label));
            if (!*place && i > 0)
                DESERIALIZE_FAIL(d, "OpPhi: the block's phis differ in their predecessors");
            if (!*place) {
                *place = r->incoming.count + 1;
                for (uint32_t unset = 0; unset < block->phi_count; unset++)
                    vec_push(d->scratch, &r->incoming, 0);
            }
            r->incoming.items[*place - 1 + i] = phi[at];
        }
    }
}

/* An instruction that names a block or a function, as DebugFunctionDefinition does, must stay where it is. */
static void mark_named_code(FunctionReader *r, Inst inst)
{
    EACH_ID_USE(at, r->d->module, inst) {
        Opcode named = id_opcode(r->d->module, inst[at]);
        if (named == OpLabel)
            translation_of(r->d, inst[at])->is_referenced = true;
        if (named == OpLabel || named == OpFunction)
            deserialize_forbid_inlining(r->d, r->function);
    }
}

void deserialize_scan_block(FunctionReader *r, uint32_t index)
{
    const Block *block = &r->function->blocks[index];
    VEC(Inst) phis = {0};
    EACH_BLOCK_INST(inst, block) {
        if (inst_opcode(inst) == OpPhi)
            vec_push(r->d->scratch, &phis, inst);
        else if (opcode_is_extended(inst_opcode(inst)))
            mark_named_code(r, inst);
    }
    r->blocks[index].phis = phis.items;
    r->blocks[index].phi_count = phis.count;
    index_incoming(r, block_id(block), &r->blocks[index]);
}

MlirValue **deserialize_incoming_values(FunctionReader *r, uint32_t source, uint32_t target)
{
    Deserializer *d = r->d;
    uint32_t count = r->blocks[target].phi_count;
    if (count == 0)
        return NULL;
    Id from = block_id(&r->function->blocks[source]), to = block_id(&r->function->blocks[target]);
    uint32_t place = map_get(&r->edges, pair_key(from, to));
    if (!place)
        DESERIALIZE_FAIL(d, "%s: the phis of %%%u have no value for this branch", inst_name(d->inst), to);
    MlirValue **values = NEW_UNSET(d->tree->op_arena, MlirValue *, count);
    for (uint32_t i = 0; i < count; i++)
        values[i] = deserialize_value(d, r->incoming.items[place - 1 + i]);
    return values;
}

MlirBlock *deserialize_block_with_phis(FunctionReader *r, uint32_t index, bool passes_on)
{
    Deserializer *d = r->d;
    MlirBlock *block = mlir_block_new(d->tree, NULL);
    deserialize_forget_line(d);
    for (uint32_t i = 0; i < r->blocks[index].phi_count; i++) {
        Inst phi = d->inst = r->blocks[index].phis[i];
        mlir_block_add_argument(d->tree, block, deserialize_type(d, inst_type(phi)),
                                passes_on ? NULL : deserialize_location(d, inst_result(phi)));
    }
    return block;
}

void deserialize_bind_phis(FunctionReader *r, uint32_t index, MlirValue *const *values)
{
    for (uint32_t i = 0; i < r->blocks[index].phi_count; i++)
        deserialize_bind(r->d, inst_result(r->blocks[index].phis[i]), values[i]);
}
