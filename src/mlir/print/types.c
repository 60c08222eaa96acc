/* Types as text.
 *
 * Each type is spelt once and then copied. A large one gets an alias, or a tree of structs would grow exponentially.
 * Inside a recursive struct a type's text depends on the structs that are open around it, so there nothing is kept. */
#include "mlir/dialect/enums.h"
#include "mlir/print/print.h"

#include <whorl/limits.h>

enum { LONGEST_IN_MESSAGE = 300, SMALL_DEPTH = 4, FEW_MEMBERS = 3 };
/* The longest text without an alias: of a large type, and of any. */
enum { LONGEST_LARGE_TYPE = 80, LONGEST_TYPE = 4096 };

bool mlir_type_is_large(const MlirType *type)
{
    if (type->kind == MLIR_TYPE_STRUCT && type->name.size)
        return true;
    if (type->kind == MLIR_TYPE_STRUCT || type->kind == MLIR_TYPE_LLVM_STRUCT)
        return type->depth > SMALL_DEPTH || type->member_count > FEW_MEMBERS;
    return type->depth > 2 * SMALL_DEPTH;
}

static void put_word(Text *out, Kind kind, uint32_t value)
{
    put(out, ", ");
    mlir_put_enum(out, kind, value);
}

static void put_shape(Text *out, const MlirType *type)
{
    for (uint32_t i = 0; i < type->rank; i++) {
        if (type->shape[i] == MLIR_DYNAMIC)
            put_char(out, '?');
        else if (type->shape[i] < 0)
            put_format(out, "[%lld]", (long long)-type->shape[i]);
        else
            put_signed(out, type->shape[i]);
        put_char(out, 'x');
    }
}

static void put_members(MlirPrinter *printer, const MlirMember *members, uint32_t count)
{
    put_char(printer->out, '(');
    for (uint32_t i = 0; i < count; i++) {
        mlir_put_comma(printer->out, i);
        mlir_put_type(printer, members[i].type);
    }
    put_char(printer->out, ')');
}

static void put_function(MlirPrinter *printer, const MlirType *type)
{
    uint32_t result_count = type->member_count - type->count;
    const MlirMember *results = result_count ? &type->members[type->count] : NULL;
    put_members(printer, type->members, type->count);
    put(printer->out, " -> ");
    if (result_count == 1 && results->type->kind != MLIR_TYPE_FUNCTION)
        mlir_put_type(printer, results->type);
    else
        put_members(printer, results, result_count);
}

static void put_decorations(MlirPrinter *printer, const MlirDecoration *decorations, uint32_t count, bool follow)
{
    for (uint32_t i = 0; i < count; i++) {
        mlir_put_comma(printer->out, i + follow);
        mlir_put_enum(printer->out, KindDecoration, decorations[i].decoration);
        const MlirAttr *value = decorations[i].value;
        if (!value)
            continue;
        put_char(printer->out, '=');
        mlir_put_item(printer, value);
    }
}

static void put_struct_body(MlirPrinter *printer, const MlirType *type)
{
    Text *out = printer->out;
    put_char(out, '(');
    for (uint32_t i = 0; i < type->member_count; i++) {
        const MlirMember *member = &type->members[i];
        mlir_put_comma(out, i);
        mlir_put_type(printer, member->type);
        if (!type->has_offsets && !member->decoration_count)
            continue;
        put(out, " [");
        if (type->has_offsets)
            put_unsigned(out, member->offset);
        put_decorations(printer, member->decorations, member->decoration_count, type->has_offsets);
        put_char(out, ']');
    }
    put_char(out, ')');
    put_decorations(printer, type->decorations, type->decoration_count, true);
}

static void put_struct(MlirPrinter *printer, const MlirType *type)
{
    put(printer->out, "!spirv.struct<");
    put_str(printer->out, type->name);
    if (!type->name.size) {
        put_struct_body(printer, type);
    } else if (printer->aliases && printer->open_at.items[type->index]) {
        printer->outermost = MIN(printer->outermost, printer->open_at.items[type->index]);
    } else if (printer->aliases) {
        printer->open_at.items[type->index] = printer->type_depth;
        put(printer->out, ", ");
        put_struct_body(printer, type);
        printer->open_at.items[type->index] = 0;
    }
}

/* NAME<COUNT x ELEMENT */
static void put_counted(MlirPrinter *printer, const char *name, const char *times, const MlirType *type)
{
    put(printer->out, name);
    put_unsigned(printer->out, type->count);
    put(printer->out, times);
    mlir_put_type(printer, type->element);
}

static void put_around_element(MlirPrinter *printer, const char *name, const MlirType *type)
{
    put(printer->out, name);
    put_shape(printer->out, type);
    mlir_put_type(printer, type->element);
}

/* A type with parameters, up to its last '>'. */
static void put_parameterized(MlirPrinter *printer, const MlirType *type)
{
    Text *out = printer->out;
    switch (type->kind) {
    case MLIR_TYPE_VECTOR: put_counted(printer, "vector<", "x", type); break;
    case MLIR_TYPE_MATRIX: put_counted(printer, "!spirv.matrix<", " x ", type); break;
    case MLIR_TYPE_LLVM_ARRAY: put_counted(printer, "!llvm.array<", " x ", type); break;
    case MLIR_TYPE_SAMPLED_IMAGE: put_around_element(printer, "!spirv.sampled_image<", type); break;
    case MLIR_TYPE_STRUCT: put_struct(printer, type); break;
    case MLIR_TYPE_SHAPED:
        put_str(out, type->name);
        put_around_element(printer, "<", type);
        break;
    case MLIR_TYPE_MEMREF:
        put_around_element(printer, "memref<", type);
        for (uint32_t i = 0; i < type->decoration_count; i++) {
            if (type->decorations[i].value) {
                put(out, ", ");
                mlir_put_item(printer, type->decorations[i].value);
            }
        }
        break;
    case MLIR_TYPE_MMA_MATRIX:
        put_format(out, "!gpu.mma_matrix<%ux%ux", type->cooperative.rows, type->cooperative.columns);
        mlir_put_type(printer, type->element);
        put_format(out, ", \"%cOp\"", (char)('A' + type->cooperative.use));
        break;
    case MLIR_TYPE_TENSOR_ARM:
        put_around_element(printer, type->rank ? "!spirv.arm.tensor<" : "!spirv.arm.tensor<*x", type);
        break;
    case MLIR_TYPE_POINTER:
        put_around_element(printer, "!spirv.ptr<", type);
        put_word(out, KindStorageClass, type->storage_class);
        break;
    case MLIR_TYPE_ARRAY:
    case MLIR_TYPE_RUNTIME_ARRAY:
        if (type->kind == MLIR_TYPE_ARRAY)
            put_counted(printer, "!spirv.array<", " x ", type);
        else
            put_around_element(printer, "!spirv.rtarray<", type);
        if (type->stride) {
            put(out, ", stride=");
            put_unsigned(out, type->stride);
        }
        break;
    case MLIR_TYPE_IMAGE:
        put_around_element(printer, "!spirv.image<", type);
        put_word(out, KindDim, type->image.dim);
        put_word(out, MLIR_KIND_DEPTH, type->image.depth);
        put_word(out, MLIR_KIND_ARRAYED, type->image.arrayed);
        put_word(out, MLIR_KIND_SAMPLING, type->image.multisampled);
        put_word(out, MLIR_KIND_SAMPLER_USE, type->image.sampled);
        put_word(out, KindImageFormat, type->image.format);
        break;
    case MLIR_TYPE_COOPERATIVE_MATRIX:
        put_format(out, "!spirv.coopmatrix<%ux%ux", type->cooperative.rows, type->cooperative.columns);
        mlir_put_type(printer, type->element);
        put_word(out, KindScope, type->cooperative.scope);
        put_word(out, KindCooperativeMatrixUse, type->cooperative.use);
        break;
    default:
        put(out, type->has_offsets ? "!llvm.struct<" : "!llvm.struct<packed ");
        put_members(printer, type->members, type->member_count);
    }
}

static void put_in_full(MlirPrinter *printer, const MlirType *type)
{
    static const char prefixes[][3] = {[MLIR_SIGNLESS] = "i", [MLIR_SIGNED] = "si", [MLIR_UNSIGNED] = "ui"};
    Text *out = printer->out;
    switch (type->kind) {
    case MLIR_TYPE_INTEGER:
        put(out, prefixes[type->signedness]);
        put_unsigned(out, type->width);
        break;
    case MLIR_TYPE_FLOAT: put(out, mlir_float_names[type->format]); break;
    case MLIR_TYPE_INDEX: put(out, "index"); break;
    case MLIR_TYPE_NONE: put(out, "none"); break;
    case MLIR_TYPE_OPAQUE: put_str(out, type->name); break;
    case MLIR_TYPE_FUNCTION: put_function(printer, type); break;
    default: put_parameterized(printer, type); put_char(out, '>');
    }
}

/* Keeps the text from `start` on as the type's spelling, or replaces it by a new alias. */
static void keep_spelling(MlirPrinter *printer, const MlirType *type, size_t start)
{
    Text *spelling = &printer->spelling;
    Str text = str_skip(text_str(spelling), start);
    if (printer->may_define_aliases && text.size > (mlir_type_is_large(type) ? LONGEST_LARGE_TYPE : LONGEST_TYPE)) {
        const char *alias = arena_format(printer->arena, "!t%u", printer->alias_count++);
        put(printer->aliases, alias);
        put(printer->aliases, " = ");
        put_str(printer->aliases, text);
        put_char(printer->aliases, '\n');
        spelling->next = spelling->start + start;
        put(spelling, alias);
        printer->spellings.items[type->index] = str_of(alias);
    } else {
        printer->spellings.items[type->index] = arena_copy_str(printer->arena, text);
    }
}

static void spell_nested(MlirPrinter *printer, const MlirType *type)
{
    size_t start = text_size(printer->out);
    uint32_t outermost = printer->outermost, depth = ++printer->type_depth;
    if (depth > WHORL_MAX_TYPE_DEPTH || start > WHORL_MAX_MLIR_TYPE_SIZE)
        fail_with(printer->tree->job, WHORL_TOO_LARGE, mlir_place(printer->tree, NULL),
                  "structs refer to one another in too many ways for MLIR's syntax, which spells out each path");
    printer->outermost = UINT32_MAX;
    put_in_full(printer, type);
    if (printer->outermost >= depth)
        keep_spelling(printer, type, start);
    printer->outermost = MIN(outermost, printer->outermost);
    printer->type_depth--;
}

void mlir_prepare_type(MlirPrinter *printer, const MlirType *type)
{
    if (printer->spellings.items[type->index].size)
        return;
    Text *out = printer->out;
    printer->out = &printer->spelling;
    printer->spelling.next = printer->spelling.start;
    spell_nested(printer, type);
    printer->out = out;
}

void mlir_spell_type(MlirPrinter *printer, const MlirType *type)
{
    if (!printer->aliases) {
        if (text_size(printer->out) <= LONGEST_IN_MESSAGE)
            put_in_full(printer, type);
    } else if (printer->type_depth) {
        spell_nested(printer, type);
    } else {
        mlir_prepare_type(printer, type);
        put_str(printer->out, printer->spellings.items[type->index]);
    }
}

const char *mlir_type_text(const MlirTree *tree, const MlirType *type)
{
    Text text = text_in(tree->job->arena);
    mlir_spell_type(&(MlirPrinter){.tree = tree, .arena = text.arena, .out = &text}, type);
    if (text_size(&text) > LONGEST_IN_MESSAGE) {
        text.next = text.start + LONGEST_IN_MESSAGE;
        put(&text, "...");
    }
    return text_str(&text).data;
}
