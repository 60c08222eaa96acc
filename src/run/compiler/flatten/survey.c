/* What must be known of the whole kernel before any of it is flattened.
 *
 * GLSL indexes a constant array by copying it to a variable, which would cost each invocation a copy of the table. So
 * this also finds the variables that only ever hold one constant and are indexed by a value, and those that are
 * assigned just once. */
#include "run/compiler/flatten/flatten.h"

#include "spirv/analysis/types.h"
#include "llvm/lir/spir.h"

/* A variable's cell in `tables` holds these, and above them one more than its constant's index. */
enum { INDEXED = 1, CHANGES = 2, TAKES_VALUE = 4, FLAG_BITS = 3 };

static void record_variable_use(Flattener *f, const LirValue *inst, uint32_t operand)
{
    LirValue *pointer = lir_operand(inst, operand),
             *variable = pointer->op == LIR_GEP ? lir_operand(pointer, 0) : pointer;
    if (variable->op != LIR_ALLOCA &&
        (variable->op != LIR_GLOBAL || variable->type->space != spir_space_of(StorageClassPrivate)))
        return;
    uint32_t *cell = map_at(f->k->scratch, &f->tables, variable->id);
    LirValue *stored = inst->op == LIR_STORE && operand == 0 ? lir_operand(inst, 1) : NULL;
    if (stored && pointer == variable && lir_is_constant(stored) && stored->type == variable->pointee &&
        !(*cell >> FLAG_BITS)) {
        vec_push(f->k->scratch, &f->table_values, stored);
        *cell |= f->table_values.count << FLAG_BITS;
    } else if (stored && pointer == variable && !*cell) {
        *cell = TAKES_VALUE;
    } else if (inst->op == LIR_GEP && pointer == variable) {
        for (uint32_t i = 1; i < inst->count; i++)
            *cell |= lir_is_constant(lir_operand(inst, i)) ? 0 : INDEXED;
    } else if (inst->op != LIR_LOAD) {
        *cell |= CHANGES;
    }
}

LirValue *flat_table_of(const Flattener *f, const LirValue *variable)
{
    uint32_t cell = map_get(&f->tables, variable->id);
    LirValue *first = variable->op == LIR_GLOBAL ? ((const LirGlobal *)variable)->initializer : NULL;
    if ((cell & (INDEXED | CHANGES | TAKES_VALUE)) != INDEXED)
        return NULL;
    uint32_t stored = cell >> FLAG_BITS;
    if (!stored)
        return first;
    return first ? NULL : f->table_values.items[stored - 1];
}

bool flat_is_assigned_once(const Flattener *f, const LirValue *variable)
{
    return variable->op == LIR_ALLOCA && map_get(&f->tables, variable->id) == TAKES_VALUE;
}

static bool is_of_subgroups(uint32_t built_in)
{
    return (built_in >= BuiltInSubgroupSize && built_in <= BuiltInSubgroupLocalInvocationId) ||
           (built_in >= BuiltInSubgroupEqMask && built_in <= BuiltInSubgroupLtMask);
}

static void record_global(Flattener *f, const LirValue *global)
{
    const CpuSource *source = f->k->source;
    Inst variable = source->module->words + global->word;
    if (!global->word || !inst_is_variable(variable))
        return;
    f->shares_memory |= variable[Variable_StorageClass] == StorageClassWorkgroup;
    f->uses_subgroups |=
        is_of_subgroups(decoration_value(source->annotations, inst_result(variable), DecorationBuiltIn, 0));
}

/* Through a constant expression, anything may be done to a global. */
static void record_constant(Flattener *f, LirValue *value)
{
    while (!value->block && value->count && !lir_is_constant(value))
        value = lir_operand(value, 0);
    if (value->op == LIR_GLOBAL) {
        record_global(f, value);
        *map_at(f->k->scratch, &f->tables, value->id) |= CHANGES;
    }
}

bool flat_is_group_operation(const LirValue *inst)
{
    if (inst->op != LIR_SPIRV || inst->spirv.set != KindOp)
        return false;
    uint32_t inst_class = opcode_entry(inst->spirv.opcode)->inst_class;
    return inst_class == ClassGroup || inst_class == ClassNonUniform || inst->spirv.opcode == OpControlBarrier;
}

static void record_group_operation(Flattener *f, const LirValue *inst)
{
    uint64_t scope = 0;
    bool of_workgroup = inst->count && lir_operand(inst, 0)->type == f->module->i32 &&
                        lir_int_value(lir_operand(inst, 0), &scope) && scope == ScopeWorkgroup;
    f->shares_memory |= of_workgroup;
    f->uses_subgroups |= !of_workgroup;
}

/* --check can judge such an instruction only if a vector is a subgroup. */
static bool has_subgroup_scope(const LirValue *inst)
{
    if (inst->op != LIR_SPIRV || inst->spirv.set != KindOp)
        return false;
    bool is_atomic = opcode_entry(inst->spirv.opcode)->inst_class == ClassAtomic;
    uint64_t scope;
    return (is_atomic || inst->spirv.opcode == OpMemoryBarrier) &&
           lir_int_value(lir_operand(inst, is_atomic), &scope) && scope == ScopeSubgroup;
}

static void record_inst(Flattener *f, const LirValue *inst)
{
    if (flat_is_group_operation(inst))
        record_group_operation(f, inst);
    f->uses_subgroups |= flat_is_matrix_operation(inst) || (f->k->options.check && has_subgroup_scope(inst));
    for (uint32_t i = 0; i < inst->count; i++) {
        LirValue *operand = lir_operand(inst, i);
        if (operand->block)
            (*map_at(f->k->scratch, &f->uses, operand->id))++;
        else if (operand->op == LIR_GLOBAL)
            record_global(f, operand);
        else
            record_constant(f, operand);
        if (operand->type->kind == LIR_TYPE_POINTER)
            record_variable_use(f, inst, i);
    }
}

void flat_survey(Flattener *f)
{
    VEC_EACH(LirFunction *, function, &f->module->functions)
        CPU_EACH_INST(inst, *function)
            record_inst(f, inst);
    LirFunction *entry = f->k->source->function;
    for (uint32_t i = 0; i < entry->signature->count; i++) {
        Id type = inst_type(f->k->source->module->words + entry->parameters[i]->word);
        f->shares_memory |= type_storage_class(f->k->source->module, type) == StorageClassWorkgroup;
    }
}
