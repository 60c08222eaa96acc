/* The rules on scopes and semantics that spirv-val does not apply, for WHORL_PEDANTIC: what enables a scope, and which
 * ones OpenCL has for each kind of instruction. The grammar tells which operands are scopes. */
#include "spirv/validate/memory/state.h"

/* OpenCL 1.2 has one kind of barrier and one kind of atomic. */
typedef struct OldOpenCL {
    uint32_t scope, order;
    char what[12];
} OldOpenCL;

static const OldOpenCL OLD_BARRIER = {ScopeWorkgroup, MemorySemanticsSequentiallyConsistent, "a barrier"};
static const OldOpenCL OLD_ATOMIC = {ScopeDevice, MemorySemanticsRelaxed, "an atomic"};

/* NULL if the instruction is not limited so. */
static const OldOpenCL *old_opencl_limits(const Checker *c, Inst inst)
{
    if (!c->opencl || c->env->client_version != 12)
        return NULL;
    if (inst_entry(inst)->inst_class == ClassAtomic)
        return &OLD_ATOMIC;
    return inst_opcode(inst) == OpControlBarrier || inst_opcode(inst) == OpMemoryBarrier ? &OLD_BARRIER : NULL;
}

static void check_opencl_memory_scope(Checker *c, Inst inst, uint32_t operand, uint32_t scope)
{
    const OldOpenCL *old = old_opencl_limits(c, inst);
    if (old && scope != old->scope)
        reject(c, inst, operand, "the scope %s is %s, but in OpenCL 1.2 that of %s must be %s",
               id_name(c, inst[operand]), value_name(KindScope, scope), old->what, value_name(KindScope, old->scope));
    else if (scope == ScopeInvocation && inst_entry(inst)->inst_class == ClassAtomic)
        reject(c, inst, operand, "OpenCL has no atomics of the Invocation scope");
}

static void check_any_execution_scope(Checker *c, Inst inst, uint32_t operand, uint32_t scope)
{
    bool copies = inst_opcode(inst) == OpGroupAsyncCopy || inst_opcode(inst) == OpGroupWaitEvents;
    if (c->opencl && copies && scope != ScopeWorkgroup)
        reject(c, inst, operand, "the scope %s is %s, but in OpenCL a whole Workgroup copies",
               id_name(c, inst[operand]), value_name(KindScope, scope));
    check_execution_scope(c, inst, operand);
}

static void check_any_scope(Checker *c, Inst inst, uint32_t operand)
{
    uint32_t scope;
    if (!check_scope(c, inst, operand, &scope))
        return;
    const Entry *entry = entry_by_value(KindScope, scope);
    if (entry->capabilities.count)
        expect_capability(c, inst, operand, entry_list(entry->capabilities)[0], entry_name(entry));
    const char *role = operand_role(c, inst, operand);
    if (strcmp(role, "Execution") == 0)
        check_any_execution_scope(c, inst, operand, scope);
    else if (strcmp(role, "Memory") == 0 && c->opencl)
        check_opencl_memory_scope(c, inst, operand, scope);
}

static void check_old_order(Checker *c, Inst inst, uint32_t operand)
{
    const OldOpenCL *old = old_opencl_limits(c, inst);
    uint64_t semantics;
    if (old && known_integer(c, inst[operand], &semantics) && (semantics & MEMORY_ORDERS) != old->order)
        reject(c, inst, operand, "in OpenCL 1.2 the order of %s must be %s, which that of %s is not", old->what,
               value_name(KindMemorySemantics, old->order), id_name(c, inst[operand]));
}

static void check_scopes(Checker *c, Inst inst)
{
    EACH_ID_USE(operand, c->module, inst) {
        if (inst_kinds(c->module, inst)[operand] == KindIdScope)
            check_any_scope(c, inst, operand);
        else if (inst_kinds(c->module, inst)[operand] == KindIdMemorySemantics)
            check_old_order(c, inst, operand);
    }
}

Rule *pedantic_scope_rule(const Checker *c, Opcode opcode)
{
    /* The scope of a cooperative matrix's type may be specialized, and has its own rule. */
    if (!is_pedantic(c) || opcode_is_type(opcode))
        return NULL;
    const Entry *entry = opcode_entry(opcode);
    for (uint32_t index = 0; index < entry->operands.count; index++) {
        if (entry_operands(entry)[index].kind == KindIdScope)
            return check_scopes;
    }
    return NULL;
}
