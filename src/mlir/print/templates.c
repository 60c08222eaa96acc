/* Ops with one key differ only in the names of their values. The second such op is printed into a template, with holes
 * for those names, and each later one takes only a few copies. */
#include "mlir/print/ops.h"
#include "mlir/tree/key.h"

#include <assert.h>

enum { TEMPLATE_COUNT = 256, LONGEST_TEMPLATE = 400, COPIED_AT_ONCE = 32 };

typedef struct Hole {
    uint16_t at, operand;
} Hole;

struct Template {
    MlirOpKey key;
    bool is_made;
    uint16_t size; /* 0 if the text is too long. */
    uint16_t hole_count;
    Hole holes[MLIR_KEY_OPERANDS];
    char text[LONGEST_TEMPLATE + COPIED_AT_ONCE];
};

void mlir_leave_hole(OpPrinter *printer, MlirValue *const *operand)
{
    Template *template = printer->template;
    assert(template->hole_count < MLIR_KEY_OPERANDS);
    template->holes[template->hole_count++] =
        (Hole){(uint16_t)text_size(printer->out), (uint16_t)(operand - printer->template_operands)};
}

static void make_template(OpPrinter *printer, const MlirOp *op, Template *template)
{
    Text *out = printer->out, *text = &printer->template_text;
    text->next = text->start;
    printer->out = printer->base.out = text;
    printer->template = template;
    printer->template_operands = mlir_operands(op);
    template->hole_count = 0;
    mlir_print_form(printer, op);
    printer->template = NULL;
    printer->out = printer->base.out = out;

    template->is_made = true;
    template->size = text_size(text) <= LONGEST_TEMPLATE ? (uint16_t)text_size(text) : 0;
    memcpy(template->text, text->start, template->size);
}

/* It may read and write up to COPIED_AT_ONCE bytes too many. */
static inline char *copy_roughly(char *to, const char *from, size_t size)
{
    size_t done = 0;
    do
        memcpy(to + done, from + done, COPIED_AT_ONCE);
    while ((done += COPIED_AT_ONCE) < size);
    return to + size;
}

bool mlir_print_by_template(OpPrinter *printer, const MlirOp *op)
{
    if (!mlir_has_key(op))
        return false;
    if (UNLIKELY(!printer->templates))
        printer->templates = NEW_ARRAY(printer->base.arena, Template *, TEMPLATE_COUNT);
    Template **place = &printer->templates[mlir_key_hash(op) % TEMPLATE_COUNT], *template = *place;
    if (UNLIKELY(!template || !mlir_key_matches(&template->key, op))) {
        template = *place = template ? template : NEW(printer->base.arena, Template);
        mlir_key_set(&template->key, op);
        template->is_made = false;
        return false;
    }
    if (UNLIKELY(!template->is_made))
        make_template(printer, op, template);
    if (!template->size)
        return false;

    char *at = text_reserve(printer->out, sizeof template->text + (size_t)MLIR_KEY_OPERANDS * LONGEST_VALUE_NAME);
    size_t done = 0;
    for (const Hole *hole = template->holes; hole != template->holes + template->hole_count; done = hole++->at)
        at = write_value(printer, copy_roughly(at, template->text + done, hole->at - done),
                         mlir_operands(op)[hole->operand]);
    printer->out->next = copy_roughly(at, template->text + done, template->size - done);
    return true;
}
