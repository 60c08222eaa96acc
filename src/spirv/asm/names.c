/* The first name offered to an id wins, and a name that is taken gets a suffix: "_0", "_1" and so on. Each name
 * remembers its next suffix, so that many equal names cost no more than many different ones. An id that goes by its
 * number takes that name too, but enters no table. */
#include "spirv/asm/names.h"

#include "spirv/asm/literals.h"

enum { UNNAMED, NUMBERED };

/* A type's name holds its parts' names, so names can double at each step. Past a budget, ids go by their numbers. */
enum { BUDGET_BASE = 4 << 20, BUDGET_PER_WORD = 32, LONGEST_LOSSLESS_NAME = 96 };

typedef struct Namer {
    Arena *arena;
    const Module *module;
    IdNames *names;
    NameStyle style;
    Text draft;
    StrMap next_suffix; /* Of each name that is taken, plus one. */
    bool any_like_number;
    size_t budget;
} Namer;

static const char *built_in_prefix(uint32_t built_in)
{
    if (built_in >= BuiltInWorkDim && built_in <= BuiltInSubgroupLocalInvocationId)
        return "";
    if (built_in <= BuiltInInstanceIndex || built_in == BuiltInBaseInstance)
        return "gl_";
    return built_in >= BuiltInSubgroupEqMask && built_in <= BuiltInSubgroupLtMask ? "" : NULL;
}

/* The classic built-ins go by their names in GLSL or OpenCL, and later ones have none. */
static void draft_built_in(Text *draft, uint32_t built_in)
{
    const char *prefix = built_in_prefix(built_in);
    if (!prefix)
        return;
    put(draft, prefix);
    put(draft, value_name(KindBuiltIn, built_in));
    if (built_in >= BuiltInSubgroupEqMask && !*prefix)
        put(draft, "KHR");
    Str name = text_str(draft);
    if (*prefix && str_ends_with(name, "Id"))
        draft->next[-1] = 'D';
    char *group = *prefix ? strstr(draft->start, "group") : NULL;
    if (group)
        *group = 'G';
}

static void draft_id(Namer *n, const char *before, Id id)
{
    put(&n->draft, before);
    Str name = id_name(n->names, id);
    if (name.size)
        put_str(&n->draft, name);
    else
        put_unsigned(&n->draft, id);
}

/* "" for a width that C has no name for. */
static const char *integer_name(uint32_t width)
{
    switch (width) {
    case 8: return "char";
    case 16: return "short";
    case 32: return "int";
    case 64: return "long";
    default: return "";
    }
}

static void draft_integer(Text *draft, Inst type)
{
    const char *name = integer_name(type[TypeInt_Width]);
    if (!type[TypeInt_Signedness])
        put_char(draft, 'u');
    else if (!*name)
        put_char(draft, 'i');
    if (*name)
        put(draft, name);
    else
        put_unsigned(draft, type[TypeInt_Width]);
}

static void draft_float(Text *draft, Inst type)
{
    static const char names[][12] = {
        [FLOAT_HALF] = "half",         [FLOAT_SINGLE] = "float", [FLOAT_DOUBLE] = "double",
        [FLOAT_BFLOAT16] = "bfloat16", [FLOAT_E4M3] = "fp8e4m3", [FLOAT_E5M2] = "fp8e5m2",
    };
    NumberType number = number_type(type);
    if (number.number_class == NUMBER_FLOAT)
        put(draft, names[number.format]);
    else
        put_format(draft, "fp%u", number.width);
}

static void draft_constant(Namer *n, Inst constant)
{
    NumberType type = number_type(id_def(n->module, inst_type(constant)));
    draft_id(n, "", inst_type(constant));
    put_char(&n->draft, '_');
    size_t start = text_size(&n->draft);
    uint64_t bits = inst_number(constant, Constant_Value);
    if (type.number_class != NUMBER_RAW && (n->style != NAMES_LOSSLESS || !put_exact_literal(&n->draft, type, bits)))
        put_literal(&n->draft, type, bits);
    for (char *at = n->draft.start + start; at < n->draft.next; at++)
        *at = *at == '-' ? 'n' : *at;
}

/* Drafts the name that a definition suggests, if any. */
static void draft_definition(Namer *n, Inst inst)
{
    Text *draft = &n->draft;
    Opcode opcode = inst_opcode(inst);
    switch (opcode) {
    case OpTypeVoid: put(draft, "void"); break;
    case OpTypeBool: put(draft, "bool"); break;
    case OpConstantTrue: put(draft, "true"); break;
    case OpConstantFalse: put(draft, "false"); break;
    case OpConstant: draft_constant(n, inst); break;
    case OpTypeInt: draft_integer(draft, inst); break;
    case OpTypeFloat: draft_float(draft, inst); break;
    case OpTypeVector:
    case OpTypeMatrix:
        put(draft, opcode == OpTypeVector ? "v" : "mat");
        put_unsigned(draft, inst[TypeVector_ComponentCount]);
        draft_id(n, "", inst[TypeVector_ComponentType]);
        break;
    case OpTypeArray:
        draft_id(n, "_arr_", inst[TypeArray_ElementType]);
        draft_id(n, "_", inst[TypeArray_Length]);
        break;
    case OpTypeRuntimeArray: draft_id(n, "_runtimearr_", inst[TypeRuntimeArray_ElementType]); break;
    case OpTypeNodePayloadArrayAMDX: draft_id(n, "_payloadarr_", inst[TypeNodePayloadArrayAMDX_PayloadType]); break;
    case OpTypePointer:
    case OpTypeUntypedPointerKHR:
        put(draft, "_ptr_");
        put(draft, value_name(KindStorageClass, inst[TypePointer_StorageClass]));
        if (opcode == OpTypePointer)
            draft_id(n, "_", inst[TypePointer_Type]);
        break;
    case OpTypePipe:
        put(draft, "Pipe");
        put(draft, value_name(KindAccessQualifier, inst[TypePipe_Qualifier]));
        break;
    case OpTypeEvent:
    case OpTypeDeviceEvent:
    case OpTypeReserveId:
    case OpTypeQueue:
    case OpTypePipeStorage:
    case OpTypeNamedBarrier: put(draft, inst_name(inst) + strlen("OpType")); break;
    case OpTypeOpaque: {
        Str name = inst_string(inst, inst_first_operand(inst));
        put(draft, "Opaque_");
        put_str(draft, name.size ? name : STR("_"));
        break;
    }
    case OpTypeStruct:
        put(draft, "_struct_");
        put_unsigned(draft, inst_result(inst));
        break;
    default: break;
    }
}

static bool is_numbered_id(const Namer *n, Str name)
{
    uint64_t id;
    return name.data[0] != '0' && parse_digits(name, 10, &id) && id <= UINT32_MAX &&
           n->names->by_slot[id_slot(n->module, (Id)id)] == NUMBERED;
}

static void add_spelling(Namer *n, uint32_t slot, Str name)
{
    n->names->by_slot[slot] = n->names->spellings.count;
    vec_push(n->arena, &n->names->spellings, name);
}

static Str padded_copy(Arena *arena, Str name)
{
    return (Str){memcpy(arena_alloc(arena, MAX(name.size, NAME_PADDING)), name.data, name.size), name.size};
}

/* Gives the id in a slot the drafted name, or the first free one after it. */
static void take_draft(Namer *n, uint32_t slot)
{
    Text *draft = &n->draft;
    if (n->style == NAMES_LOSSLESS)
        draft->next = draft->start + MIN(text_size(draft), LONGEST_LOSSLESS_NAME);
    size_t size = text_size(draft);
    if (size > n->budget) {
        n->budget = 0;
        return;
    }
    n->budget -= size;
    for (char *at = draft->start; at < draft->next; at++)
        *at = is_name_char(*at) ? *at : '_';

    Str name = padded_copy(n->arena, text_str(draft));
    uint32_t *next_suffix = str_map_at(n->arena, &n->next_suffix, name);
    if (is_digit(name.data[0])) {
        n->any_like_number = true;
        *next_suffix = MAX(*next_suffix, (uint32_t)is_numbered_id(n, name));
    }
    if (*next_suffix) {
        do {
            draft->next = draft->start + size;
            put_char(draft, '_');
            put_unsigned(draft, (*next_suffix)++ - 1);
        } while (str_map_get(&n->next_suffix, text_str(draft)));
        name = padded_copy(n->arena, text_str(draft));
        next_suffix = str_map_at(n->arena, &n->next_suffix, name);
    }
    *next_suffix = 1;
    add_spelling(n, slot, name);
}

/* Starts a draft for an id, unless it has or can have no name. Returns its slot, or 0. */
static uint32_t begin_draft(Namer *n, Id id)
{
    uint32_t slot = id_slot(n->module, id);
    n->draft.next = n->draft.start;
    if (n->names->by_slot[slot] != UNNAMED || (n->style == NAMES_LOSSLESS && id_def(n->module, id) == NO_INST))
        return 0;
    return slot;
}

static void name_by_annotation(Namer *n, Inst inst)
{
    uint32_t slot = begin_draft(n, inst[Name_Target]);
    if (slot && inst_opcode(inst) == OpName) {
        Str name = inst_string(inst, Name_Name);
        if (name.size == 0 || (n->style == NAMES_LOSSLESS && is_digit(name.data[0])))
            put_char(&n->draft, '_');
        put_str(&n->draft, name);
    } else if (slot && inst[Decorate_Decoration] == DecorationBuiltIn) {
        draft_built_in(&n->draft, inst[Decorate_Decoration + 1]);
    }
    if (text_size(&n->draft))
        take_draft(n, slot);
}

static void name_by_definition(Namer *n, Inst inst, Id id)
{
    uint32_t slot = begin_draft(n, id);
    if (slot == 0)
        return;
    if (n->budget)
        draft_definition(n, inst);
    if (text_size(&n->draft) == 0 && n->any_like_number) {
        put_unsigned(&n->draft, id);
        n->budget += text_size(&n->draft);
    }
    if (text_size(&n->draft))
        take_draft(n, slot);
    else
        n->names->by_slot[slot] = NUMBERED;
}

IdNames *id_names_new(Arena *arena, const Module *module, NameStyle style)
{
    IdNames *names = NEW(arena, IdNames);
    names->module = module;
    names->by_slot = NEW_ARRAY(arena, uint32_t, module->slot_count);
    vec_push(arena, &names->spellings, (Str){0});
    vec_push(arena, &names->spellings, (Str){0});
    Namer n = {arena, module, names, style, text_in(arena)};
    n.budget = BUDGET_BASE + BUDGET_PER_WORD * (size_t)module->word_count;
    if (style == NAMES_NONE)
        return names;
    if (style == NAMES_AUTHORS) {
        VEC_EACH(const IdOrigin, origin, &module->map.ids) {
            if (id_slot(module, origin->id) && origin->name.size)
                add_spelling(&n, id_slot(module, origin->id), padded_copy(arena, origin->name));
        }
    }
    EACH_INST(inst, module) {
        Id result = inst_result(inst);
        if (result)
            name_by_definition(&n, inst, result);
        else if (inst_opcode(inst) == OpName || inst_opcode(inst) == OpDecorate)
            name_by_annotation(&n, inst);
    }
    return names;
}
