/* Nodes of debug information become instructions among the globals, by the table of llvm/lir/debug_forms.c.
 *
 * A kernel gets OpenCL.DebugInfo.100, which every consumer of llvm-spirv's output reads, and a shader
 * NonSemantic.Shader.DebugInfo.100. Validators ask more of them than LLVM does of its nodes:
 *  - A typedef must be of a basic type. Any other gives way to the type that it names, and lends that its name if it
 * has none.
 *  - In the shaders' set nothing refers forward. So a cycle of types closes at a bare type of the same name.
 *  - spirv-val refuses each DebugTypeInheritance of that set. So there a base class is a member with no name. */
#include "llvm/lift/debug.h"

#include <whorl/limits.h>

/* Past the first a type is described as void, and a scope as the unit. Past the second, members are left out. */
enum { MOST_DEPTH = 256, MOST_LISTED = 65000 };

uint32_t lift_debug_number(Lifter *f, uint64_t number)
{
    return f->debug->set == KindShaderDebug ? build_u32(f->b, (uint32_t)number) : (uint32_t)number;
}

static LiftedNode *lifted_node(Lifter *f, const LirDebug *node)
{
    return lir_at(&f->debug->nodes, node);
}

Id lift_debug_global(Lifter *f, Id id, uint32_t instruction, const Words *operands)
{
    Words words = {0};
    vec_push(f->arena, &words, build_import(f->b, str_of(set_import(f->debug->set))));
    vec_push(f->arena, &words, instruction);
    vec_append(f->arena, &words, operands->items, operands->count);
    Id type = build_void_type(f->b);
    BuildNode *last = built_last(f->b, SECTION_GLOBALS);
    return inst_result(build_inst_after(f->b, last, OpExtInst, type, id, words.items, words.count)->words);
}

static Id none(Lifter *f)
{
    if (!f->debug->none)
        f->debug->none = lift_debug_global(f, 0, ShaderDebug_DebugInfoNone, &(Words){0});
    return f->debug->none;
}

/* It also stands for a type that cannot be described. */
static Id void_type(Lifter *f)
{
    if (!f->debug->void_type)
        f->debug->void_type = lift_debug_node(
            f, lir_debug_new(f->lir, (LirDebug){LIR_DI_BASIC, .tag = DW_TAG_base_type, .name = STR("void")}));
    return f->debug->void_type;
}

static bool is_record(const LirDebug *type)
{
    return type && type->kind == LIR_DI_COMPOSITE && debug_name_of_llvm(DEBUG_COMPOSITE, type->tag);
}

static LirDebug *behind_typedefs(LirDebug *type)
{
    for (uint32_t depth = 0; type && type->tag == DW_TAG_typedef; depth++)
        type = depth < WHORL_MAX_TYPE_DEPTH ? type->type : NULL;
    return type;
}

static bool is_basic(const LirDebug *type)
{
    return type && type->tag == DW_TAG_base_type;
}

/* A vector must be of a basic type too. One of a typedef is better told as an array, but for the padding after three.
 */
static bool is_vector(LirDebug *array)
{
    enum { MOST_COMPONENTS = 4, PADDED = 3 };
    LirDebugList ranges = lir_debug_items(array);
    uint64_t count =
        array->tag == DW_TAG_array_type && array->flags & LIR_DI_VECTOR && ranges.count == 1 && ranges.items[0]
            ? ranges.items[0]->value
            : 0;
    return count - 1 < MOST_COMPONENTS && is_basic(count == PADDED ? behind_typedefs(array->type) : array->type);
}

static Id bare_type(Lifter *f, LirDebug *type)
{
    if (!lifted_node(f, type)->bare) {
        LirDebug bare = {LIR_DI_COMPOSITE,           .tag = is_record(type) ? type->tag : DW_TAG_structure_type,
                         .name = type->name,         .file = type->file,
                         .line = type->line,         .size = type->size,
                         .flags = LIR_DI_DECLARATION};
        Id id = lift_debug_node(f, lir_debug_new(f->lir, bare));
        lifted_node(f, type)->bare = id;
    }
    return lifted_node(f, type)->bare;
}

static Id type_id(Lifter *f, LirDebug *type)
{
    if (!lir_is_debug_type(type) || f->debug->depth > MOST_DEPTH)
        return void_type(f);
    /* The way back to a type that is open leads through a composite, which ends it. */
    return type->kind == LIR_DI_COMPOSITE && lifted_node(f, type)->is_open && !lifted_node(f, type)->id
               ? bare_type(f, type)
               : lift_debug_node(f, type);
}

/* What is in no scope, or in one that cannot be named yet, is in its unit. */
static Id scope_id(Lifter *f, const LirDebug *node)
{
    LirDebug *scope = node->scope;
    for (uint32_t depth = 0; scope && scope->kind == LIR_DI_BLOCK_FILE; depth++)
        scope = depth < WHORL_MAX_TYPE_DEPTH ? scope->scope : NULL;
    bool is_scope =
        scope && (is_record(scope) || (scope->kind >= LIR_DI_SUBPROGRAM && scope->kind <= LIR_DI_NAMESPACE));
    if (is_scope && (lifted_node(f, scope)->id || (!lifted_node(f, scope)->is_open && f->debug->depth <= MOST_DEPTH)))
        return lift_debug_node(f, scope);
    return lift_debug_node(f, node->unit ? node->unit : f->debug->first_unit);
}

static Id symbol_id(Lifter *f, const LirDebug *node)
{
    const LirValue *symbol = lifted_node(f, node)->symbol;
    if (symbol && symbol->op == LIR_FUNCTION)
        return lift_function_id(f, (const LirFunction *)symbol);
    Id variable = symbol ? *lift_cell(f, &f->ids, symbol->id) : 0;
    return built_opcode(f->b, variable) == OpVariable ? variable : none(f);
}

/* In OpenCL's set it is an enumerant, and must not ask for a capability that the code does not need. */
static uint32_t storage_class_of(const Lifter *f, const LirDebug *pointer)
{
    uint32_t space = (uint32_t)pointer->value - 1, storage_class;
    if (!pointer->value || !spir_storage_class_of(space, &storage_class))
        return StorageClassFunction;
    bool is_free = f->debug->set == KindShaderDebug || storage_class == StorageClassCrossWorkgroup ||
                   storage_class == StorageClassWorkgroup || storage_class == StorageClassUniformConstant;
    return is_free || (storage_class == StorageClassGeneric && f->debug->has_generic_pointers) ? storage_class
                                                                                               : StorageClassFunction;
}

static uint32_t operand_word(Lifter *f, LirDebug *node, const DebugOperand *operand)
{
    const DebugName *name;
    switch (operand->role) {
    case DEBUG_FIXED: return lift_debug_number(f, operand->at);
    case DEBUG_NUMBER: return lift_debug_number(f, DEBUG_FIELD(uint64_t, node, operand));
    case DEBUG_SIZE:
        return build_u32(f->b, DEBUG_FIELD(uint64_t, node, operand) > UINT32_MAX
                                   ? 0
                                   : (uint32_t)DEBUG_FIELD(uint64_t, node, operand));
    case DEBUG_STRING:
        return build_string(f->b, DEBUG_FIELD(Str, node, operand).size ? DEBUG_FIELD(Str, node, operand) : STR(""));
    case DEBUG_SOURCE: return lift_debug_node(f, node->file ? node->file : f->debug->first_unit->file);
    case DEBUG_TYPE:
        if (node->kind == LIR_DI_SUBPROGRAM && !node->type)
            node->type = lir_debug_new(f->lir, (LirDebug){LIR_DI_SIGNATURE});
        if (node->tag == DW_TAG_enumeration_type && !node->type)
            return none(f);
        return type_id(f, node->tag == DW_TAG_typedef || is_vector(node) ? behind_typedefs(node->type) : node->type);
    case DEBUG_SCOPE: return scope_id(f, node);
    case DEBUG_INLINED_AT: return lift_debug_node(f, node->inlined_at);
    case DEBUG_SYMBOL: return symbol_id(f, node);
    case DEBUG_FLAGS: return lift_debug_number(f, debug_flags_of_node(node));
    case DEBUG_STORAGE: return lift_debug_number(f, storage_class_of(f, node));
    default:
        name = debug_name_of_llvm((DebugRole)operand->role, DEBUG_FIELD(uint64_t, node, operand));
        return lift_debug_number(f, name ? name->spirv : 0);
    }
}

static bool is_absent(const Lifter *f, LirDebug *node, const DebugOperand *operand)
{
    if (operand->role == DEBUG_INLINED_AT)
        return !node->inlined_at || f->debug->depth > MOST_DEPTH;
    return operand->role == DEBUG_STRING ? !DEBUG_FIELD(Str, node, operand).size
                                         : !DEBUG_FIELD(uint64_t, node, operand);
}

static bool has_lengths(const Lifter *f, const LirDebug *array)
{
    LirDebugList ranges = lir_debug_items(array);
    VEC_EACH(LirDebug *, range, &ranges) {
        if (!*range || (*range)->kind != LIR_DI_RANGE)
            return false;
        bool is_open = (*range)->value == LIR_DI_ANY_LENGTH || !(*range)->value;
        if (is_open ? f->debug->set == KindClDebug : (*range)->value > UINT32_MAX)
            return false;
    }
    return ranges.count > 0;
}

static bool is_described_member(LirDebug *member)
{
    LirDebug *base = behind_typedefs(member->type);
    return member->tag == DW_TAG_member ||
           (member->tag == DW_TAG_inheritance && is_record(base) && base->tag != DW_TAG_union_type);
}

static void add_item(Lifter *f, LirDebug *node, LirDebug *item, Words *operands)
{
    Id first, second = 0;
    if (node->kind == LIR_DI_SIGNATURE) {
        first = item || operands->count > 1 ? type_id(f, item) : build_void_type(f->b);
    } else if (!item) {
        return;
    } else if (item->kind == LIR_DI_RANGE) {
        uint32_t length = item->value == LIR_DI_ANY_LENGTH ? 0 : (uint32_t)item->value;
        first = is_vector(node) ? lift_debug_number(f, length) : build_u32(f->b, length);
    } else if (item->kind == LIR_DI_ENUMERATOR) {
        if (item->value != (item->flags & LIR_DI_UNSIGNED ? (uint32_t)item->value : (uint64_t)(int32_t)item->value))
            return;
        first = build_u32(f->b, (uint32_t)item->value);
        second = build_string(f->b, item->name);
    } else if (!is_described_member(item) || lifted_node(f, item)->promised) {
        return;
    } else if (f->debug->set == KindClDebug) {
        first = lifted_node(f, item)->promised = build_id(f->b);
    } else {
        item->tag = DW_TAG_member;
        first = lift_debug_node(f, item);
    }
    vec_push(f->arena, operands, first);
    if (second)
        vec_push(f->arena, operands, second);
}

static Id build_by_form(Lifter *f, LirDebug *node, const DebugForm *form, Id id)
{
    Words operands = {0};
    for (const DebugOperand *operand = form->operands; (operand = debug_operand_from(operand, f->debug->set));
         operand++) {
        if (operand->is_optional && is_absent(f, node, operand))
            continue;
        uint32_t word = operand_word(f, node, operand);
        vec_push(f->arena, &operands, word);
    }
    LirDebugList items = lir_is_debug_type(node) ? lir_debug_items(node) : (LirDebugList){0};
    VEC_EACH(LirDebug *, item, &items)
        if (operands.count < MOST_LISTED)
            add_item(f, node, *item, &operands);
    if (node->kind == LIR_DI_SIGNATURE && !items.count)
        add_item(f, node, NULL, &operands);
    return lift_debug_global(f, id, is_vector(node) ? ShaderDebug_DebugTypeVector : form->instruction, &operands);
}

/* In OpenCL's set a composite comes first, and its members, which name it, after it. */
static void build_members(Lifter *f, LirDebug *record)
{
    LirDebugList members = lir_debug_items(record);
    VEC_EACH(LirDebug *, member, &members) {
        Id id = lifted_node(f, *member)->promised;
        if (!id)
            continue;
        LirDebug own = **member;
        own.scope = record;
        lifted_node(f, *member)->promised = 0;
        build_by_form(f, &own, debug_form_of_node(&own), id);
    }
}

static Id build_node(Lifter *f, LirDebug *node)
{
    const DebugForm *form = debug_form_of_node(node);
    if (node->kind == LIR_DI_FILE) {
        Id name = lift_file_name(f, (uint32_t)node->value);
        return lift_debug_global(f, 0, ShaderDebug_DebugSource, &(Words){&name, 1, 1});
    }
    if (node->kind == LIR_DI_BLOCK_FILE)
        return scope_id(f, node);
    if (node->tag == DW_TAG_typedef && !is_basic(behind_typedefs(node)))
        return type_id(f, node->type);
    if (!form || (node->tag == DW_TAG_array_type && !has_lengths(f, node)) ||
        (node->tag == DW_TAG_enumeration_type && !node->size))
        return bare_type(f, node);
    return build_by_form(f, node, form, 0);
}

Id lift_debug_node(Lifter *f, LirDebug *node)
{
    LiftedNode *lifted = lifted_node(f, node);
    if (lifted->id)
        return lifted->id;
    lifted->is_open = true;
    f->debug->depth++;
    lifted->id = build_node(f, node);
    if (f->debug->set == KindClDebug && is_record(node))
        build_members(f, node);
    f->debug->depth--;
    lifted->is_open = false;
    return lifted->id;
}

static bool choose_set(Lifter *f, Kind *set)
{
    enum { NON_SEMANTIC_MINOR_VERSION = 6 };
    bool has_non_semantic =
        legalize_allows(f->l, SPV_KHR_non_semantic_info) || version_minor(f->b->version) >= NON_SEMANTIC_MINOR_VERSION;
    bool wants_non_semantic = f->is_shader || f->l->options->read.features & WHORL_LLVM_NON_SEMANTIC_DEBUG;
    *set = wants_non_semantic ? KindShaderDebug : KindClDebug;
    if (wants_non_semantic && !has_non_semantic)
        warn(f->l->job, place_of_file(f->lir->source),
             "of the debug information only lines are kept; variables, types and scopes need "
             "--spirv-ext=+SPV_KHR_non_semantic_info");
    return has_non_semantic || !wants_non_semantic;
}

void lift_debug_begin(Lifter *f)
{
    LiftedDebug debug = {.nodes.arena = f->arena};
    VEC_EACH(LirDebug *, node, &f->lir->debug) {
        if ((*node)->kind == LIR_DI_UNIT && !debug.first_unit)
            debug.first_unit = *node;
        LirDebug *named = (*node)->tag == DW_TAG_typedef ? (*node)->type : NULL;
        if (named && !named->name.size && (is_record(named) || named->tag == DW_TAG_enumeration_type))
            named->name = (*node)->name;
    }
    if (!debug.first_unit || !choose_set(f, &debug.set))
        return;
    VEC_EACH(LirType, type, &f->lir->types)
        debug.has_generic_pointers |=
            (*type)->kind == LIR_TYPE_POINTER && (*type)->space == spir_space_of(StorageClassGeneric);
    f->debug = arena_copy(f->arena, &debug, sizeof debug);
    VEC_EACH(LirFunction *, function, &f->lir->functions)
        if ((*function)->subprogram && (*function)->first)
            lifted_node(f, (*function)->subprogram)->symbol = &(*function)->value;
    VEC_EACH(LirGlobal *, global, &f->lir->globals)
        if ((*global)->debug)
            lifted_node(f, (*global)->debug->scope)->symbol = &(*global)->value;
}

void lift_debug_end(Lifter *f)
{
    for (uint32_t i = 0, count = f->debug ? f->lir->debug.count : 0; i < count; i++) {
        LirDebug *node = f->lir->debug.items[i];
        if (node->kind == LIR_DI_GLOBAL || node->kind == LIR_DI_LOCAL ||
            (node->kind == LIR_DI_COMPOSITE && node->name.size) ||
            (node->kind == LIR_DI_SUBPROGRAM && node->traits & LIR_DI_DEFINITION))
            lift_debug_node(f, node);
    }
}
