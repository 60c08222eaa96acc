/* The calls of <whorl/grammar.h>. */
#include "base/report.h"
#include "spirv/grammar/environment.h"

static const char LINK_PREFIX[] = "__spirv_BuiltIn";

static Kind private_kind(WhorlKind kind)
{
    return (unsigned)kind < KIND_COUNT ? (Kind)grammar_private_kinds[kind] : KindNone;
}

size_t whorl_kind_count(void)
{
    return KIND_COUNT;
}

const char *whorl_kind_name(WhorlKind kind)
{
    return kind_name(private_kind(kind));
}

WhorlKind whorl_kind_by_name(const char *name)
{
    for (int kind = 0; kind < KIND_COUNT; kind++) {
        if (strcmp(name, kind_name((Kind)kind)) == 0)
            return public_kind((Kind)kind);
    }
    return whorl_set_from_import(name);
}

WhorlCategory whorl_kind_category(WhorlKind kind)
{
    _Static_assert((int)CATEGORY_INSTRUCTIONS == (int)WHORL_CATEGORY_INSTRUCTIONS, "the categories match");
    return (WhorlCategory)kind_category(private_kind(kind));
}

WhorlKind whorl_set_from_import(const char *import)
{
    Kind set = set_of_import(str_of(import));
    return kind_category(set) == CATEGORY_INSTRUCTIONS ? public_kind(set) : WhorlKindNone;
}

const char *whorl_set_import(WhorlKind set)
{
    return set_import(private_kind(set));
}

const WhorlEntry *whorl_entry_at(WhorlKind kind, size_t index)
{
    Span entries = grammar_kinds[private_kind(kind)].entries;
    return index < entries.count ? &grammar_entries[entries.first + index] : NULL;
}

const WhorlEntry *whorl_entry_by_name(WhorlKind kind, const char *name)
{
    return entry_by_name(private_kind(kind), str_of(name));
}

const WhorlEntry *whorl_entry_by_value(WhorlKind kind, uint32_t value)
{
    return entry_by_value(private_kind(kind), value);
}

const char *whorl_nearest_name(WhorlKind kind, const char *name)
{
    Suggestion suggestion = suggestion_for(str_of(name));
    for (const Entry *entry = grammar_entries; entry < grammar_entries + ENTRY_COUNT; entry++) {
        if (kind == WhorlKindNone || entry->kind == private_kind(kind))
            suggestion_consider(&suggestion, entry_str(entry));
    }
    return suggestion.best.size ? suggestion.best.data : NULL;
}

WhorlKind whorl_entry_kind(const WhorlEntry *entry)
{
    return public_kind((Kind)entry->kind);
}

const char *whorl_entry_name(const WhorlEntry *entry)
{
    return entry_name(entry);
}

uint32_t whorl_entry_value(const WhorlEntry *entry)
{
    return entry->value;
}

const char *whorl_entry_alias(const WhorlEntry *entry, size_t index)
{
    return index < entry->aliases.count ? &grammar_text[entry_list(entry->aliases)[index]] : NULL;
}

uint32_t whorl_entry_min_version(const WhorlEntry *entry)
{
    return version_of_minor(entry->min_version);
}

uint32_t whorl_entry_max_version(const WhorlEntry *entry)
{
    return version_of_minor(entry->max_version);
}

static const Entry *listed_entry(Kind kind, Span list, size_t index)
{
    return index < list.count ? entry_by_value(kind, entry_list(list)[index]) : NULL;
}

const WhorlEntry *whorl_entry_capability(const WhorlEntry *entry, size_t index)
{
    if (entry->kind != KindExtension)
        return listed_entry(KindCapability, entry->capabilities, index);
    EACH_ENTRY(capability, KindCapability) {
        for (uint32_t i = 0; i < capability->extensions.count; i++) {
            if (entry_list(capability->extensions)[i] == entry->value && index-- == 0)
                return capability;
        }
    }
    return NULL;
}

const WhorlEntry *whorl_entry_extension(const WhorlEntry *entry, size_t index)
{
    return listed_entry(KindExtension, entry->extensions, index);
}

bool whorl_capability_implies(uint32_t capability, uint32_t implied)
{
    const Entry *entry = entry_by_value(KindCapability, capability);
    for (uint32_t i = 0; entry && i < entry->capabilities.count; i++) {
        if (whorl_capability_implies(entry_list(entry->capabilities)[i], implied))
            return true;
    }
    return entry && capability == implied;
}

bool whorl_entry_operand(const WhorlEntry *entry, size_t index, WhorlOperandInfo *operand)
{
    if (index >= entry->operands.count)
        return false;
    const OperandInfo *info = &entry_operands(entry)[index];
    *operand =
        (WhorlOperandInfo){public_kind((Kind)info->kind), (WhorlQuantifier)info->quantifier, operand_info_name(info)};
    return true;
}

bool whorl_entry_allowed(const WhorlEntry *entry, WhorlEnv env)
{
    return environment_allows(env, entry);
}

bool whorl_name_allowed(WhorlKind kind, const char *name, WhorlEnv env)
{
    const Entry *entry = whorl_entry_by_name(kind, name);
    return entry && environment_allows(env, entry);
}

bool whorl_entry_enabler(const WhorlEntry *entry, WhorlEnv env, size_t index, WhorlEnabler *enabler)
{
    const Enabler *found = environment_enabler(env, entry, index);
    if (found)
        *enabler =
            (WhorlEnabler){(WhorlEnablerType)found->type, &grammar_text[found->name], &grammar_text[found->structure]};
    return found != NULL;
}

/* Adds to a text of `length` bytes, of which only `size` are kept, and returns its new length. */
static size_t append(char *text, size_t size, size_t length, Str more)
{
    if (length < size) {
        size_t kept = MIN(more.size, size - length - 1);
        memcpy(text + length, more.data, kept);
        text[length + kept] = '\0';
    }
    return length + more.size;
}

size_t whorl_format_value(WhorlKind kind, uint32_t value, char *text, size_t size)
{
    bool is_mask = whorl_kind_category(kind) == WHORL_CATEGORY_MASK;
    size_t length = 0;
    do {
        uint32_t part = is_mask ? value & -value : value;
        const Entry *entry = whorl_entry_by_value(kind, part);
        if (!entry)
            return append(text, size, 0, STR(""));
        if (length)
            length = append(text, size, length, STR("|"));
        length = append(text, size, length, entry_str(entry));
        value -= part;
    } while (value);
    return length;
}

bool whorl_parse_value(WhorlKind kind, const char *text, uint32_t *value)
{
    const char *separators = whorl_kind_category(kind) == WHORL_CATEGORY_MASK ? "|" : "";
    uint32_t found = 0;
    do {
        Str name = {text, strcspn(text, separators)};
        const Entry *entry = entry_by_name(private_kind(kind), name);
        if (!entry)
            return false;
        found |= entry->value;
        text += name.size;
    } while (*text++);
    *value = found;
    return true;
}

size_t whorl_built_in_link_name(uint32_t built_in, char *text, size_t size)
{
    const Entry *entry = entry_by_value(KindBuiltIn, built_in);
    if (!entry)
        return append(text, size, 0, STR(""));
    size_t length = append(text, size, 0, str_of(LINK_PREFIX));
    return append(text, size, length, entry_str(entry));
}

const WhorlEntry *whorl_built_in_from_link_name(const char *name)
{
    return str_starts_with(str_of(name), LINK_PREFIX) ? entry_by_name(KindBuiltIn, str_of(name + strlen(LINK_PREFIX)))
                                                      : NULL;
}

uint32_t whorl_opcode_traits(uint32_t opcode)
{
    const Entry *entry = opcode_entry(opcode);
    if (!entry)
        return 0;
    bool is_branch = opcode == OpBranch || opcode == OpBranchConditional || opcode == OpSwitch;
    return (entry->flags & ENTRY_HAS_RESULT ? WHORL_HAS_RESULT : 0u) |
           (entry->flags & ENTRY_HAS_TYPE ? WHORL_HAS_TYPE : 0u) | (opcode_is_type(opcode) ? WHORL_IS_TYPE : 0u) |
           (opcode_is_constant(opcode) ? WHORL_IS_CONSTANT : 0u) |
           (opcode_is_spec_constant(opcode) ? WHORL_IS_SPEC_CONSTANT : 0u) |
           (opcode_is_terminator(opcode) ? WHORL_IS_TERMINATOR : 0u) | (is_branch ? WHORL_IS_BRANCH : 0u) |
           (entry->inst_class == ClassAtomic ? WHORL_IS_ATOMIC : 0u) |
           (entry->inst_class == ClassBarrier ? WHORL_IS_BARRIER : 0u) |
           (entry->inst_class == ClassAnnotation ? WHORL_IS_ANNOTATION : 0u) |
           (entry->inst_class == ClassDebug ? WHORL_IS_DEBUG : 0u);
}

const char *whorl_opcode_class(uint32_t opcode)
{
    const Entry *entry = opcode_entry(opcode);
    return entry ? &grammar_text[grammar_class_names[entry->inst_class]] : NULL;
}
