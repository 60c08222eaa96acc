/* Inline assembly, which SPV_INTEL_inline_assembly passes on to the driver. */
#include "llvm/lift/lifter.h"

static Id lift_target(Lifter *f)
{
    if (!f->assembly_target) {
        Words triple = {0};
        words_push_string(f->arena, &triple, f->lir->triple);
        f->assembly_target = build_op(f->b, OpAsmTargetINTEL, 0, triple.items, triple.count);
    }
    return f->assembly_target;
}

Id lift_assembly(Lifter *f, const LirFunction *function)
{
    const LirMeta *assembly = lir_attachment(&function->value, LIFT_ASSEMBLY);
    Id id = *lift_cell(f, &f->ids, function->value.id);
    if (id)
        return id;
    Words operands = {0};
    Id types[] = {lift_type(f, function->signature), lift_target(f)};
    vec_append(f->arena, &operands, types, COUNT_OF(types));
    words_push_string(f->arena, &operands, str_of(lir_meta_string_at(assembly, LIFT_ASSEMBLY_TEXT).data));
    words_push_string(f->arena, &operands, str_of(lir_meta_string_at(assembly, LIFT_ASSEMBLY_CONSTRAINTS).data));
    Id result = lift_type(f, function->signature->element);
    id = inst_result(build_inst(f->b, OpAsmINTEL, result, 0, operands.items, operands.count)->words);
    if (lir_meta_int_at(assembly, LIFT_ASSEMBLY_HAS_EFFECTS))
        lift_decorate(f, id, DecorationSideEffectsINTEL, NULL, 0);
    return f->ids.items[function->value.id] = id;
}
