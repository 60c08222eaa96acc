/* Printing an instruction operand by operand, in raw words where one has no spelling. */
#include "spirv/asm/print.h"

#include "spirv/asm/literals.h"

#define COLOR_RESULT "\x1b[34m"
#define COLOR_ID "\x1b[33m"
#define COLOR_NUMBER "\x1b[31m"
#define COLOR_STRING "\x1b[32m"

static inline void paint(const Printer *p, Text *out, const char *color)
{
    if (UNLIKELY(p->color))
        put(out, color);
}

/* Copying a fixed size is much faster than copying an exact one. `name` must be padded. */
static inline char *write_padded(char *at, Str name)
{
    if (LIKELY(name.size <= NAME_PADDING))
        memcpy(at, name.data, NAME_PADDING);
    else
        memcpy(at, name.data, name.size);
    return at + name.size;
}

/* Writes the name after a prefix of two characters at most. */
static inline void put_id(const Printer *p, Text *out, Str prefix, Id id)
{
    Str name = id_name(p->names, id);
    char *at = (char *)memcpy(text_reserve(out, name.size + NAME_PADDING + 2), prefix.data, prefix.size) + prefix.size;
    out->next = name.size ? write_padded(at, name) : write_decimal(at, id);
}

void print_id_name(const Printer *p, Text *out, Id id)
{
    put_id(p, out, STR(""), id);
}

static inline void put_entry(Text *out, const Entry *entry)
{
    out->next = write_padded(text_reserve(out, entry->name_size + NAME_PADDING), entry_str(entry));
}

/* After a raw word an assembler reads the rest of the instruction without the grammar, so all but ids stays raw. */
static void print_raw_words(const Printer *p, Text *out, Inst inst, uint32_t index)
{
    const uint8_t *kinds = inst_kinds(p->module, inst);
    for (uint32_t first = index; index < inst_size(inst); index++) {
        if (index > first)
            put_char(out, ' ');
        if (kind_is_id((Kind)kinds[index])) {
            put_id(p, out, STR("%"), inst[index]);
        } else {
            put(out, "!0x");
            put_hex(out, inst[index], 8);
        }
    }
}

/* Whether the text is UTF-8 that no terminal acts on, and that no editor changes but for its lines' ends. */
static bool is_plain_text(Str text)
{
    for (size_t size; text.size; text = str_skip(text, size)) {
        size = utf8_character_size(text);
        if (size == 0 || (utf8_is_control(text) && !strchr("\t\n\r", text.data[0])))
            return false;
    }
    return true;
}

static bool print_string(const Printer *p, Text *out, Inst inst, uint32_t index)
{
    Str string = inst_string(inst, index);
    uint32_t padding = inst[index + string.size / 4] >> 8 * (string.size % 4);
    if (p->lossless && (padding || !is_plain_text(string)))
        return false;
    put_char(out, '"');
    paint(p, out, COLOR_STRING);
    for (const char *at = string.data; *at;) {
        size_t run = strcspn(at, "\"\\");
        put_str(out, (Str){at, run});
        at += run;
        if (*at) {
            put_char(out, '\\');
            put_char(out, *at++);
        }
    }
    paint(p, out, COLOR_RESET);
    put_char(out, '"');
    return true;
}

static bool print_number(const Printer *p, Text *out, Inst inst, uint32_t index, NumberType type)
{
    if (type.number_class == NUMBER_RAW)
        return false;
    uint64_t bits = number_words(type) == 2 ? inst_number(inst, index) : inst[index];
    if (p->lossless)
        return put_exact_literal(out, type, bits);
    paint(p, out, COLOR_NUMBER);
    put_literal(out, type, bits);
    paint(p, out, COLOR_RESET);
    return true;
}

static bool print_mask(Text *out, Kind kind, uint32_t mask)
{
    do {
        const Entry *entry = entry_by_value(kind, mask & -mask);
        if (!entry)
            return false;
        put_entry(out, entry);
        mask &= mask - 1;
        if (mask)
            put_char(out, '|');
    } while (mask);
    return true;
}

static void print_extended_opcode(const Printer *p, Text *out, Inst inst)
{
    Kind set = id_set(p->module, inst[ExtInst_Set]);
    /* SPIRV-Tools has no grammar for these two sets, and takes only their numbers. */
    const Entry *entry = set == KindPrintf || set == KindBreak ? NULL : entry_by_value(set, inst[ExtInst_Instruction]);
    paint(p, out, COLOR_NUMBER);
    if (entry)
        put_entry(out, entry);
    else
        put_unsigned(out, inst[ExtInst_Instruction]);
}

/* Returns false, with nothing written, if the operand needs raw words. */
static bool print_operand(const Printer *p, Text *out, Inst inst, uint32_t index, Kind kind)
{
    switch (kind) {
    case KindLiteralString: return print_string(p, out, inst, index);
    case KindUnknown:
    case KindLiteralInteger: return print_number(p, out, inst, index, WORD_NUMBER);
    case KindLiteralFloat: return print_number(p, out, inst, index, FLOAT_NUMBER);
    case KindLiteralContextDependentNumber: {
        Id type = inst_opcode(inst) == OpSwitch ? id_type(p->module, inst[Switch_Selector]) : inst_type(inst);
        return print_number(p, out, inst, index, number_type(id_def(p->module, type)));
    }
    case KindLiteralExtInstInteger: print_extended_opcode(p, out, inst); return true;
    case KindLiteralSpecConstantOpInteger:
        paint(p, out, COLOR_NUMBER);
        put(out, opcode_name(inst[index]) + strlen("Op"));
        return true;
    default:
        if (kind_is_id(kind)) {
            paint(p, out, COLOR_ID);
            put_id(p, out, STR("%"), inst[index]);
        } else if (kind_category(kind) == CATEGORY_MASK) {
            return print_mask(out, kind, inst[index]);
        } else {
            put_entry(out, entry_by_value(kind, inst[index]));
        }
        return true;
    }
}

void print_operands(const Printer *p, Text *out, Inst inst, uint32_t index)
{
    const uint8_t *kinds = inst_kinds(p->module, inst);
    for (uint32_t size = inst_size(inst); index < size; index++) {
        Kind kind = (Kind)kinds[index];
        if (LIKELY(kind_is_id_use(kind) && !p->color)) {
            put_id(p, out, STR(" %"), inst[index]);
        } else if (kind != KindIdResult && kind != KindContinued) {
            put_char(out, ' ');
            if (!print_operand(p, out, inst, index, kind)) {
                print_raw_words(p, out, inst, index);
                return;
            }
            paint(p, out, COLOR_RESET);
        }
    }
}

/* spirv-as refuses the name of an instruction set that it does not know, and any use of it but in raw words. */
static bool needs_unknown_form(const Printer *p, Inst inst)
{
    Opcode opcode = inst_opcode(inst);
    if (opcode == OpExtInstImport)
        return id_set(p->module, inst_result(inst)) == KindUnknown;
    return opcode_is_extended(opcode) && id_set(p->module, inst[ExtInst_Set]) == KindUnknown;
}

static void print_unknown_form(const Printer *p, Text *out, Inst inst)
{
    put_repeated(out, ' ', p->opcode_column);
    put_format(out, "OpUnknown(%u, %u)", inst_opcode(inst), inst_size(inst));
    if (inst_entry(inst)->flags & ENTRY_HAS_TYPE)
        put_id(p, out, STR(" %"), inst_type(inst));
    put_id(p, out, STR(" %"), inst_result(inst));
    print_operands(p, out, inst, inst_first_operand(inst));
}

/* "%name = ", aligned to the right of the room before the opcodes. */
static inline void print_result(const Printer *p, Text *out, Id result)
{
    enum { PUNCTUATION = sizeof "% = " - 1 };
    char digits[NAME_PADDING];
    Str name = id_name(p->names, result);
    if (name.size == 0)
        name = (Str){digits, (size_t)(write_decimal(digits, result) - digits)};
    paint(p, out, COLOR_RESULT);
    char *at = memset(text_reserve(out, OPCODE_COLUMN + 1 + name.size + NAME_PADDING), ' ', OPCODE_COLUMN + 1);
    at += p->opcode_column - MIN(p->opcode_column, name.size + PUNCTUATION);
    *at++ = '%';
    out->next = write_padded(at, name);
    paint(p, out, COLOR_RESET);
    put(out, " = ");
}

void print_instruction(const Printer *p, Text *out, Inst inst, uint32_t nesting)
{
    if (UNLIKELY(needs_unknown_form(p, inst))) {
        print_unknown_form(p, out, inst);
        return;
    }
    Id result = inst_result(inst);
    if (result)
        print_result(p, out, result);
    else
        out->next = (char *)memset(text_reserve(out, OPCODE_COLUMN + 1), ' ', OPCODE_COLUMN + 1) + p->opcode_column;
    if (nesting)
        put_repeated(out, ' ', nesting);
    put_entry(out, inst_entry(inst));
    print_operands(p, out, inst, 1);
}
