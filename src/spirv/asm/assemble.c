/* A whole text as a binary: its header, from the comments that it starts with, and its ids' final numbers. */
#include "spirv/asm/asm.h"
#include "spirv/asm/lexer.h"
#include "spirv/asm/literals.h"
#include "spirv/asm/parse.h"
#include "spirv/grammar/environment.h"

typedef struct Preamble {
    uint32_t version; /* 0 if it states none. */
    bool is_lossless, has_exact_bound;
    uint32_t generator, bound, schema;
} Preamble;

static uint32_t parse_mark_number(Job *job, const Source *source, Lexer *lexer)
{
    uint64_t number;
    if (!parse_c_integer(lexer->word, &number) || number > UINT32_MAX)
        fail(job, place_of_part(source, lexer->word), "the whorl-format line needs a number of 32 bits here");
    lexer_advance(lexer);
    return (uint32_t)number;
}

static uint32_t *field_named(Preamble *preamble, Str key)
{
    if (str_is(key, "generator"))
        return &preamble->generator;
    if (str_is(key, "schema"))
        return &preamble->schema;
    return str_is(key, "bound") || str_is(key, "exact-bound") ? &preamble->bound : NULL;
}

/* mark: "; whorl-format" version (key number)* */
static void parse_format_mark(Job *job, const Source *source, Str line, Preamble *preamble)
{
    Lexer lexer = lexer_at(line, strlen(ASM_FORMAT_MARK));
    Str version = lexer.word;
    if (parse_mark_number(job, source, &lexer) != ASM_FORMAT_VERSION)
        fail_unsupported(job, place_of_part(source, version), "this release of whorl does not know format %.*s",
                         STR_ARG(version));
    preamble->is_lossless = true;
    while (lexer.word.size) {
        Str key = lexer.word;
        preamble->has_exact_bound |= str_is(key, "exact-bound");
        uint32_t *field = field_named(preamble, key);
        if (!field)
            fail(job, place_of_part(source, key), "the whorl-format line has no key '%.*s'", STR_ARG(key));
        lexer_advance(&lexer);
        *field = parse_mark_number(job, source, &lexer);
    }
}

/* Passed over as a comment, a mark that an editor has spaced anew would change the module's ids and header unseen. */
static bool is_misspaced_mark(Str comment)
{
    for (comment = str_skip(comment, 1);
         comment.size && (is_space(*comment.data) || (uint8_t)*comment.data > INT8_MAX);)
        comment = str_skip(comment, 1);
    return str_starts_with(comment, "whorl-format");
}

static uint32_t stated_version(Str line)
{
    static const char prefix[] = "; Version: 1.";
    Str rest = str_skip(line, strlen(prefix));
    if (!str_starts_with(line, prefix) || rest.size == 0 || (rest.size > 1 && is_digit(rest.data[1])))
        return 0;
    return rest.data[0] >= '0' && rest.data[0] <= '0' + LATEST_MINOR_VERSION
               ? WHORL_SPIRV_VERSION(1, rest.data[0] - '0')
               : 0;
}

static Preamble parse_preamble(Job *job, const Source *source, bool reads_marks)
{
    Preamble preamble = {.generator = WHORL_GENERATOR};
    const char *end = source->text.data + source->text.size;
    for (const char *at = source->text.data; at < end && (is_space(*at) || *at == ';');) {
        Str line = {at, *at == ';' ? (size_t)(skip_comment(at, end) - at) : 1};
        if (!preamble.version)
            preamble.version = stated_version(line);
        if (reads_marks && str_starts_with(line, ASM_FORMAT_MARK))
            parse_format_mark(job, source, line, &preamble);
        else if (reads_marks && is_misspaced_mark(line))
            fail(job, place_of_part(source, line),
                 "this line must start with \"" ASM_FORMAT_MARK "\", with plain spaces");
        at += line.size;
    }
    return preamble;
}

/* Writes the header, and gives the ids their final numbers. Returns those, or NULL if they are the first ones. */
static const Id *finish(Assembly *a, Preamble preamble)
{
    uint32_t *words = a->words.items, count = a->symbols.list.count, bound = count;
    const Id *numbers = NULL;
    if (a->records_id_words) {
        numbers = symbols_renumber(&a->symbols, MAX(preamble.bound, 1));
        VEC_EACH(uint32_t, at, &a->id_words)
            words[*at] = numbers[words[*at]];
        bound = MAX(preamble.bound, 1);
        for (Id i = 1; i < count; i++)
            bound = MAX(bound, numbers[i] + 1);
    }
    words[HEADER_MAGIC] = SPIRV_MAGIC;
    words[HEADER_VERSION] = preamble.version;
    words[HEADER_GENERATOR] = preamble.generator;
    words[HEADER_BOUND] = preamble.has_exact_bound ? preamble.bound : bound;
    words[HEADER_SCHEMA] = preamble.schema;
    return numbers;
}

Words asm_assemble(Job *job, const Source *source, const WhorlAssembleOptions *options)
{
    Preamble preamble = parse_preamble(job, source, false);
    if (options->env || !preamble.version)
        preamble.version = whorl_env_spirv_version(options->env);
    Assembly a = {
        .arena = job->arena,
        .map.source = *source,
        .records_id_words = options->preserve_numeric_ids,
        .minor_version = version_minor(preamble.version),
    };
    asm_parse(job, &a);
    finish(&a, preamble);
    return a.words;
}

Module *asm_read(Arena *arena, const Source *source, WhorlEnv env)
{
    Preamble preamble = parse_preamble(arena->job, source, true);
    if (!preamble.version)
        preamble.version = whorl_env_spirv_version(env);
    Assembly a = {
        .arena = arena,
        .map = {.source = *source, .is_assembly = true},
        .maps_instructions = true,
        .records_id_words = preamble.is_lossless,
        .reads_id_marks = preamble.is_lossless,
        .minor_version = NO_VERSION,
    };
    asm_parse(arena->job, &a);
    const Id *numbers = finish(&a, preamble);
    vec_reserve(arena, &a.map.ids, a.symbols.list.count);
    for (Id i = 1; i < a.symbols.list.count; i++)
        vec_push(arena, &a.map.ids, (IdOrigin){numbers ? numbers[i] : i, symbol_name(&a.symbols, i)});
    return module_from_words(arena, a.words.items, a.words.count, &a.map);
}
