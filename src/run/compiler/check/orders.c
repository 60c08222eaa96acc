/* Splits a scope and memory semantics that a kernel computes into the cases that the memory model tells apart.
 *
 * A site has one meaning, so each case gets a site of its own, which is called under the case's condition. Code that
 * was merely not optimized has constants here in the end, and all cases but one then fold away. */
#include "run/compiler/check/check.h"

static const uint32_t narrow_scopes[] = {ScopeWorkgroup, ScopeSubgroup, ScopeInvocation};

/* Any of the bits means the same as the one that represents them. */
static const struct Aspect {
    uint32_t bits, representative;
} aspects[] = {
    {CPU_BOTH_WAYS | MemorySemanticsAcquire, MemorySemanticsAcquire},
    {CPU_BOTH_WAYS | MemorySemanticsRelease, MemorySemanticsRelease},
    {CPU_GLOBAL_BITS, MemorySemanticsCrossWorkgroupMemory},
    {MemorySemanticsWorkgroupMemory, MemorySemanticsWorkgroupMemory},
    {MemorySemanticsImageMemory, MemorySemanticsImageMemory},
};

static CpuOrderCases scope_cases(Kernel *k, LirBuilder *b, LirValue *scope)
{
    CpuOrderCases cases = {0};
    CpuOrderCase rest = {{scope->op == LIR_INT ? (uint32_t)scope->bits : ScopeDevice}, cpu_true(k->module)};
    for (size_t i = 0; scope->op != LIR_INT && i < COUNT_OF(narrow_scopes); i++) {
        LirValue *is_this = cpu_compare_int(b, LIR_EQ, scope, narrow_scopes[i]);
        vec_push(k->scratch, &cases, (CpuOrderCase){{narrow_scopes[i]}, is_this});
        rest.condition = lir_binary(b, LIR_AND, lir_not(b, is_this), rest.condition);
    }
    vec_push(k->scratch, &cases, rest);
    return cases;
}

CpuOrderCases cpu_order_cases(Kernel *k, LirBuilder *b, LirValue *scope, LirValue *semantics)
{
    CpuOrderCases cases = scope_cases(k, b, scope);
    if (semantics->op == LIR_INT) {
        VEC_EACH(CpuOrderCase, each, &cases)
            each->order.bits = (uint32_t)semantics->bits;
        return cases;
    }
    for (size_t i = 0; i < COUNT_OF(aspects); i++) {
        LirValue *has = cpu_compare_int(b, LIR_NE, lir_binary_int(b, LIR_AND, semantics, aspects[i].bits), 0);
        LirValue *lacks = lir_not(b, has);
        for (uint32_t j = 0, count = cases.count; j < count; j++) {
            CpuOrderCase with = cases.items[j];
            cases.items[j].condition = lir_binary(b, LIR_AND, lacks, with.condition);
            with.condition = lir_binary(b, LIR_AND, has, with.condition);
            with.order.bits |= aspects[i].representative;
            vec_push(k->scratch, &cases, with);
        }
    }
    return cases;
}
