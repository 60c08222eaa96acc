/* Names and source lines. A symbol is the id's name where that is free; any other name goes in a location. */
#include "mlir/deserialize/deserializer.h"

#include "mlir/print/print.h"

static bool take(Deserializer *d, StrMap *taken, Str name)
{
    return (*str_map_at(d->work, taken, name))++ == 0;
}

/* STEM_ID. Only a user's name can have taken it, and then a greater number will do. */
static Str take_numbered(Deserializer *d, StrMap *taken, Str stem, Id id)
{
    char *text = arena_alloc(d->arena, stem.size + 1 + DECIMAL_SIZE);
    memcpy(text, stem.data, stem.size);
    text[stem.size] = '_';
    for (uint64_t number = id;; number += (uint64_t)UINT32_MAX + 1) {
        Str name = {text, (size_t)(write_decimal(text + stem.size + 1, number) - text)};
        if (take(d, taken, name))
            return name;
    }
}

void deserialize_reserve_symbol(Deserializer *d, Id id, Str symbol)
{
    Translation *translation = translation_of(d, id);
    if (!translation->symbol && symbol.size && !mlir_is_anonymous(symbol) && take(d, &d->symbols, symbol))
        translation->symbol = mlir_symbol_attr(d->tree, symbol);
}

const MlirAttr *deserialize_symbol(Deserializer *d, Id id)
{
    Translation *translation = translation_of(d, id);
    if (translation->symbol)
        return translation->symbol;
    Inst inst = id_def(d->module, id);
    if (inst == NO_INST)
        DESERIALIZE_FAIL(d, "%s: %%%u is not defined", inst_name(d->inst), id);

    Str stem = name_of(d->annotations, id);
    if (opcode_is_type(inst_opcode(inst)))
        stem = str_of(arena_format(d->work, ESCAPE_PREFIX "%s", inst_name(inst) + strlen("OpType")));
    deserialize_reserve_symbol(d, id, stem);
    if (!translation->symbol)
        translation->symbol = mlir_symbol_attr(d->tree, take_numbered(d, &d->symbols, stem, id));
    return translation->symbol;
}

Str deserialize_struct_name(Deserializer *d, Id id)
{
    Str name = name_of(d->annotations, id);
    if (mlir_is_bare_word(name) && !mlir_is_anonymous(name) && take(d, &d->struct_names, name))
        return name;
    return take_numbered(d, &d->struct_names, STR(""), id);
}

void deserialize_forget_line(Deserializer *d)
{
    d->line = (MlirLocation){0};
    d->line_location = NULL;
}

bool deserialize_line(Deserializer *d, Inst inst)
{
    if (!opcode_is_line(inst_opcode(inst)))
        return false;
    deserialize_forget_line(d);
    if (inst_opcode(inst) == OpLine && id_opcode(d->module, inst[Line_File]) == OpString) {
        translation_of(d, inst[Line_File])->is_referenced = true;
        d->line.file = string_of(d->module, inst[Line_File]);
        d->line.line = inst[Line_Line];
        d->line.column = inst[Line_Column];
        d->line_location = arena_copy(d->tree->op_arena, &d->line, sizeof d->line);
    }
    return true;
}

static MlirLocation *named_location(Deserializer *d, Str name)
{
    MlirLocation *location = arena_copy(d->tree->op_arena, &d->line, sizeof d->line);
    location->name = name;
    return location;
}

void deserialize_further_name(Deserializer *d, Inst name)
{
    Id target = name[Name_Target];
    Str text = inst_string(name, Name_Name), words = {(const char *)name, inst_size(name) * sizeof *name};
    if (text.size == 0 || str_equal(text, name_of(d->annotations, target)) || !take(d, &d->names_seen, words))
        return;
    uint32_t *place = map_at(d->work, &d->name_lists, target);
    if (!*place) {
        vec_push(d->work, &d->further_names, (LocationList){0});
        *place = d->further_names.count;
        vec_push(d->arena, &vec_last(&d->further_names), NULL); /* For the first name, with the line. */
    }
    vec_push(d->arena, &d->further_names.items[*place - 1], named_location(d, text));
}

const MlirLocation *deserialize_location(Deserializer *d, Id id)
{
    Str name = name_of(d->annotations, id);
    uint32_t place = d->further_names.count ? map_get(&d->name_lists, id) : 0;
    if (!place)
        return name.size ? named_location(d, name) : d->line_location;
    LocationList *names = &d->further_names.items[place - 1];
    MlirLocation *fused = named_location(d, name);
    names->items[0] = named_location(d, name);
    fused->kind = MLIR_LOCATION_FUSED;
    fused->parts = names->items;
    fused->part_count = names->count;
    return fused;
}

void deserialize_label_global(Deserializer *d, MlirOp *op, Id id)
{
    Str symbol = deserialize_symbol(d, id)->text, name = name_of(d->annotations, id);
    bool symbol_tells = str_equal(symbol, name) && !mlir_is_anonymous(symbol) && !map_get(&d->name_lists, id);
    mlir_set(d->tree, op, "sym_name", mlir_string_attr(d->tree, symbol));
    op->offset = module_offset(d->module, id_def(d->module, id));
    op->location = symbol_tells ? d->line_location : deserialize_location(d, id);
    deserialize_decorations(d, op, id);
}
