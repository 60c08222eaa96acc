/* Matches ids by aligning the two modules' instructions three times.
 *
 *  1. By fingerprints, which hash an instruction with the structure and the names of what it uses, but no id's number.
 *     The results of aligned instructions are counterparts, and so are declarations that have only moved.
 *  2. What is left, by opcode. So an instruction that has changed keeps its id, and its users do not show as changed.
 *  3. By their very words, with each id replaced by its counterpart.
 *
 * The first two only guess. The third alone decides what is equal, so a bad guess makes the diff longer, never wrong.
 */
#include "spirv/inspect/diff/match.h"

#include "spirv/analysis/annotations.h"

static Listing listing_of(Arena *arena, const Module *module)
{
    Listing listing = {module, NEW_UNSET(arena, Inst, module->inst_count + 1), 0,
                       NEW_ARRAY(arena, Id, module->slot_count)};
    listing.lines[listing.count++] = NO_INST;
    EACH_INST(inst, module)
        listing.lines[listing.count++] = inst;
    return listing;
}

static Id *counterpart_of(const Listing *listing, Id id)
{
    return &listing->counterparts[id_slot(listing->module, id)];
}

/* `identities` has, by slot, what an id adds to the fingerprints of its users. */
static uint64_t fingerprint(const Module *module, Inst inst, const uint64_t *identities)
{
    uint64_t hash = inst[0];
    for (uint32_t index = 1; index < inst_size(inst); index++) {
        bool is_id = kind_is_id((Kind)inst_kinds(module, inst)[index]);
        hash = hash_mix(hash, is_id ? identities[id_slot(module, inst[index])] : inst[index]);
    }
    return hash;
}

/* A declaration is known by its whole structure. An id in a function is known only by its name and its opcode, or one
 * edit would change the fingerprints of all that depends on it. */
static Keys fingerprints_of(Arena *arena, const Listing *listing)
{
    const Module *module = listing->module;
    const Annotations *annotations = annotations_of(arena, module);
    uint64_t *identities = NEW_ARRAY(arena, uint64_t, module->slot_count);
    EACH_INST(inst, module) {
        Id id = inst_result(inst);
        if (!id)
            continue;
        Str name = name_of(annotations, id);
        identities[id_slot(module, id)] = hash_bytes(inst_opcode(inst), name.data, name.size);
        if (inst < module->code)
            identities[id_slot(module, id)] = fingerprint(module, inst, identities);
    }
    uint64_t *keys = NEW_ARRAY(arena, uint64_t, listing->count);
    for (uint32_t line = 1; line < listing->count; line++)
        keys[line] = fingerprint(module, listing->lines[line], identities);
    return (Keys){keys, listing->count};
}

/* A constant or a number's type is named after its value, so one with another value must be another id. */
static Keys opcodes_of(Arena *arena, const Listing *listing, Keys fingerprints)
{
    uint64_t *keys = NEW_UNSET(arena, uint64_t, listing->count);
    for (uint32_t line = 0; line < listing->count; line++) {
        Opcode opcode = inst_opcode(listing->lines[line]);
        bool is_value = (opcode >= OpTypeInt && opcode <= OpTypeMatrix) || opcode == OpConstant;
        keys[line] = is_value ? fingerprints.items[line] : opcode;
    }
    return (Keys){keys, listing->count};
}

static void match_results(Comparison *c, uint32_t line_before, uint32_t line_after)
{
    Id before = inst_result(c->before.lines[line_before]), after = inst_result(c->after.lines[line_after]);
    if (!before || !after || *counterpart_of(&c->before, before) || *counterpart_of(&c->after, after))
        return;
    *counterpart_of(&c->before, before) = after;
    *counterpart_of(&c->after, after) = before;
}

static void match_aligned(Comparison *c)
{
    for (uint32_t line = 0; line < c->before.count; line++) {
        if (c->partners[line] != NO_PARTNER)
            match_results(c, line, c->partners[line]);
    }
}

/* Front ends declare a type or a constant at its first use, so an edit often moves one. */
static void match_moved(Arena *arena, Comparison *c, Keys before, Keys after)
{
    Map unmatched = {0};
    for (uint32_t line = 1; line < c->before.count && c->before.lines[line] < c->before.module->code; line++) {
        if (!*counterpart_of(&c->before, inst_result(c->before.lines[line])))
            *map_at(arena, &unmatched, before.items[line]) = line;
    }
    for (uint32_t line = 1; line < c->after.count; line++)
        match_results(c, map_get(&unmatched, after.items[line]), line);
}

/* Numbers the lines so that just the equal ones have one number. Ids are spelled as in the module before. */
static Keys number_lines(Arena *arena, StrMap *numbers, const Listing *listing, bool is_after)
{
    enum { UNDEFINED = 1, ONLY_AFTER };
    const Module *module = listing->module;
    uint64_t *keys = NEW_UNSET(arena, uint64_t, listing->count);
    keys[0] = pair_key(module->version, 0);
    for (uint32_t line = 1; line < listing->count; line++) {
        Inst inst = listing->lines[line];
        uint64_t *words = NEW_UNSET(arena, uint64_t, inst_size(inst));
        for (uint32_t index = 0; index < inst_size(inst); index++) {
            uint32_t word = inst[index];
            if (!kind_is_id((Kind)inst_kinds(module, inst)[index]))
                words[index] = word;
            else if (id_def(module, word) == NO_INST)
                words[index] = pair_key(UNDEFINED, word);
            else if (is_after && !*counterpart_of(listing, word))
                words[index] = pair_key(ONLY_AFTER, word);
            else
                words[index] = is_after ? *counterpart_of(listing, word) : word;
        }
        uint32_t *number = str_map_at(arena, numbers, (Str){(const char *)words, inst_size(inst) * sizeof *words});
        *number = *number ? *number : numbers->count;
        keys[line] = *number;
    }
    return (Keys){keys, listing->count};
}

Comparison compare_modules(Arena *arena, const Module *before, const Module *after)
{
    Comparison c = {listing_of(arena, before), listing_of(arena, after)};
    Keys prints_before = fingerprints_of(arena, &c.before), prints_after = fingerprints_of(arena, &c.after);
    c.partners = partners_new(arena, c.before.count);
    align(arena, prints_before, prints_after, c.partners);
    match_aligned(&c);
    match_moved(arena, &c, prints_before, prints_after);

    align(arena, opcodes_of(arena, &c.before, prints_before), opcodes_of(arena, &c.after, prints_after), c.partners);
    match_aligned(&c);

    StrMap numbers = {0};
    Keys lines_before = number_lines(arena, &numbers, &c.before, false);
    Keys lines_after = number_lines(arena, &numbers, &c.after, true);
    c.partners = partners_new(arena, c.before.count);
    align(arena, lines_before, lines_after, c.partners);
    return c;
}
