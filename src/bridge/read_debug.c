/* Copies LLVM's debug information into LIR, if a unit has more of it than lines.
 *
 * LLVM's C API gives a node's operands, but few of its numbers: those are taken from its printed form. The graph has
 * cycles and any depth, so a node is made when it is first named, and filled in from a queue. */
#include "bridge/reader.h"

#include "llvm/lir/debug_forms.h"

#include <llvm-c/DebugInfo.h>

/* Where a node has each link: one more than the index of its operand, or 0. */
typedef struct NodeShape {
    uint8_t llvm_kind, kind;
    uint8_t file, scope, name, linkage_name, type, list, unit, inlined_at;
} NodeShape;

// clang-format off
#define SHAPE(llvm_kind, kind, ...) {LLVM##llvm_kind##MetadataKind, LIR_DI_##kind, __VA_ARGS__}
static const NodeShape shapes[] = {
    SHAPE(MDTuple, LIST),
    SHAPE(DICompileUnit, UNIT, .file = 1, .type = 5, .list = 7),
    SHAPE(DIBasicType, BASIC, .name = 3),
    SHAPE(DIDerivedType, DERIVED, .file = 1, .scope = 2, .name = 3, .type = 6),
    SHAPE(DICompositeType, COMPOSITE, .file = 1, .scope = 2, .name = 3, .type = 6, .list = 7),
    SHAPE(DISubroutineType, SIGNATURE, .list = 6),
    SHAPE(DISubrange, RANGE),
    SHAPE(DIEnumerator, ENUMERATOR, .name = 1),
    SHAPE(DISubprogram, SUBPROGRAM, .file = 1, .scope = 2, .name = 3, .linkage_name = 4, .type = 5, .unit = 6, .list = 8),
    SHAPE(DILexicalBlock, BLOCK, .file = 1, .scope = 2),
    SHAPE(DILexicalBlockFile, BLOCK_FILE, .file = 1, .scope = 2),
    SHAPE(DINamespace, NAMESPACE, .scope = 2, .name = 3),
    SHAPE(DILocation, LOCATION, .scope = 1, .inlined_at = 2),
    SHAPE(DIGlobalVariable, GLOBAL, .scope = 1, .name = 2, .file = 3, .type = 4, .linkage_name = 5),
    SHAPE(DIGlobalVariableExpression, PLACED, .scope = 1, .list = 2),
    SHAPE(DILocalVariable, LOCAL, .scope = 1, .name = 2, .file = 3, .type = 4),
    SHAPE(DIExpression, EXPRESSION),
};

#define NUMBER(key, field) {key, offsetof(LirDebug, field), DEBUG_NUMBER}
static const struct {
    char key[20];
    uint8_t at, role;
} printed[] = {
    NUMBER("line", line), NUMBER("column", column), NUMBER("size", size), NUMBER("offset", offset),
    NUMBER("arg", value), NUMBER("scopeLine", value), NUMBER("count", value), NUMBER("value", value),
    {"flags", offsetof(LirDebug, flags), DEBUG_FLAGS}, {"spFlags", offsetof(LirDebug, traits), DEBUG_TRAITS},
    {"encoding", offsetof(LirDebug, value), DEBUG_ENCODING}, {"language", offsetof(LirDebug, value), DEBUG_LANGUAGE},
    {"dwarfAddressSpace", offsetof(LirDebug, value), DEBUG_STORAGE},
};
// clang-format on

typedef struct Unfilled {
    LirDebug *node;
    LLVMMetadataRef original;
    const NodeShape *shape;
} Unfilled;

struct DebugReader {
    Counterparts nodes;
    VEC(Unfilled) queue;
    char *printed; /* The text of one node, which LLVM has allocated. */
};

uint32_t llvm_read_file(Reader *r, Str folder, Str name)
{
    Text path = text_in(r->lir->arena);
    if (folder.size && name.size && name.data[0] != '/') {
        put_str(&path, folder);
        put_char(&path, '/');
    }
    put_str(&path, name);
    return lir_file(r->lir, text_str(&path));
}

static LirDebug *read_file(Reader *r, LLVMMetadataRef file)
{
    unsigned folder_size = 0, name_size = 0;
    const char *folder = LLVMDIFileGetDirectory(file, &folder_size), *name = LLVMDIFileGetFilename(file, &name_size);
    return lir_debug_file(r->lir, llvm_read_file(r, (Str){folder, folder_size}, (Str){name, name_size}));
}

/* NULL for a kind that LIR lacks. */
static LirDebug *name_node(Reader *r, LLVMMetadataRef original)
{
    LirDebug *node = original ? llvm_recall(&r->debug->nodes, original) : NULL;
    if (!original || node)
        return node;
    LLVMMetadataKind kind = LLVMGetMetadataKind(original);
    node = kind == LLVMDIFileMetadataKind ? read_file(r, original) : NULL;
    for (size_t i = 0; i < COUNT_OF(shapes) && !node; i++) {
        if (shapes[i].llvm_kind != kind)
            continue;
        node = lir_debug_new(r->lir, (LirDebug){(LirDebugKind)shapes[i].kind});
        vec_push(r->arena, &r->debug->queue, (Unfilled){node, original, &shapes[i]});
    }
    if (node)
        llvm_remember(&r->debug->nodes, original, node);
    return node;
}

/* What stands between its outer parentheses. It lasts until the next node is printed. */
static Str print_node(Reader *r, LLVMMetadataRef original)
{
    char *whole = LLVMPrintValueToString(LLVMMetadataAsValue(r->context, original));
    const char *first = strchr(whole, '('), *last = strrchr(whole, ')');
    r->debug->printed = whole;
    return first && last > first ? (Str){first + 1, (size_t)(last - first - 1)} : STR("");
}

static void release_printed(void *data)
{
    DebugReader *debug = data;
    LLVMDisposeMessage(debug->printed);
    debug->printed = NULL;
}

/* Takes what comes before the next separator outside a string, and the spaces after that. */
static Str take_until(Str *text, char separator)
{
    size_t size = 0;
    for (bool quoted = false; size < text->size && (quoted || text->data[size] != separator); size++)
        quoted ^= text->data[size] == '"';
    Str taken = {text->data, size - (size && text->data[size - 1] == ' ')};
    *text = str_skip(*text, size + 1 + (size + 1 < text->size && text->data[size + 1] == ' '));
    return taken;
}

static bool parse_number(Str text, uint64_t *number)
{
    bool is_negative = str_starts_with(text, "-");
    if (!parse_digits(str_skip(text, is_negative), 10, number))
        return false;
    *number = is_negative ? -*number : *number;
    return true;
}

static void read_field(LirDebug *node, Str key, Str text)
{
    if (str_is(key, "isLocal") && str_is(text, "true"))
        node->traits |= LIR_DI_LOCAL_TO_UNIT;
    if (str_is(key, "isDefinition") && str_is(text, "true"))
        node->traits |= LIR_DI_DEFINITION;
    if (str_is(key, "isUnsigned"))
        node->flags |= LIR_DI_UNSIGNED;
    for (size_t i = 0; i < COUNT_OF(printed); i++) {
        uint64_t number;
        if (!str_is(key, printed[i].key))
            continue;
        if (parse_number(text, &number))
            DEBUG_FIELD(uint64_t, node, &printed[i]) = number + (printed[i].role == DEBUG_STORAGE);
        while (text.size) {
            const DebugName *name = debug_name_of_text((DebugRole)printed[i].role, take_until(&text, '|'));
            DEBUG_FIELD(uint64_t, node, &printed[i]) |= name ? name->llvm : 0;
        }
    }
}

/* Of an expression that SPIR-V cannot say, only the fragment stays, and its `value` is set. */
static void read_operations(Reader *r, LirDebug *expression, Str text)
{
    uint32_t fragment_at = UINT32_MAX;
    for (uint64_t last = 0; text.size;) {
        Str word = take_until(&text, ',');
        const DebugName *name = debug_name_of_text(DEBUG_OPERATION, word);
        uint64_t number = name ? name->llvm : 0;
        bool is_known = name || (parse_number(word, &number) && number <= UINT32_MAX);
        /* A constant alone may have no value to start from. */
        expression->value |= !is_known || (name && number == DW_OP_stack_value && last == DW_OP_constu);
        fragment_at = name && number == DW_OP_LLVM_fragment ? expression->operations.count : fragment_at;
        last = name ? number : last;
        vec_push(r->lir->arena, &expression->operations, number);
    }
    if (!expression->value)
        return;
    uint32_t skipped = MIN(fragment_at, expression->operations.count);
    expression->operations.items += skipped;
    expression->operations.capacity = expression->operations.count -= skipped;
}

static void read_printed(Reader *r, LirDebug *node, LLVMMetadataRef original)
{
    Str text = print_node(r, original);
    if (node->kind == LIR_DI_EXPRESSION)
        read_operations(r, node, text);
    while (node->kind != LIR_DI_EXPRESSION && text.size) {
        Str field = take_until(&text, ','), key = take_until(&field, ':');
        read_field(node, key, field);
    }
    release_printed(r->debug);
}

typedef struct NodeOperands {
    LLVMValueRef *items;
    uint32_t count;
} NodeOperands;

static LirDebug *link_at(Reader *r, NodeOperands operands, uint32_t place)
{
    LLVMValueRef operand = place - 1 < operands.count ? operands.items[place - 1] : NULL;
    return operand ? name_node(r, LLVMValueAsMetadata(operand)) : NULL;
}

static Str text_at(Reader *r, NodeOperands operands, uint32_t place)
{
    unsigned size = 0;
    LLVMValueRef operand = place - 1 < operands.count ? operands.items[place - 1] : NULL;
    const char *bytes = operand ? LLVMGetMDString(operand, &size) : NULL;
    return llvm_copy_text(r, bytes ? bytes : "", bytes ? strnlen(bytes, size) : 0);
}

static void fill(Reader *r, Unfilled unfilled)
{
    LirDebug *node = unfilled.node;
    const NodeShape *shape = unfilled.shape;
    LLVMValueRef original = LLVMMetadataAsValue(r->context, unfilled.original);
    NodeOperands operands = {.count = LLVMGetMDNodeNumOperands(original)};
    operands.items = NEW_UNSET(r->arena, LLVMValueRef, operands.count);
    LLVMGetMDNodeOperands(original, operands.items);
    for (uint32_t i = 0; node->kind == LIR_DI_LIST && i < operands.count; i++)
        vec_push(r->lir->arena, &node->items, link_at(r, operands, i + 1));
    if (node->kind == LIR_DI_LIST)
        return;
    node->file = link_at(r, operands, shape->file);
    node->scope = link_at(r, operands, shape->scope);
    node->type = link_at(r, operands, shape->type);
    node->list = link_at(r, operands, shape->list);
    node->unit = link_at(r, operands, shape->unit);
    node->inlined_at = link_at(r, operands, shape->inlined_at);
    node->name = text_at(r, operands, shape->name);
    node->linkage_name = text_at(r, operands, shape->linkage_name);
    if (node->kind >= LIR_DI_BASIC && node->kind <= LIR_DI_COMPOSITE)
        node->tag = LLVMGetDINodeTag(unfilled.original);
    node->value = node->kind == LIR_DI_RANGE ? LIR_DI_ANY_LENGTH : 0;
    read_printed(r, node, unfilled.original);
}

static LirDebug *read_node(Reader *r, LLVMMetadataRef original)
{
    LirDebug *node = name_node(r, original);
    while (r->debug->queue.count)
        fill(r, vec_pop(&r->debug->queue));
    return node;
}

void llvm_read_units(Reader *r, LLVMModuleRef module)
{
    uint32_t count = LLVMGetNamedMetadataNumOperands(module, "llvm.dbg.cu");
    if (!count)
        return;
    LLVMValueRef *units = NEW_UNSET(r->arena, LLVMValueRef, count);
    LLVMGetNamedMetadataOperands(module, "llvm.dbg.cu", units);
    r->debug = NEW(r->job->arena, DebugReader);
    r->debug->nodes.arena = r->arena;
    job_defer(r->job, release_printed, r->debug);
    bool is_full = false;
    for (uint32_t i = 0; i < count; i++) {
        print_node(r, LLVMValueAsMetadata(units[i]));
        is_full |= strstr(r->debug->printed, "emissionKind: FullDebug") != NULL;
        release_printed(r->debug);
    }
    for (uint32_t i = 0; i < count && is_full; i++)
        read_node(r, LLVMValueAsMetadata(units[i]));
    r->debug = is_full ? r->debug : NULL;
}

/* Whether the variable is just at the global's address. For SPIR, clang adds the address space. */
static bool leads_nowhere_else(const LirDebug *expression)
{
    enum { CONSTANT, SPACE, SWAP, DEREFERENCE, COUNT };
    const uint64_t *x = expression->operations.items;
    if (expression->operations.count == COUNT)
        return x[CONSTANT] == DW_OP_constu && x[SWAP] == DW_OP_swap && x[DEREFERENCE] == DW_OP_xderef;
    return !expression->operations.count && !expression->value;
}

void llvm_read_global_debug(Reader *r, LLVMValueRef original, LirGlobal *global)
{
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(original, &count);
    LLVMMetadataRef found = NULL;
    for (unsigned i = 0; i < count; i++)
        if (LLVMGetMetadataKind(LLVMValueMetadataEntriesGetMetadata(entries, i)) ==
            LLVMDIGlobalVariableExpressionMetadataKind)
            found = LLVMValueMetadataEntriesGetMetadata(entries, i);
    LLVMDisposeValueMetadataEntries(entries);
    LirDebug *placed = read_node(r, found);
    if (placed && placed->scope && placed->list && leads_nowhere_else(placed->list))
        global->debug = placed;
}

LirDebug *llvm_read_subprogram(Reader *r, LLVMValueRef function)
{
    return read_node(r, LLVMGetSubprogram(function));
}

uint32_t llvm_read_scope(Reader *r, LLVMMetadataRef location)
{
    LirDebug *scope = location ? read_node(r, LLVMDILocationGetScope(location)) : NULL;
    return scope ? lir_debug_scope(r->lir, scope, read_node(r, LLVMDILocationGetInlinedAt(location))) : 0;
}

/* Any other could bring a symbol or a type into the module, or be refused. */
static bool is_plain_value(LLVMValueRef value)
{
    if (LLVMIsAInstruction(value) || LLVMIsAArgument(value))
        return true;
    LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(value));
    if (LLVMIsAConstantInt(value) && kind == LLVMIntegerTypeKind)
        return LLVMGetIntTypeWidth(LLVMTypeOf(value)) <= 64 && is_power_of_two(LLVMGetIntTypeWidth(LLVMTypeOf(value)));
    return LLVMIsAConstantFP(value) &&
           (kind == LLVMHalfTypeKind || kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind);
}

static LirLine line_of(Reader *r, LLVMMetadataRef location)
{
    LirLine line = {.scope = llvm_read_scope(r, location)};
    const LirDebug *file = line.scope ? lir_scope_of(r->lir, line)->scope->file : NULL;
    if (!file || !LLVMDILocationGetLine(location))
        return line;
    return (LirLine){(uint32_t)file->value, LLVMDILocationGetLine(location), LLVMDILocationGetColumn(location),
                     line.scope};
}

void llvm_read_records(Reader *r, LLVMValueRef original, LirValue *inst)
{
    for (LLVMDbgRecordRef at = LLVMGetFirstDbgRecord(original); at; at = LLVMGetNextDbgRecord(at)) {
        if (LLVMDbgRecordGetKind(at) == LLVMDbgRecordLabel)
            continue;
        LirDebugRecord record = {inst->block, inst, .is_address = LLVMDbgRecordGetKind(at) == LLVMDbgRecordDeclare};
        record.variable = read_node(r, LLVMDbgVariableRecordGetVariable(at));
        record.expression = read_node(r, LLVMDbgVariableRecordGetExpression(at));
        record.line = line_of(r, LLVMDbgRecordGetDebugLoc(at));
        LLVMValueRef value = record.expression->value ? NULL : LLVMDbgVariableRecordGetValue(at, 0);
        record.value = value && is_plain_value(value) ? llvm_read_value(r, value) : NULL;
        record.type = record.value ? record.value->type : NULL;
        vec_push(r->lir->arena, &inst->block->function->records, record);
    }
}
