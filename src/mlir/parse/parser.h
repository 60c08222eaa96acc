/* What the parser's files share.
 *
 * There are no tokens: the parser reads bytes, and always stands at the start of the next token, past white space and
 * comments. It stops at its first error. */
#ifndef WHORL_MLIR_PARSE_PARSER_H
#define WHORL_MLIR_PARSE_PARSER_H

#include "base/bits.h"
#include "mlir/dialect/enums.h"
#include "mlir/print/print.h"

/* A use of a value, before its type is known and its name looked up. */
typedef struct Use {
    Str name; /* With its '%'. */
    uint32_t result_index;
    const MlirType *type;
    MlirValue **operand; /* Once its op is made. */
} Use;

/* A name for an argument of the next region's first block. */
typedef struct NamedArgument {
    Str name;
    const MlirType *type;
    const MlirLocation *location;
} NamedArgument;

typedef struct DraftSuccessor {
    MlirBlock *block;
    MlirOperandRange uses;
} DraftSuccessor;

/* How much the parser's stacks hold. */
typedef struct Marks {
    uint32_t uses, types, attrs, successors, regions, arguments;
} Marks;

/* The op that is being read. Its parts lie on the parser's stacks, from its marks up; its types are its results'. */
typedef struct Draft {
    uint32_t code;
    const MlirShape *shape;
    Str name;
    Marks marks;
    MlirOperandRange ranges[MLIR_MAX_ARGUMENTS]; /* Among the parser's uses. */
    uint32_t storage_classes[2];
    bool is_old; /* Its syntax may leave out types that follow from its operands' definitions. */
} Draft;

typedef struct Alias {
    const MlirType *type;
    const MlirAttr *attr;
    MlirLocation *location; /* May be used before it is defined. */
    Str early_use;
    uint64_t size, early_uses; /* Its bytes with all aliases in it written out. */
    uint32_t depth;
} Alias;

typedef struct Scopes Scopes;
typedef struct KnownLine KnownLine;

typedef struct Parser {
    const char *at, *end, *start; /* `start` is that of the source. */
    MlirTree *tree;
    Arena *scratch;
    jmp_buf *retry; /* While it is set, an error leaves through it unreported. */
    uint32_t depth, deepest;
    uint64_t expanded; /* Bytes that aliases have stood for. */
    bool in_spirv_module;
    Str piece;
    bool at_file_level; /* Only builtin modules stand around the next op. */
    bool wants_device_only, knows_of_host_code, has_host_code;

    VEC(Use) uses;
    VEC(const MlirType *) types;
    VEC(MlirNamedAttr) attrs;
    VEC(DraftSuccessor) successors;
    VEC(MlirRegion) regions;
    VEC(NamedArgument) arguments;
    VEC(const MlirAttr *) items;
    VEC(MlirMember) members;
    VEC(uint64_t) numbers;
    VEC(const MlirType *) open_structs;

    StrMap alias_names, spelt_types, spelt_ops;
    uint64_t changed_shapes[BITS_WORDS(MLIR_SHAPE_COUNT)]; /* They have had other syntaxes. */
    VEC(Alias *) aliases;
    Scopes *scopes;
    KnownLine **known_lines, *previous_line;
    bool has_looked_up_value; /* The op being read took a type from a value's definition, which its text lacks. */
} Parser;

/* text.c: bytes, words, strings and numbers. */

/* Fails at a piece of the text. */
COLD PRINTF_LIKE(3) _Noreturn void mlir_error_at(const Parser *p, Str where, const char *format, ...);
/* Fails with "expected WHAT" at the next token, or after the last one if that ended a line. */
COLD _Noreturn void mlir_expected(const Parser *p, const char *what);
COLD _Noreturn void mlir_expected_char(const Parser *p, char c);
void mlir_skip_space(Parser *p);

static inline char peek(const Parser *p)
{
    return p->at < p->end ? *p->at : '\0';
}

static inline Str here(const Parser *p)
{
    return (Str){p->at, p->at < p->end};
}

static inline void advance(Parser *p, size_t size)
{
    p->at += size;
    if (peek(p) == ' ')
        p->at++;
    if (peek(p) <= ' ' || peek(p) == '/')
        mlir_skip_space(p);
}

static inline bool accept(Parser *p, char c)
{
    if (peek(p) != c)
        return false;
    advance(p, 1);
    return true;
}

static inline void expect(Parser *p, char c)
{
    if (UNLIKELY(!accept(p, c)))
        mlir_expected_char(p, c);
}

/* The bare word that starts `skip` bytes ahead, with those bytes; just those if there is none. */
Str mlir_peek_word(const Parser *p, size_t skip);
Str mlir_parse_word(Parser *p, const char *what);
bool mlir_accept_word(Parser *p, const char *word);
void mlir_expect_word(Parser *p, const char *word);
bool mlir_accept_arrow(Parser *p);
/* Given the sigil of `%name` or `^name`. */
static inline const char *mlir_end_of_local_name(const char *at, const char *end)
{
    if (++at < end && is_digit(*at))
        while (++at < end && is_digit(*at))
            continue;
    else
        while (at < end && mlir_is_suffix_char(*at))
            at++;
    return at;
}

/* `%name` or `^name`, with its sigil. */
Str mlir_parse_local_name(Parser *p, char sigil);
Str mlir_parse_string(Parser *p);
/* The closing quote of the string that opens at `start`. */
const char *mlir_end_of_string(const Parser *p, const char *start);
/* `@name` or `@"name"`, without the '@'. */
Str mlir_parse_symbol(Parser *p);
/* A number's text, with its sign. */
Str mlir_parse_literal(Parser *p);
/* The bits of a literal as an integer, an index or a float. */
uint64_t mlir_literal_bits(Parser *p, Str literal, const MlirType *type);
uint32_t mlir_parse_u32(Parser *p);
/* Passes a bracket with all that it holds, and returns the text from `from` to its end. */
Str mlir_skip_brackets(Parser *p, const char *from);
/* A value of an enum: a word, or words joined by '|'; or the same in quotes. */
uint32_t mlir_parse_enum_word(Parser *p, Kind kind);
uint32_t mlir_parse_enum_string(Parser *p, Kind kind);
/* Around whatever nests. */
void mlir_descend(Parser *p);

static inline void ascend(Parser *p)
{
    p->depth--;
}

/* Goes on to the next item of a list that ends in `closing`, or past that end. */
static inline bool next_item(Parser *p, char closing, bool is_first)
{
    if (is_first)
        return !accept(p, closing);
    if (accept(p, ','))
        return true;
    expect(p, closing);
    return false;
}

#define EACH_ITEM(p, closing) for (bool is_first = true; next_item(p, closing, is_first); is_first = false)

/* types.c */

const MlirType *mlir_parse_type(Parser *p);
/* These push types on the parser's stack: `a, b`; and `(a, b)`, `()` or `a`. */
void mlir_parse_types(Parser *p);
void mlir_parse_result_types(Parser *p);
/* Pops `input_count` inputs and then the results, all from `mark` up. */
const MlirType *mlir_pop_function_type(Parser *p, uint32_t mark, uint32_t input_count);
/* Pushes the sizes before a shaped type's element on the stack of numbers, and returns how many. */
uint32_t mlir_parse_dimensions(Parser *p, bool may_scale);
/* The same for exactly `count` sizes of 32 bits. */
void mlir_parse_sizes(Parser *p, uint32_t *sizes, uint32_t count);

/* shaped.c: what follows the word that starts each of these. */

const MlirType *mlir_parse_memref(Parser *p, Str word);
const MlirType *mlir_parse_mma_matrix(Parser *p);
const MlirAttr *mlir_parse_strided(Parser *p);

/* affine.c */

/* A map, `(d0)[s0] -> (d0 + s0)`, or a set, without the word and the brackets around it. */
const MlirAttr *mlir_parse_affine(Parser *p, MlirAttrKind kind);
void mlir_parse_affine_indices(Parser *p, Draft *draft);
void mlir_parse_affine_loop_head(Parser *p, Draft *draft);
/* The map that picks the last of its dimensions. */
const MlirAttr *mlir_minor_identity_map(Parser *p, uint32_t dimensions, uint32_t results);

/* attrs.c and aliases.c */

const MlirAttr *mlir_parse_attr(Parser *p);
/* An attribute without what its form implies: the reverse of mlir_put_short_attr. */
const MlirAttr *mlir_parse_short_attr(Parser *p, MlirForm form, Kind kind);
/* What follows `dense` or `sparse`. Its type follows in the text, unless it is given. */
const MlirAttr *mlir_parse_dense(Parser *p, Str word, const MlirType *type);
/* Pushes the entries of `{...}` on the stack of attributes. */
void mlir_parse_entries(Parser *p);
/* Pops them from `mark` up, into the tree's arena. Fails if two have one name. */
const MlirAttrList *mlir_pop_entries(Parser *p, uint32_t mark, Str where);
const MlirAttr *mlir_pop_array(Parser *p, uint32_t mark);
/* Pops the stack of numbers into an attribute of MLIR_ATTR_DENSE or MLIR_ATTR_DENSE_ARRAY. */
const MlirAttr *mlir_pop_elements(Parser *p, uint32_t mark, MlirAttrKind kind, const MlirType *type);
/* The same into one of another kind, which is printed as `text`. */
const MlirAttr *mlir_pop_spelt_elements(Parser *p, uint32_t mark, MlirAttrKind kind, Str text);
/* What follows `#spirv.` or another dialect's prefix. */
const MlirAttr *mlir_parse_dialect_attr(Parser *p);

/* `loc(...)` if it comes next, or else NULL. */
const MlirLocation *mlir_parse_location(Parser *p);
void mlir_parse_alias_definition(Parser *p);
/* The alias whose name, with its '!' or '#', comes next. */
const Alias *mlir_parse_alias(Parser *p);
void mlir_check_aliases(Parser *p);

/* scopes.c: the names of values and blocks. */

typedef struct Scope {
    uint32_t values, blocks, early_uses;
} Scope;

Scopes *mlir_scopes_new(Arena *arena);
Scope mlir_open_scope(Parser *p);
/* At the end of an isolated region, no later definition can serve a use in it. */
void mlir_close_scope(Parser *p, Scope scope, bool is_isolated);
/* Names `count` values that lie side by side. */
void mlir_define_values(Parser *p, Str name, MlirValue *values, uint32_t count);
/* Sets `*operand` now, or once the value is defined. */
void mlir_resolve_use(Parser *p, const Use *use, MlirValue **operand);
/* The value if it is defined by now, or else NULL. */
MlirValue *mlir_known_value(Parser *p, const Use *use);
MlirBlock *mlir_name_block(Parser *p, Str name, bool is_definition);

/* ops.c, syntax.c and pieces.c */

/* Pushes a use on the parser's stack. */
void mlir_parse_use(Parser *p);
void mlir_parse_successor(Parser *p);
/* Pushes a region, whose first block takes the draft's named arguments. */
void mlir_parse_region(Parser *p, const Draft *draft);
MlirOp *mlir_parse_generic(Parser *p);
/* Reads the draft's custom form, and gives each use and result its type. */
void mlir_parse_syntax(Parser *p, Draft *draft, const char *syntax);
void mlir_parse_piece(Parser *p, Draft *draft, MlirPiece piece);
/* `(types) -> types`: gives the uses their types, and pushes those of the results. */
void mlir_parse_operation_type(Parser *p, MlirOperandRange uses);

/* lines.c */

/* Reads what follows an op's results, if an earlier line had the same text but for its values. Otherwise it gives NULL,
 * and the op that is then parsed in full should be learnt. */
MlirOp *mlir_copy_known_line(Parser *p);
void mlir_learn_line(Parser *p, const MlirOp *op);

/* Pushes the types of `(%a: i32 {...}, ...)`, and its names as arguments. Its attributes become the op's, as `name`. */
void mlir_parse_parameters(Parser *p, Str name, bool may_be_named);
/* Pushes the names as arguments, the initial values as uses, and their types as those of the results. */
MlirOperandRange mlir_parse_iter_args(Parser *p, const Draft *draft);

/* device.c and host.c */

void mlir_parse_own_piece(Parser *p, Draft *draft);
void mlir_parse_mixed_list(Parser *p, Draft *draft);
bool mlir_has_host_code(Parser *p);
/* The next op of the file as text, or NULL if it is no host code. */
MlirOp *mlir_parse_host_op(Parser *p);

static inline void push_attr(Parser *p, Str name, const MlirAttr *value)
{
    vec_push(p->scratch, &p->attrs, (MlirNamedAttr){name, value});
}

static inline void push_number(Parser *p, uint64_t number)
{
    vec_push(p->scratch, &p->numbers, number);
}

static inline uint64_t mlir_parse_i64(Parser *p)
{
    return mlir_literal_bits(p, mlir_parse_literal(p), mlir_integer_type(p->tree, 64, MLIR_SIGNLESS));
}

static inline void push_type(Parser *p, const MlirType *type)
{
    vec_push(p->scratch, &p->types, type);
}

static inline const MlirAttr *draft_attr(const Parser *p, const Draft *draft, Str name)
{
    uint32_t count = p->attrs.count - draft->marks.attrs;
    return count ? mlir_find_named(&p->attrs.items[draft->marks.attrs], count, name) : NULL;
}

static inline Use *draft_use(const Parser *p, const Draft *draft, uint32_t argument)
{
    return &p->uses.items[draft->ranges[argument].first];
}

/* old.c: the spellings of earlier releases. */

/* Stands for an op that is read and dropped. */
#define MLIR_DROPPED UINT32_MAX

/* Fills `changed_shapes`, before the first op is read. */
void mlir_record_changed_shapes(Parser *p);
/* The op that a name in custom form stands for, in any release; MLIR_CODE_COUNT if there is none. */
uint32_t mlir_code_of_spelling(Parser *p, Str name);
/* "spv.x" as "spirv.x"; any other name as it is. */
Str mlir_modern_prefix(Parser *p, Str name);
/* Reads the draft's custom form in today's syntax, or else in an earlier one. */
void mlir_parse_custom(Parser *p, Draft *draft);

#endif
