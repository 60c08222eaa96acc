/* Errors in the author's names, and the record of broken instructions that keeps one mistake to one error. */
#include "spirv/asm/describe.h"
#include "spirv/validate/frame.h"

typedef struct Errors {
    Describer describer;
    const Annotations *named; /* For the names of members. */
    uint64_t *broken;         /* By word. */
    Map cited;                /* Of an instruction's word and a rule's hash. */
    bool broken_declaration;
} Errors;

static Errors *errors_of(Checker *c)
{
    if (!c->errors) {
        c->errors = NEW(c->arena, Errors);
        c->errors->describer = describer_of(c->job, c->module);
        c->errors->broken = bits_new(c->arena, c->module->word_count);
    }
    return c->errors;
}

static Describer *describer(Checker *c)
{
    return &errors_of(c)->describer;
}

bool is_broken(const Checker *c, Inst inst)
{
    return c->errors && inst != NO_INST && bits_has(c->errors->broken, module_offset(c->module, inst));
}

bool has_broken_declaration(const Checker *c)
{
    return c->errors && c->errors->broken_declaration;
}

/* Returns whether it was sound until now. */
static bool mark_broken(Checker *c, Inst inst)
{
    Errors *errors = errors_of(c);
    Opcode opcode = inst_opcode(inst);
    errors->broken_declaration |= opcode_is_type(opcode) || is_constant_inst(inst) || opcode_is_continuation(opcode);
    return bits_add(errors->broken, module_offset(c->module, inst));
}

bool uses_broken(Checker *c, Inst inst)
{
    EACH_ID_USE(index, c->module, inst) {
        Inst definition = id_def(c->module, inst[index]);
        if (definition != NO_INST && !is_broken(c, definition))
            continue;
        /* A value in a function still has the type that it states, so what uses that in turn can be checked. */
        if (inst < c->module->code || inst_opcode(inst) == OpFunction || opcode_is_type(inst_opcode(definition)))
            mark_broken(c, inst);
        return true;
    }
    return false;
}

/* The rule that the error is to cite, if any. */
static const char *take_rule(Checker *c)
{
    const char *rule = c->vulkan && c->rule && *c->rule ? arena_format(c->arena, "VUID-%s", c->rule) : NULL;
    c->rule = NULL;
    return rule;
}

/* Whether it is the instruction's first error, or its first that cites this rule. */
static bool is_new_error(Checker *c, Inst inst, const char *rule)
{
    if (inst == NO_INST)
        return true;
    bool was_sound = mark_broken(c, inst);
    if (!rule)
        return was_sound;
    uint64_t key = pair_key(module_offset(c->module, inst), (uint32_t)hash_bytes(0, rule, strlen(rule)));
    return (*map_at(c->arena, &c->errors->cited, key))++ == 0;
}

/* The instruction that an OpExtInst holds, or NULL if there is no grammar for it. */
static const Entry *extended_entry(const Checker *c, Inst inst)
{
    Kind set = inst_opcode(inst) == OpExtInst ? id_set(c->module, inst[ExtInst_Set]) : KindNone;
    return kind_category(set) == CATEGORY_INSTRUCTIONS ? entry_by_value(set, inst[ExtInst_Instruction]) : NULL;
}

bool reject(Checker *c, Inst inst, uint32_t operand, const char *format, ...)
{
    c->faults++;
    const char *rule = take_rule(c);
    c->muted = !is_new_error(c, inst, rule);
    if (c->muted)
        return false;

    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vformat(c->arena, format, arguments);
    va_end(arguments);
    Place place = place_of_file(&c->module->map.source);
    if (inst != NO_INST)
        place = describe_place(describer(c), inst, operand < inst_size(inst) ? operand : WHOLE_INST);
    place.rule = rule;
    const Entry *extended = extended_entry(c, inst);
    report(c->job, place, "%s%s%s: %s", inst_name(inst), extended ? " " : "", extended ? entry_name(extended) : "",
           message);
    return false;
}

void reject_module(Checker *c, const char *format, ...)
{
    Place place = place_of_file(&c->module->map.source);
    place.rule = take_rule(c);
    errors_of(c);
    c->faults++;
    c->muted = false;
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vformat(c->arena, format, arguments);
    va_end(arguments);
    report(c->job, place, "%s", message);
}

void reject_undefined(Checker *c, Inst inst, uint32_t operand)
{
    Id id = inst[operand];
    reject(c, inst, operand, "%s is not defined%s", id_name(c, id), describe_suggestion(describer(c), id));
}

void add_note(Checker *c, Inst inst, const char *format, ...)
{
    if (c->muted || inst == NO_INST)
        return;
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vformat(c->arena, format, arguments);
    va_end(arguments);
    note(c->job, describe_place(describer(c), inst, WHOLE_INST), "%s", message);
}

void note_defined(Checker *c, Id id)
{
    if (!c->muted)
        note_definition(describer(c), id);
}

const char *id_name(Checker *c, Id id)
{
    return describe_id(describer(c), id);
}

const char *member_text(Checker *c, Type structure, uint32_t member)
{
    Errors *errors = errors_of(c);
    if (!errors->named)
        errors->named = annotations_of(c->arena, c->module);
    Str name = member_name_of(errors->named, structure->id, member);
    return arena_format(c->arena, "member %u%s%.*s%s of %s", member, name.size ? " (" : "", STR_ARG(name),
                        name.size ? ")" : "", id_name(c, structure->id));
}

const char *type_text(Checker *c, Type type)
{
    return type == NO_TYPE ? "no type" : describe_type(describer(c), type->id);
}

const char *a_type(Checker *c, Type type)
{
    return type == NO_TYPE ? "no value" : describe_a_type(describer(c), type->id);
}

const char *type_set_text(Checker *c, TypeSet set)
{
    Text text = text_in(c->arena);
    put_type_set(&text, set);
    return text_str(&text).data;
}

const char *operand_role(Checker *c, Inst inst, uint32_t operand)
{
    const Entry *entry = inst_entry(inst);
    uint32_t first = 1;
    if (inst_opcode(inst) == OpExtInst && operand >= ExtInst_Operands) {
        entry = extended_entry(c, inst);
        first = ExtInst_Operands;
    }
    if (!entry || entry->operands.count == 0 || operand < first)
        return "operand";
    return operand_info_name(&entry_operands(entry)[MIN(operand - first, entry->operands.count - 1u)]);
}

static bool is_result_type(Inst inst, uint32_t operand)
{
    return operand == RESULT_TYPE && inst_entry(inst)->flags & ENTRY_HAS_TYPE;
}

/* "operand %x is a u32, but " and the rest. */
static bool reject_typed(Checker *c, Inst inst, uint32_t operand, const char *verb, const char *rest)
{
    if (is_result_type(inst, operand))
        return reject(c, inst, operand, "the result is %s, but %s %s", a_type(c, result_type(c, inst)), verb, rest);
    if (operand >= inst_size(inst))
        return reject(c, inst, WHOLE_INST, "the operand %s is missing", operand_role(c, inst, operand));
    Type named = type_by_id(c, inst[operand]);
    const char *actual = named == NO_TYPE ? a_type(c, operand_type(c, inst, operand))
                                          : arena_format(c->arena, "the type %s", type_text(c, named));
    reject(c, inst, operand, "operand %s is %s, but %s %s", id_name(c, inst[operand]), actual, verb, rest);
    note_defined(c, inst[operand]);
    return false;
}

bool reject_type(Checker *c, Inst inst, uint32_t operand, const char *wanted_format, ...)
{
    va_list arguments;
    va_start(arguments, wanted_format);
    const char *wanted = arena_vformat(c->arena, wanted_format, arguments);
    va_end(arguments);
    return reject_typed(c, inst, operand, "must be", wanted);
}

bool reject_outside_set(Checker *c, Inst inst, uint32_t operand, TypeSet set)
{
    return reject_typed(c, inst, operand, "must be", type_set_text(c, set));
}

bool reject_other_type(Checker *c, Inst inst, uint32_t operand, Type wanted)
{
    bool is_result = !is_result_type(inst, operand) && wanted != NO_TYPE && wanted == result_type(c, inst);
    Type actual = typed_operand(c, inst, operand);
    const char *spelling = a_type(c, wanted);
    /* Aggregates and pointers may be declared twice, and are then two types that read the same. */
    if (wanted != NO_TYPE && strcmp(spelling, a_type(c, actual)) == 0)
        spelling = arena_format(c->arena, "of type %s, not %s", id_name(c, wanted->id), id_name(c, actual->id));
    return reject_typed(c, inst, operand, is_result ? "the result is" : "must be", spelling);
}

bool expect_type(Checker *c, Inst inst, uint32_t operand, TypeSet set)
{
    return type_is(type_by_id(c, inst_at(inst, operand)), set)
               ? expectation_met(c)
               : reject_typed(c, inst, operand, "must be the type of", type_set_text(c, set));
}

bool expect_declared_by(Checker *c, Inst inst, uint32_t operand, Opcode opcode)
{
    if (typed_operand(c, inst, operand)->opcode == opcode)
        return expectation_met(c);
    return reject_type(c, inst, operand, "an %s", opcode_name(opcode));
}

static bool reject_definition(Checker *c, Inst inst, uint32_t operand, const char *wanted)
{
    Id id = inst_at(inst, operand);
    reject(c, inst, operand, "operand %s is an %s, but must be %s", id_name(c, id), inst_name(id_def(c->module, id)),
           wanted);
    note_defined(c, id);
    return false;
}

bool expect_defined_by(Checker *c, Inst inst, uint32_t operand, Opcode opcode)
{
    if (inst_opcode(operand_def(c, inst, operand)) == opcode)
        return expectation_met(c);
    return reject_definition(c, inst, operand, arena_format(c->arena, "an %s", opcode_name(opcode)));
}

bool expect_constant(Checker *c, Inst inst, uint32_t operand, TypeSet set)
{
    if (!is_constant_inst(operand_def(c, inst, operand)))
        return reject_definition(c, inst, operand, "a constant");
    return expect_operand(c, inst, operand, set);
}

bool expect_capability(Checker *c, Inst inst, uint32_t operand, uint32_t capability, const char *what)
{
    if (has_capability(c, capability))
        return expectation_met(c);
    return reject(c, inst, operand, "%s%sneeds the capability %s", what ? what : "", what ? " " : "",
                  value_name(KindCapability, capability));
}
