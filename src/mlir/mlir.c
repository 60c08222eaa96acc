/* Reading a file whole, or piece by piece with the diagnostics that its comments expect. */
#include "mlir/mlir.h"

#include "mlir/expectations.h"
#include "mlir/parse/parse.h"
#include "mlir/verify/verify.h"

#define SPLIT_MARKER "// -----"

static MlirTree *read_piece(Job *job, Arena *arena, const Source *source, Str piece, bool wants_device_only)
{
    MlirTree *tree = mlir_parse(job, arena, source, piece, wants_device_only);
    mlir_verify(tree);
    return tree;
}

MlirTree *mlir_read(Job *job, Arena *arena, const Source *source)
{
    return read_piece(job, arena, source, source->text, true);
}

typedef struct Piece {
    const Source *source;
    Str text;
    const MlirRewrite *rewrite;
    Arena *arena;
    Text *out;
} Piece;

static void rewrite_piece(Job *job, void *data)
{
    const Piece *piece = data;
    MlirTree *tree = read_piece(job, piece->arena, piece->source, piece->text, false);
    if (piece->rewrite->transform)
        piece->rewrite->transform(tree, piece->rewrite->data);
    job_stop_if_failed(job);
    mlir_print(tree, piece->out);
}

/* The text up to the next marker. A piece starts with its own marker, which is a comment. */
static Str first_piece(Str text)
{
    size_t size = text.size != 0;
    while (size < text.size && !str_starts_with(str_skip(text, size), SPLIT_MARKER))
        size++;
    return (Str){text.data, size};
}

void mlir_rewrite(Job *job, const Source *source, const MlirRewrite *rewrite, Text *out)
{
    Piece piece = {source, source->text, rewrite, arena_new(job), out};
    if (!rewrite->split_input_file && !rewrite->verify_diagnostics) {
        rewrite_piece(job, &piece);
        return;
    }
    Text gathered = text_in(job->arena);
    piece.out = &gathered;
    uint32_t line = 1;
    for (Str rest = source->text;; rest = str_skip(rest, piece.text.size)) {
        piece.text = rewrite->split_input_file ? first_piece(rest) : rest;
        if (rewrite->verify_diagnostics)
            mlir_expect_diagnostics(job, source, piece.text, &line, rewrite_piece, &piece);
        else
            job_attempt(job, rewrite_piece, &piece);
        arena_clear(piece.arena);
        if (piece.text.size == rest.size)
            break;
        put(&gathered, SPLIT_MARKER "\n");
    }
    job_stop_if_failed(job);
    put_str(out, text_str(&gathered));
}
