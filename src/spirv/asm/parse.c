/* A parser that follows the grammar's list of operands for each opcode. A function that returns false has reported an
 * error, and parsing goes on at the next instruction. */
#include "spirv/asm/parse.h"

#include "spirv/asm/asm.h"
#include "spirv/asm/lexer.h"
#include "spirv/asm/literals.h"

/* About how many bytes of text give one word. */
enum { TEXT_PER_WORD = 8 };
/* The word of an instruction that holds its type. */
enum { RESULT_TYPE = 1 };

typedef struct AsmParser {
    Job *job;
    Assembly *a;
    Lexer lexer;
    const char *previous_end; /* Of the word before the current one. */

    /* The current instruction: */
    uint32_t start;
    Str opcode, result;
    bool raw; /* A raw word has ended its grammar. */
} AsmParser;

static bool parse_operands(AsmParser *p, const OperandInfo *operands, uint32_t count);

/* For the few places that nearly all words pass through. */
ALWAYS_INLINE void advance_inline(AsmParser *p)
{
    p->previous_end = p->lexer.word.data + p->lexer.word.size;
    lexer_advance(&p->lexer);
}

static void advance(AsmParser *p)
{
    advance_inline(p);
}

static inline void push(AsmParser *p, uint32_t word)
{
    vec_push(p->a->arena, &p->a->words, word);
}

static inline bool starts_with(Str word, char c)
{
    return word.size && word.data[0] == c;
}

static Place place_of(const AsmParser *p, Str word)
{
    const Source *source = &p->a->map.source;
    return place_in_text(source, (size_t)(word.data - source->text.data), word.size);
}

COLD PRINTF_LIKE(3) static bool refuse(AsmParser *p, Str word, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vformat(p->job->arena, format, arguments);
    va_end(arguments);
    report(p->job, place_of(p, word), "%.*s%s%s", STR_ARG(p->opcode), p->opcode.size ? ": " : "", message);
    return false;
}

/* A word for a message: an unclosed string runs on for many lines. */
COLD static const char *shown(const AsmParser *p, Str word)
{
    enum { LONGEST = 60 };
    size_t size = 0;
    while (size < MIN(word.size, LONGEST) && word.data[size] != '\n' && word.data[size] != '\r')
        size++;
    return arena_format(p->job->arena, "'%.*s%s'", (int)size, word.data, size < word.size ? "..." : "");
}

COLD static const char *nearest_name(const AsmParser *p, Kind kind, Str name)
{
    Suggestion suggestion = suggestion_for(name);
    EACH_ENTRY(entry, kind)
        suggestion_consider(&suggestion, entry_str(entry));
    return suggestion_text(p->job->arena, &suggestion, "");
}

/* id: "%" name */
ALWAYS_INLINE bool parse_id_inline(AsmParser *p, Str word)
{
    Id id = starts_with(word, '%') ? symbol_of(&p->a->symbols, (Str){word.data + 1, word.size - 1}) : 0;
    if (UNLIKELY(id == 0))
        return refuse(p, word, "%s is not an id: '%%' and then letters, digits or '_'", shown(p, word));
    if (p->a->records_id_words)
        vec_push(p->job->arena, &p->a->id_words, p->a->words.count);
    push(p, id);
    return true;
}

static bool parse_id(AsmParser *p, Str word)
{
    return parse_id_inline(p, word);
}

/* string: '"' characters '"', where a backslash makes the next character plain */
static bool parse_string(AsmParser *p, Str word)
{
    if (!starts_with(word, '"'))
        return refuse(p, word, "%s is not a string in double quotes", shown(p, word));
    Words *words = &p->a->words;
    vec_reserve(p->a->arena, words, string_words(word));
    char *start = (char *)&words->items[words->count], *at = start;
    const char *next = word.data + 1, *last = word.data + word.size - 1;
    while (next < last) {
        const char *backslash = memchr(next, '\\', (size_t)(last - next));
        size_t run = (size_t)((backslash ? backslash : last) - next);
        at = (char *)memcpy(at, next, run) + run;
        next += run;
        if (backslash) {
            *at++ = backslash[1];
            next += 2;
        }
    }
    size_t size = (size_t)(at - start);
    if (next != last || *last != '"' || memchr(start, '\0', size))
        return refuse(p, word, "the string has no closing quote");
    memset(at, 0, 4 - size % 4);
    words->count += string_words((Str){start, size});
    return true;
}

static bool parse_number(AsmParser *p, Str word, NumberType type)
{
    uint64_t bits;
    const char *fault = parse_literal(p->job->arena, word, type, &bits);
    if (fault)
        return refuse(p, word, "%s %s", shown(p, word), fault);
    push(p, (uint32_t)bits);
    if (number_words(type) == 2)
        push(p, (uint32_t)(bits >> 32));
    return true;
}

/* raw-operand: "!" integer | id | string | number */
static bool parse_raw_operand(AsmParser *p)
{
    Str word = p->lexer.word;
    advance(p);
    if (starts_with(word, '%'))
        return parse_id(p, word);
    if (starts_with(word, '"'))
        return parse_string(p, word);
    if (starts_with(word, '!'))
        return parse_number(p, str_skip(word, 1), WORD_NUMBER);
    if (memchr(word.data, '.', word.size))
        return parse_number(p, word, FLOAT_NUMBER);
    return parse_number(p, word, starts_with(word, '-') ? (NumberType){NUMBER_SIGNED, 32} : WORD_NUMBER);
}

static bool parse_raw_operands(AsmParser *p)
{
    p->raw = true;
    while (!lexer_at_instruction_end(&p->lexer)) {
        if (!parse_raw_operand(p))
            return false;
    }
    return true;
}

static Symbol *symbol_at(const AsmParser *p, uint32_t number)
{
    return &p->a->symbols.list.items[number < p->a->symbols.list.count ? number : 0];
}

static Inst definition_of(const AsmParser *p, const Symbol *symbol)
{
    return symbol->definition > BROKEN_DEFINITION ? &p->a->words.items[symbol->definition] : NO_INST;
}

/* The symbol that the current instruction holds in its word `index`. */
static Symbol *operand_symbol(const AsmParser *p, uint32_t index)
{
    return symbol_at(p, p->a->words.items[p->start + index]);
}

/* Refuses an id that does not tell how to read `word`, unless its own definition has had an error already. */
COLD static bool refuse_dependency(AsmParser *p, Str word, const Symbol *symbol, const char *wanted)
{
    if (symbol->definition == BROKEN_DEFINITION)
        return false;
    Str name = symbol_name(&p->a->symbols, (Id)(symbol - p->a->symbols.list.items));
    return refuse(p, word, "%%%.*s is not %s%s", STR_ARG(name), wanted, symbol->definition ? "" : " before this point");
}

static bool parse_constant_value(AsmParser *p, Str word)
{
    const Symbol *symbol = operand_symbol(p, RESULT_TYPE);
    NumberType type = number_type(definition_of(p, symbol));
    if (type.number_class == NUMBER_NONE)
        return refuse_dependency(p, word, symbol, "an integer or floating-point type");
    return parse_number(p, word, type);
}

static bool parse_case_value(AsmParser *p, Str word)
{
    const Symbol *selector = operand_symbol(p, Switch_Selector);
    const Symbol *type = symbol_at(p, inst_type(definition_of(p, selector)));
    if (inst_opcode(definition_of(p, type)) != OpTypeInt)
        return type->definition != BROKEN_DEFINITION && refuse_dependency(p, word, selector, "an integer");
    return parse_number(p, word, number_type(definition_of(p, type)));
}

static bool parse_entry_operands(AsmParser *p, const Entry *entry)
{
    return entry->operands.count == 0 || parse_operands(p, entry_operands(entry), entry->operands.count);
}

static const Entry *find_entry(AsmParser *p, Kind kind, Str name)
{
    const Entry *entry = entry_by_name(kind, name);
    if (!entry)
        refuse(p, name, "%s is no %s%s%s", shown(p, name), kind_name(kind),
               kind_category(kind) == CATEGORY_INSTRUCTIONS ? " instruction" : "", nearest_name(p, kind, name));
    return entry;
}

static bool parse_enumerant(AsmParser *p, Str word, Kind kind)
{
    const Entry *entry = find_entry(p, kind, word);
    if (entry)
        push(p, entry->value);
    return entry && parse_entry_operands(p, entry);
}

/* mask: name ("|" name)*, followed by the operands of its bits from the lowest up */
static bool parse_mask(AsmParser *p, Str word, Kind kind)
{
    uint32_t mask = 0;
    for (const char *bar = word.data; bar;) {
        bar = memchr(word.data, '|', word.size);
        Str name = {word.data, bar ? (size_t)(bar - word.data) : word.size};
        const Entry *entry = find_entry(p, kind, name);
        if (!entry)
            return false;
        mask |= entry->value;
        word = bar ? (Str){bar + 1, word.size - name.size - 1} : word;
    }
    push(p, mask);
    for (; mask; mask &= mask - 1) {
        const Entry *entry = entry_by_value(kind, mask & -mask);
        if (entry && !parse_entry_operands(p, entry))
            return false;
    }
    return true;
}

static bool parse_extended_instruction(AsmParser *p, Str word)
{
    static const OperandInfo any_ids = {0, KindIdRef, QUANTIFIER_MANY};
    const Symbol *symbol = operand_symbol(p, ExtInst_Set);
    Inst import = definition_of(p, symbol);
    if (inst_opcode(import) != OpExtInstImport)
        return refuse_dependency(p, word, symbol, "an instruction set that is imported");
    const char *name = (const char *)&import[ExtInstImport_Name];
    Str set_name = {name, strnlen(name, sizeof *import * (inst_size(import) - ExtInstImport_Name))};
    Kind set = set_of_import(set_name);
    bool open = str_starts_with(set_name, "NonSemantic."), numbered = set == KindIdRef || is_digit(word.data[0]);
    if (set == KindUnknown)
        return parse_number(p, word, WORD_NUMBER) && parse_raw_operands(p);
    if (!(open && numbered ? parse_number(p, word, WORD_NUMBER) : parse_enumerant(p, word, set)))
        return false;
    return !open || parse_operands(p, &any_ids, 1);
}

static bool parse_spec_constant_operation(AsmParser *p, Str word)
{
    enum { TYPE_AND_RESULT = 2 };
    const Entry *entry = entry_by_name(KindOp, str_of(arena_format(p->job->arena, "Op%.*s", STR_ARG(word))));
    if (!entry || !opcode_may_be_specialized(entry->value))
        return refuse(p, word, "%s is no operation that gives a constant", shown(p, word));
    push(p, entry->value);
    return parse_operands(p, entry_operands(entry) + TYPE_AND_RESULT, entry->operands.count - TYPE_AND_RESULT);
}

__attribute__((noinline)) static bool parse_operand(AsmParser *p, const OperandInfo *operand, Str word)
{
    OperandInfo second = {operand->name, KindIdRef, QUANTIFIER_ONE};
    Kind kind = (Kind)operand->kind;
    switch (kind) {
    case KindLiteralString: return parse_string(p, word);
    case KindLiteralInteger: return parse_number(p, word, WORD_NUMBER);
    case KindLiteralFloat: return parse_number(p, word, FLOAT_NUMBER);
    case KindLiteralContextDependentNumber: return parse_constant_value(p, word);
    case KindLiteralExtInstInteger: return parse_extended_instruction(p, word);
    case KindLiteralSpecConstantOpInteger: return parse_spec_constant_operation(p, word);
    case KindPairLiteralIntegerIdRef: return parse_case_value(p, word) && parse_operands(p, &second, 1);
    case KindPairIdRefLiteralInteger: second.kind = KindLiteralInteger; FALLTHROUGH;
    case KindPairIdRefIdRef:
        /* spirv-as takes an OpPhi with an odd number of ids, and leaves it to the validator. */
        second.quantifier = kind == KindPairIdRefIdRef ? QUANTIFIER_OPTIONAL : QUANTIFIER_ONE;
        return parse_id(p, word) && parse_operands(p, &second, 1);
    default: return kind_category(kind) == CATEGORY_MASK ? parse_mask(p, word, kind) : parse_enumerant(p, word, kind);
    }
}

static bool parse_operands(AsmParser *p, const OperandInfo *operands, uint32_t count)
{
    for (const OperandInfo *operand = operands, *end = operands + count; operand < end;) {
        Str word = p->result;
        if (operand->kind != KindIdResult) {
            word = p->lexer.word;
            if (lexer_at_instruction_end(&p->lexer))
                return operand->quantifier != QUANTIFIER_ONE ||
                       refuse(p, (Str){p->previous_end, 0}, "the operand %s is missing", operand_info_name(operand));
            if (UNLIKELY(word.data[0] == '!'))
                return parse_raw_operand(p) && (operand->kind != KindIdResultType || parse_id(p, p->result)) &&
                       parse_raw_operands(p);
            advance_inline(p);
        }
        if (kind_is_id((Kind)operand->kind)) {
            if (!parse_id_inline(p, word))
                return false;
        } else if (!parse_operand(p, operand, word)) {
            return false;
        } else if (p->raw || operand->kind == KindLiteralExtInstInteger) {
            break; /* An extended instruction's operands take the place of OpExtInst's own list. */
        }
        operand += operand->quantifier != QUANTIFIER_MANY;
    }
    return true;
}

static bool expect(AsmParser *p, const char *punctuation)
{
    if (!str_is(p->lexer.word, punctuation))
        return refuse(p, p->lexer.word, "'%s' is missing here", punctuation);
    advance(p);
    return true;
}

static bool parse_half_word(AsmParser *p, uint64_t least, uint64_t *number)
{
    if (!parse_c_integer(p->lexer.word, number) || *number < least || *number > UINT16_MAX)
        return refuse(p, p->lexer.word, "%s is not a number from %d to 65535", shown(p, p->lexer.word), (int)least);
    advance(p);
    return true;
}

/* unknown: "OpUnknown" "(" opcode "," word-count ")" raw-operand* */
static bool parse_unknown(AsmParser *p)
{
    uint64_t opcode, size;
    if (!expect(p, "(") || !parse_half_word(p, 0, &opcode) || !expect(p, ",") || !parse_half_word(p, 1, &size) ||
        !expect(p, ")"))
        return false;
    push(p, inst_header((Opcode)opcode, (uint32_t)size));
    p->raw = true;
    while (p->a->words.count - p->start < size) {
        if (lexer_at_instruction_end(&p->lexer))
            return refuse(p, p->opcode, "it has %u of its %u words", p->a->words.count - p->start, (unsigned)size);
        if (!parse_raw_operand(p))
            return false;
    }
    return true;
}

/* named: [id "="] opcode operand* */
static bool parse_named(AsmParser *p)
{
    if (lexer_at_result(&p->lexer)) {
        p->result = p->lexer.word;
        const char *after = p->lexer.next + 1, *end = p->lexer.end;
        if (LIKELY(end - after > 1 && after[0] == ' ' && after[1] == 'O')) {
            p->lexer.next = after + 1;
        } else {
            advance(p);
            if (p->lexer.word.size != 1)
                return refuse(p, p->lexer.word, "'=' needs a space after it");
        }
        advance_inline(p);
    }
    Str name = p->lexer.word;
    const Entry *entry = entry_by_name(KindOp, name);
    advance_inline(p);
    if (UNLIKELY(!entry) && (p->result.size || !str_is(name, "OpUnknown")))
        return refuse(p, name, "%s is no instruction%s", shown(p, name), nearest_name(p, KindOp, name));
    p->opcode = name;
    if (!entry)
        return parse_unknown(p);
    if (UNLIKELY(!is_in_version(entry, p->a->minor_version)))
        return refuse(p, name, "SPIR-V 1.%u does not have it", p->a->minor_version);
    if (UNLIKELY(!(entry->flags & ENTRY_HAS_RESULT) != !p->result.size))
        return p->result.size ? refuse(p, p->result, "it has no result to name")
                              : refuse(p, name, "its result needs a name: %%name = %.*s ...", STR_ARG(name));
    push(p, entry->value);
    if (!parse_entry_operands(p, entry))
        return false;
    uint32_t size = p->a->words.count - p->start;
    if (UNLIKELY(size > MAX_INST_WORDS))
        return refuse(p, name, "it has %u words, but an instruction can hold only %d", size, MAX_INST_WORDS);
    p->a->words.items[p->start] = inst_header(entry->value, size);
    if (UNLIKELY(!lexer_at_instruction_end(&p->lexer)) && !starts_with(p->lexer.word, '!'))
        return refuse(p, p->lexer.word, "%s is neither an operand of it nor the start of an instruction%s",
                      shown(p, p->lexer.word), nearest_name(p, KindOp, p->lexer.word));
    return true;
}

Id id_mark(Str rest)
{
    while (starts_with(rest, ' ') || starts_with(rest, '\t'))
        rest = str_skip(rest, 1);
    if (!str_starts_with(rest, ASM_ID_MARK))
        return 0;
    rest = str_skip(rest, strlen(ASM_ID_MARK));
    size_t size = 0;
    while (size < rest.size && is_digit(rest.data[size]))
        size++;
    uint64_t number;
    return parse_digits((Str){rest.data, size}, 10, &number) && number <= UINT32_MAX ? (Id)number : 0;
}

/* Later instructions are read by the types and imports that earlier ones define, in raw words too. */
static void record_definition(AsmParser *p)
{
    Inst inst = &p->a->words.items[p->start];
    if (p->raw && (!opcode_entry(inst_opcode(inst)) || inst_size(inst) < inst_first_operand(inst) ||
                   inst_size(inst) > p->a->words.count - p->start))
        return;
    Symbol *symbol = symbol_at(p, inst_result(inst));
    if (symbol == p->a->symbols.list.items)
        return;
    if (UNLIKELY(symbol->definition > BROKEN_DEFINITION) && !p->a->maps_instructions && !p->raw) {
        Inst first = definition_of(p, symbol);
        if ((inst_type(first) && inst_type(inst)) ||
            (opcode_is_type(inst_opcode(first)) && opcode_is_type(inst_opcode(inst))))
            refuse(p, p->result, "%.*s is defined twice", STR_ARG(p->result));
    }
    symbol->definition = p->start;
    if (p->a->reads_id_marks)
        symbols_mark(&p->a->symbols, inst_result(inst),
                     id_mark((Str){p->previous_end, (size_t)(p->lexer.word.data - p->previous_end)}));
    if (UNLIKELY(inst_opcode(inst) == OpExtInstImport) && !p->raw && !p->a->maps_instructions &&
        set_of_import(inst_string(inst, ExtInstImport_Name)) == KindUnknown)
        refuse(p, p->opcode, "the instruction set \"%s\" is unknown", inst_string(inst, ExtInstImport_Name).data);
}

COLD static void recover(AsmParser *p)
{
    if (starts_with(p->result, '%') && p->result.size > 1)
        symbol_at(p, symbol_of(&p->a->symbols, str_skip(p->result, 1)))->definition = BROKEN_DEFINITION;
    p->a->symbols.list.items[0].definition = 0;
    p->a->words.count = p->start;
    while (!lexer_at_instruction_end(&p->lexer))
        advance(p);
}

void asm_parse(Job *job, Assembly *a)
{
    Str text = a->map.source.text;
    AsmParser p = {.job = job, .a = a, .lexer = lexer_at(text, 0)};
    a->symbols = symbols_new(job->arena, text);
    vec_reserve(a->arena, &a->words, HEADER_WORDS + text.size / TEXT_PER_WORD);
    a->words.count = HEADER_WORDS;
    size_t earlier_errors = job->error_count;
    for (const char *fast_limit = asm_fast_limit(text); p.lexer.word.size;) {
        const char *rest = asm_fast_path(job->arena, a, p.lexer.word.data, fast_limit);
        if (rest != p.lexer.word.data)
            p.lexer = lexer_at(text, (size_t)(rest - text.data));
        p.start = a->words.count;
        p.opcode = p.result = (Str){0};
        p.raw = false;
        if (a->maps_instructions)
            vec_push(a->arena, &a->map.insts, (InstOrigin){p.start, (uint32_t)(p.lexer.word.data - text.data)});
        bool is_raw = starts_with(p.lexer.word, '!') && !lexer_at_result(&p.lexer);
        if (is_raw ? parse_raw_operands(&p) : parse_named(&p))
            record_definition(&p);
        else
            recover(&p);
    }
    if (job->error_count > earlier_errors)
        job_stop(job);
}
