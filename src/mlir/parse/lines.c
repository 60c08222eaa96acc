/* A short way to parse most ops. Apart from the names of values, a file repeats a few lines many times. So a line is
 * cut at those names and looked up by a hash of the rest. If an earlier line had the same text there, its op is copied.
 * Runs of lines repeat too, so the line that last came after the previous one is tried before any hashing. */
#include "mlir/parse/parser.h"

#include <whorl/limits.h>

enum { KNOWN_LINE_COUNT = 512, MOST_USES = 4, LONGEST_LINE = 1024, WORD = sizeof(uint64_t) };
/* After the known lines comes the one that is being read. */
enum { PENDING = KNOWN_LINE_COUNT };

/* From an op's name to the end of its line, or to its location. */
typedef struct LinePattern {
    Str between[MOST_USES + 1]; /* Before, between and after the names. */
    uint32_t use_count;
} LinePattern;

struct KnownLine {
    LinePattern line;
    bool is_cut;
    uint32_t place; /* By its hash. */
    const MlirOp *op;
    KnownLine *follower; /* Or NULL. It may have been replaced by another line since. */
    uint64_t expanded;   /* Bytes that aliases stand for in it; while it is pending, before it. */
    char next;           /* The first byte of the token after it, which ended its optional parts. */
    struct {
        const MlirType *type;
        uint32_t result_index, operand;
    } uses[MOST_USES];
};

static Str name_after(const LinePattern *line, uint32_t use)
{
    const char *start = line->between[use].data + line->between[use].size;
    return (Str){start, (size_t)(line->between[use + 1].data - start)};
}

static const char *end_of(const LinePattern *line)
{
    return line->between[line->use_count].data + line->between[line->use_count].size;
}

/* The top bit of the first byte of the word that is `c`, and perhaps of later bytes. */
static inline uint64_t find_byte(uint64_t word, char c)
{
    const uint64_t ones = UINT64_MAX / UINT8_MAX, others = word ^ ones * (uint8_t)c;
    return (others - ones) & ~others & ones << 7;
}

/* Goes to the next '%', '\n' or '(', a word at a time, and hashes the bytes before it. NULL if none comes before
 * `limit`. */
static inline const char *scan_text(const char *at, const char *limit, uint64_t *hash)
{
    for (uint64_t word; at < limit; at += WORD) {
        memcpy(&word, at, WORD);
        uint64_t found = find_byte(word, '%') | find_byte(word, '\n') | find_byte(word, '(');
        *hash = hash_mix(*hash, found ? word & ((found & -found) / 128 - 1) : word);
        if (found)
            return at + __builtin_ctzll(found) / 8;
    }
    return NULL;
}

/* False if the line is too long, has too many uses or is too near the end of the text. */
static inline bool cut_line(const Parser *p, LinePattern *line, uint64_t *hash)
{
    if (p->end - p->at <= WORD)
        return false;
    const char *start = p->at, *at = start, *limit = at + MIN(p->end - at - WORD, LONGEST_LINE);
    for (line->use_count = 0; (at = scan_text(at, limit, hash));) {
        bool is_location = *at == '(' && at - start >= 4 && memcmp(at - 4, " loc", 4) == 0;
        if (*at == '(' && !is_location) {
            at++;
            continue;
        }
        line->between[line->use_count] = (Str){start, (size_t)(at - start) - (is_location ? 4 : 0)};
        if (*at != '%')
            return true;
        start = mlir_end_of_local_name(at, p->end);
        if (start == at + 1 || line->use_count++ == MOST_USES)
            return false;
        at = start;
    }
    return false;
}

static inline bool same_text(const LinePattern *a, const LinePattern *b)
{
    if (a->use_count != b->use_count)
        return false;
    for (uint32_t i = 0; i <= a->use_count; i++)
        if (!str_equal(a->between[i], b->between[i]))
            return false;
    return true;
}

/* The same as cut_line and same_text together, for one line that is expected. */
static inline bool cut_like(const Parser *p, const LinePattern *expected, LinePattern *line)
{
    const char *at = p->at;
    for (uint32_t i = 0;; i++) {
        Str text = expected->between[i];
        line->between[i] = (Str){at, text.size};
        if ((size_t)(p->end - at) <= text.size || !str_equal(line->between[i], text))
            return false;
        at += text.size;
        if (i == expected->use_count)
            break;
        const char *name = at;
        at = mlir_end_of_local_name(name, p->end);
        if (*name != '%' || at == name + 1)
            return false;
    }
    line->use_count = expected->use_count;
    return *at == '\n' || str_starts_with((Str){at, (size_t)(p->end - at)}, " loc(");
}

/* NULL if what follows the line may belong to the op. */
static inline MlirOp *copy_op(Parser *p, const KnownLine *known, const LinePattern *line)
{
    const char *start = p->at;
    p->at = end_of(line);
    mlir_skip_space(p);
    if (peek(p) != known->next || p->expanded + known->expanded > WHORL_MAX_INPUT_SIZE) {
        p->at = start;
        return NULL;
    }
    p->expanded += known->expanded;
    MlirOp *op = mlir_op_new(p->tree, known->op->code, line->use_count, known->op->result_count);
    op->offset = (uint32_t)(start - p->start);
    op->attrs = known->op->attrs;
    for (uint32_t i = 0; i < op->result_count; i++)
        op->results[i].type = known->op->results[i].type;
    for (uint32_t i = 0; i < line->use_count; i++) {
        Use use = {name_after(line, i), known->uses[i].result_index, known->uses[i].type};
        mlir_resolve_use(p, &use, &mlir_operands(op)[known->uses[i].operand]);
    }
    return op;
}

/* Whether the op that was just read is all of the line, and its uses are the line's. They still lie past the top of the
 * parser's stack. */
static bool learn_uses(Parser *p, KnownLine *known, const MlirOp *op)
{
    const char *after = p->at;
    p->at = end_of(&known->line);
    mlir_skip_space(p);
    bool is_whole_line = p->at == after;
    p->at = after;
    if (!is_whole_line || op->control->region_count || op->control->successor_count ||
        op->operand_count != known->line.use_count)
        return false;
    for (uint32_t i = 0; i < op->operand_count; i++) {
        const Use *use = &p->uses.items[p->uses.count + i];
        if (use->name.data != name_after(&known->line, i).data)
            return false;
        known->uses[i].type = use->type;
        known->uses[i].result_index = use->result_index;
        known->uses[i].operand = (uint32_t)(use->operand - mlir_operands(op));
    }
    return true;
}

MlirOp *mlir_copy_known_line(Parser *p)
{
    if (UNLIKELY(!p->known_lines)) {
        p->known_lines = NEW_ARRAY(p->scratch, KnownLine *, PENDING + 1);
        p->known_lines[PENDING] = NEW(p->scratch, KnownLine);
    }
    KnownLine *pending = p->known_lines[PENDING];
    KnownLine *previous = p->previous_line, *known = previous ? previous->follower : NULL;
    MlirOp *op = known && cut_like(p, &known->line, &pending->line) ? copy_op(p, known, &pending->line) : NULL;
    if (op) {
        p->previous_line = known;
        return op;
    }
    pending->expanded = p->expanded;
    p->has_looked_up_value = false;
    uint64_t hash = 0;
    pending->is_cut = cut_line(p, &pending->line, &hash);
    pending->place = (uint32_t)(hash % KNOWN_LINE_COUNT);
    known = pending->is_cut ? p->known_lines[pending->place] : NULL;
    op = known && same_text(&known->line, &pending->line) ? copy_op(p, known, &pending->line) : NULL;
    if (op && previous)
        previous->follower = known;
    if (op)
        p->previous_line = known;
    return op;
}

void mlir_learn_line(Parser *p, const MlirOp *op)
{
    KnownLine *known = p->known_lines[PENDING], **place = &p->known_lines[known->place];
    if (!known->is_cut || p->has_looked_up_value || !learn_uses(p, known, op))
        return;
    known->expanded = p->expanded - known->expanded;
    known->next = peek(p);
    known->op = op;
    known->follower = NULL;
    if (!*place)
        *place = NEW_UNSET(p->scratch, KnownLine, 1);
    **place = *known;
}
