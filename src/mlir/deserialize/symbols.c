/* Names and source lines. A symbol is the id's name where that is free; any other name goes in a location. */
#include "mlir/deserialize/deserializer.h"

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

static bool is_bare_word(Str name)
{
    for (size_t i = 0; i < name.size; i++)
        if (!is_name_char(name.data[i]) && name.data[i] != '.' && name.data[i] != '$')
            return false;
    return name.size && (is_letter(name.data[0]) || name.data[0] == '_');
}

Str deserialize_struct_name(Deserializer *d, Id id)
{
    Str name = name_of(d->annotations, id);
    if (is_bare_word(name) && !mlir_is_anonymous(name) && take(d, &d->struct_names, name))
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
    if (inst_opcode(inst) != OpLine && inst_opcode(inst) != OpNoLine)
        return false;
    deserialize_forget_line(d);
    if (inst_opcode(inst) == OpLine && id_opcode(d->module, inst[Line_File]) == OpString) {
        translation_of(d, inst[Line_File])->is_referenced = true;
        d->line.file = string_of(d->module, inst[Line_File]);
        d->line.line = inst[Line_Line];
        d->line.column = inst[Line_Column];
        d->line_location = arena_copy(d->arena, &d->line, sizeof d->line);
    }
    return true;
}

static const MlirLocation *named_location(Deserializer *d, Str name)
{
    MlirLocation *location = arena_copy(d->arena, &d->line, sizeof d->line);
    location->name = name;
    return location;
}

const MlirLocation *deserialize_location(Deserializer *d, Id id)
{
    Str name = name_of(d->annotations, id);
    return name.size ? named_location(d, name) : d->line_location;
}

void deserialize_label_global(Deserializer *d, MlirOp *op, Id id)
{
    Str symbol = deserialize_symbol(d, id)->text, name = name_of(d->annotations, id);
    bool symbol_tells = str_equal(symbol, name) && !mlir_is_anonymous(symbol);
    mlir_set(d->tree, op, "sym_name", mlir_string_attr(d->tree, symbol));
    op->location = name.size && !symbol_tells ? named_location(d, name) : d->line_location;
    deserialize_decorations(d, op, id);
}
