/* Looking entries up by value and by name, and the classes of opcodes. */
#include "spirv/grammar/grammar.h"

#include "base/map.h"

const char *whorl_grammar_version(void)
{
    return GRAMMAR_VERSION;
}

const Entry *entry_by_value(Kind kind, uint32_t value)
{
    if (kind == KindOp)
        return opcode_entry(value);
    const Entry *entries = &grammar_entries[grammar_kinds[kind].entries.first];
    uint32_t count = grammar_kinds[kind].entries.count;
    if (value < count) {
        /* The core's values count from 0 with few gaps, so each stands as many places early as there are gaps below. */
        uint32_t gaps = entries[value].value - value;
        if (gaps <= value && entries[value - gaps].value == value)
            return &entries[value - gaps];
    }
    uint32_t low = 0, high = value < count ? value : count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (entries[middle].value < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low < count && entries[low].value == value ? &entries[low] : NULL;
}

const Entry *entry_by_name(Kind kind, Str name)
{
    for (uint64_t at = hash_bytes((uint64_t)kind << 8, name.data, name.size);; at++) {
        NameCell cell = grammar_name_cells[at % GRAMMAR_NAME_CELLS];
        if (cell.size == 0)
            return NULL;
        if (str_equal(name, (Str){&grammar_text[cell.name], cell.size}) && grammar_entries[cell.entry].kind == kind)
            return &grammar_entries[cell.entry];
    }
}

const char *operand_info_name(const OperandInfo *operand)
{
    if (operand->name)
        return &grammar_text[operand->name];
    return operand->kind == KindIdResultType ? "Result Type" : kind_name((Kind)operand->kind);
}

const char *value_name(Kind kind, uint32_t value)
{
    const Entry *entry = entry_by_value(kind, value);
    return entry ? entry_name(entry) : "?";
}

Kind set_of_import(Str name)
{
    /* These sets' import strings end in a revision, and each revision only adds instructions. */
    if (str_starts_with(name, "NonSemantic.Shader.DebugInfo."))
        return KindShaderDebug;
    for (int kind = KindOp + 1; kind < KIND_COUNT; kind++) {
        if (kind_category((Kind)kind) != CATEGORY_INSTRUCTIONS)
            continue;
        const char *known = kind_name((Kind)kind);
        if (str_ends_with(str_of(known), ".") ? str_starts_with(name, known) : str_is(name, known))
            return (Kind)kind;
    }
    return str_starts_with(name, "NonSemantic.") ? KindIdRef : KindUnknown;
}

const char *set_import(Kind set)
{
    if (set == KindOp || kind_category(set) != CATEGORY_INSTRUCTIONS)
        return NULL;
    switch (set) {
    case KindClspv: return CLSPV_IMPORT;
    case KindVksp: return VKSP_IMPORT;
    default: return kind_name(set);
    }
}

const char *generator_name(uint32_t tool)
{
    return tool < grammar_generator_count && grammar_generators[tool] ? &grammar_text[grammar_generators[tool]] : NULL;
}

/* The grammar's classes are for printing the specification, and leave out vendors' types and constants. */
static bool is_named(Opcode opcode, const char *prefix, unsigned flags)
{
    const Entry *entry = opcode_entry(opcode);
    return entry && (entry->flags & (ENTRY_HAS_TYPE | ENTRY_HAS_RESULT)) == flags &&
           str_starts_with(entry_str(entry), prefix);
}

bool opcode_is_type(Opcode opcode)
{
    return is_named(opcode, "OpType", ENTRY_HAS_RESULT);
}

bool opcode_is_spec_constant(Opcode opcode)
{
    return is_named(opcode, "OpSpecConstant", ENTRY_HAS_TYPE | ENTRY_HAS_RESULT);
}

bool opcode_is_constant(Opcode opcode)
{
    return is_named(opcode, "OpConstant", ENTRY_HAS_TYPE | ENTRY_HAS_RESULT) || opcode_is_spec_constant(opcode);
}

bool opcode_is_terminator(Opcode opcode)
{
    switch (opcode) {
    case OpBranch:
    case OpBranchConditional:
    case OpSwitch:
    case OpReturn:
    case OpReturnValue:
    case OpKill:
    case OpUnreachable:
    case OpTerminateInvocation:
    case OpTerminateRayKHR:
    case OpIgnoreIntersectionKHR:
    case OpEmitMeshTasksEXT:
    case OpAbortKHR: return true;
    default: return false;
    }
}
