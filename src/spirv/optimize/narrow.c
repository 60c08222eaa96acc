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
    if (!opt_part_count(o, load->type) || !opt_pointee(o, pointer->type) || opt_is_decorated(extract) ||
        (!saves && (o->options->for_size || (whole != OpTypeStruct && whole != OpTypeArray))))
        return false;
    const OptNode *chain = opt_add_part_pointer(o, load, pointer, extract);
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
