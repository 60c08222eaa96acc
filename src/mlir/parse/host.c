/* Host code: the ops that stand beside a device's module, in dialects whose syntax whorl need not know.
 *
 * Such an op is kept as its text. It ends where, outside all brackets, a line or a closing brace is followed by what
 * can only start another op, a definition of an alias, or the end of the module. */
#include "mlir/parse/parser.h"

/* Whether the word occurs outside comments. */
static bool mentions(Str text, const char *word)
{
    Str wanted = str_of(word);
    const char *end = text.data + text.size;
    for (const char *at = text.data; (size_t)(end - at) >= wanted.size; at++) {
        if (at[0] == '/' && at[1] == '/')
            while (at + 1 < end && at[1] != '\n')
                at++;
        else if (at[0] == word[0] && !memcmp(at, word, wanted.size))
            return true;
    }
    return false;
}

bool mlir_has_host_code(Parser *p)
{
    if (!p->knows_of_host_code) {
        p->knows_of_host_code = true;
        p->has_host_code =
            mentions(p->piece, "gpu.module") || (p->wants_device_only && mentions(p->piece, "spirv.module"));
    }
    return p->has_host_code;
}

/* The name of the op that comes next, in either form; empty if it starts with its results. */
static Str next_op_name(const Parser *p)
{
    bool is_quoted = peek(p) == '"';
    return str_skip(mlir_peek_word(p, is_quoted), is_quoted);
}

static bool starts_an_item(Parser *p)
{
    Str name = next_op_name(p);
    if (peek(p) == '#' || peek(p) == '!') {
        Parser ahead = *p;
        advance(&ahead, mlir_peek_word(p, 1).size);
        return peek(&ahead) == '=';
    }
    return peek(p) == '%' || memchr(name.data, '.', name.size) || str_is(name, "module") || str_is(name, "func");
}

static Str skip_op(Parser *p)
{
    const char *start = p->at, *last = start;
    for (size_t depth = 0; p->at < p->end;) {
        char next = *p->at;
        bool closes = next == ')' || next == ']' || next == '}';
        if (closes && depth == 0)
            break;
        depth = depth + (next == '(' || next == '[' || next == '{') - closes;
        p->at = last = (next == '"' ? mlir_end_of_string(p, p->at) : p->at) + 1;
        if (peek(p) <= ' ' || peek(p) == '/')
            mlir_skip_space(p);
        if (depth == 0 && (next == '}' || memchr(last, '\n', (size_t)(p->at - last))) && starts_an_item(p))
            break;
        if (depth && p->at == p->end)
            mlir_error_at(p, (Str){start, 1}, "a bracket in this op is not closed");
    }
    return (Str){start, (size_t)(last - start)};
}

MlirOp *mlir_parse_host_op(Parser *p)
{
    Str name = next_op_name(p);
    bool is_device = str_starts_with(name, "spirv.") || str_starts_with(name, "spv.") || str_is(name, "module") ||
                     str_is(name, "builtin.module") || str_is(name, "gpu.module");
    bool is_resources = str_starts_with((Str){p->at, (size_t)(p->end - p->at)}, "{-#");
    if (is_device || !(is_resources || starts_an_item(p)) || !mlir_has_host_code(p))
        return NULL;
    MlirOp *op = mlir_op_new(p->tree, MLIR_host_code, 0, 0);
    op->offset = (uint32_t)(p->at - p->start);
    mlir_set(p->tree, op, "text", mlir_string_attr(p->tree, skip_op(p)));
    p->tree->needs_aliases = true;
    return op;
}
