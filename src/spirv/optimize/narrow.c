/* Loads only the part that is used of a composite, where one extract is its only use. */
#include "spirv/optimize/memory.h"
#include "spirv/optimize/passes.h"

static bool narrow(Optimizer *o, OptNode *extract)
{
    OptNode *load = opt_operand(o, extract, CompositeExtract_Composite);
    if (load->opcode != OpLoad || load->uses != 1 || opt_size(load) > Load_MemoryAccess ||
        !opt_is_plain_access(o, load))
        return false;
    const OptNode *pointer = opt_pointer_of(o, load);
    Opcode whole = opt_type_opcode(o, load->type);
    /* A vector is as cheap to load as its component, so it is narrowed only if that saves an instruction. */
    bool saves = opt_is_chain(pointer) && pointer->uses == 1;
    if (!opt_part_count(o, load->type) || !opt_pointee(o, pointer->type) || extract->decorated_as ||
        (!saves && (o->options->for_size || (whole != OpTypeStruct && whole != OpTypeArray))))
        return false;
    opt_begin(o);
    opt_push(o, pointer->id);
    for (uint32_t index = CompositeExtract_Indexes; index < opt_size(extract); index++)
        opt_push(o, opt_index(o, extract->words[index])->id);
    Id type = opt_pointer_type(o, opt_storage_class(o, pointer->type), extract->type);
    OptNode *chain = opt_add(o, load, OpAccessChain, type, PUSHED(o));
    chain->decorations = pointer->decorations & OPT_NON_UNIFORM;
    opt_combine_chain(o, chain);
    OptNode *part = opt_add(o, load, OpLoad, extract->type, WORDS(chain->id));
    part->decorations = load->decorations;
    opt_replace(o, extract, part);
    return true;
}

bool opt_narrow_loads(Optimizer *o, OptFunction *function)
{
    bool changed = false;
    opt_analyze(o, function);
    OPT_EACH_BLOCK(block, function) {
        OPT_EACH_NODE(node, block)
            changed |= node->opcode == OpCompositeExtract && narrow(o, node);
    }
    return changed;
}
