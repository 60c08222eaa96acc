/* What stands outside functions: types and constants made once, annotations, and the module's preamble.
 *
 * A thing made once is found by a key of words: its opcode, type, operand count and operands, and whatever else tells
 * it apart. The table gives an id, which counts only while its node is still marked `shared`, so edits need not touch
 * it. */
#include "base/bits.h"
#include "spirv/builder/internal.h"

static bool is_made_once(const Entry *entry)
{
    switch (entry->inst_class) {
    case ClassArithmetic:
    case ClassBit:
    case ClassComposite:
    case ClassControlFlow:
    case ClassConversion:
    case ClassMemory:
    case ClassRelationalAndLogical: return false;
    default: break;
    }
    Opcode opcode = entry->value;
    return opcode == OpUndef || opcode == OpString || opcode == OpExtInstImport || opcode_is_type(opcode) ||
           (opcode_is_constant(opcode) && !opcode_is_spec_constant(opcode));
}

static void start_key(Builder *b, Opcode opcode, Id type, const uint32_t *operands, size_t count)
{
    const uint32_t start[] = {opcode, opcode_entry(opcode)->flags & ENTRY_HAS_TYPE ? type : 0, (uint32_t)count};
    b->key.count = 0;
    vec_append(b->arena, &b->key, start, COUNT_OF(start));
    vec_append(b->arena, &b->key, operands, count);
}

static uint32_t *key_cell(Builder *b)
{
    Str key = {(const char *)b->key.items, b->key.count * sizeof(uint32_t)};
    return str_map_intern(b->arena, &b->shared, &key);
}

static bool is_shared(const Builder *b, Id id)
{
    const BuildNode *node = built_node(b, id);
    return node && node->shared;
}

bool build_may_be_distinct(Opcode opcode)
{
    return !opcode_is_type(opcode) || opcode == OpTypeStruct || opcode == OpTypeArray || opcode == OpTypeRuntimeArray ||
           opcode == OpTypePointer || opcode == OpTypeUntypedPointerKHR;
}

static uint64_t *decorated_slots(Builder *b)
{
    uint64_t *decorated = bits_new(b->arena, b->definitions.count);
    EACH_NODE(node, b, SECTION_ANNOTATIONS) {
        uint32_t step = inst_group_target_words(node->words);
        bits_add(decorated, build_slot(b, inst_at(node->words, Decorate_Target)));
        for (uint32_t i = GroupDecorate_Targets; step && i < inst_size(node->words); i += step)
            bits_add(decorated, build_slot(b, node->words[i]));
    }
    return decorated;
}

/* A decorated or continued declaration is more than its own words say, so it is not handed out for them. */
COLD static void share_loaded_globals(Builder *b)
{
    static const Section sections[] = {SECTION_IMPORTS, SECTION_SOURCES, SECTION_GLOBALS};
    const uint64_t *decorated = decorated_slots(b);
    b->has_unshared_globals = false;
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        EACH_NODE(node, b, sections[i]) {
            Inst inst = node->words;
            if (!is_made_once(inst_entry(inst)) || opcode_is_continuation(inst_opcode(node->next->words)) ||
                (build_may_be_distinct(inst_opcode(inst)) && bits_has(decorated, build_slot(b, inst_result(inst)))))
                continue;
            uint32_t first = inst_first_operand(inst);
            start_key(b, inst_opcode(inst), inst_type(inst), inst + first, inst_size(inst) - first);
            uint32_t *cell = key_cell(b);
            if (!*cell) {
                *cell = inst_result(inst);
                node->shared = true;
            }
        }
    }
}

/* The table's cell for an instruction. `extra` is what tells it apart besides its words. */
static uint32_t *shared_cell(Builder *b, Opcode opcode, Id type, const uint32_t *operands, size_t count,
                             const Words *extra)
{
    if (UNLIKELY(b->has_unshared_globals))
        share_loaded_globals(b);
    start_key(b, opcode, type, operands, count);
    if (extra)
        vec_append(b->arena, &b->key, extra->items, extra->count);
    return key_cell(b);
}

static Id share(BuildNode *node, uint32_t *cell)
{
    node->shared = true;
    *cell = inst_result(node->words);
    return *cell;
}

Id build_op(Builder *b, Opcode opcode, Id type, const uint32_t *operands, size_t count)
{
    const Entry *entry = opcode_entry(opcode);
    if (!entry || !is_made_once(entry))
        return inst_result(build_inst(b, opcode, type, 0, operands, count)->words);
    uint32_t *cell = shared_cell(b, opcode, type, operands, count, NULL);
    return is_shared(b, *cell) ? *cell : share(build_inst(b, opcode, type, 0, operands, count), cell);
}

Id build_decorated_type(Builder *b, Opcode opcode, const uint32_t *operands, size_t count,
                        const TypeDecoration *decorations, size_t decoration_count, uint32_t tag)
{
    if (decoration_count == 0 && tag == 0)
        return build_op(b, opcode, 0, operands, count);
    b->scratch.count = 0;
    vec_push(b->arena, &b->scratch, tag);
    vec_append(b->arena, &b->scratch, decorations, decoration_count * (sizeof *decorations / sizeof(uint32_t)));
    uint32_t *cell = shared_cell(b, opcode, 0, operands, count, &b->scratch);
    if (is_shared(b, *cell))
        return *cell;
    Id type = share(build_inst(b, opcode, 0, 0, operands, count), cell);
    for (size_t i = 0; i < decoration_count; i++) {
        const TypeDecoration *one = &decorations[i];
        if (one->member == NO_MEMBER)
            build_decoration(b, type, one->decoration, &one->value, !!one->has_value);
        else
            build_member_decoration(b, type, (uint32_t)one->member, one->decoration, &one->value, !!one->has_value);
    }
    return type;
}

Id build_void_type(Builder *b)
{
    return build_op(b, OpTypeVoid, 0, NULL, 0);
}

Id build_bool_type(Builder *b)
{
    return build_op(b, OpTypeBool, 0, NULL, 0);
}

Id build_int_type(Builder *b, uint32_t width, bool is_signed)
{
    return BUILD(b, OpTypeInt, 0, width, is_signed);
}

Id build_float_type(Builder *b, uint32_t width)
{
    return BUILD(b, OpTypeFloat, 0, width);
}

Id build_vector_type(Builder *b, Id component, uint32_t count)
{
    return BUILD(b, OpTypeVector, 0, component, count);
}

Id build_pointer_type(Builder *b, uint32_t storage_class, Id pointee)
{
    return BUILD(b, OpTypePointer, 0, storage_class, pointee);
}

uint32_t build_literal(Builder *b, Id type, uint64_t bits, uint32_t words[2])
{
    Inst definition = built_def(b, type);
    Opcode opcode = inst_opcode(definition);
    uint32_t width = inst_at(definition, TypeInt_Width);
    if ((opcode != OpTypeInt && opcode != OpTypeFloat) || width == 0 || width > 64)
        fail_with(b->job, WHORL_MISUSE, build_place(b, b->origin),
                  "a number's type must be a scalar of up to 64 bits, but %%%u is not", type);
    bool is_signed = opcode == OpTypeInt && inst_at(definition, TypeInt_Signedness);
    bits = is_signed ? (uint64_t)sign_extend(bits, width) : bits & low_bits(width);
    words[0] = (uint32_t)bits;
    words[1] = (uint32_t)(bits >> 32);
    return width > 32 ? 2 : 1;
}

Id build_number(Builder *b, Id type, uint64_t bits)
{
    if (built_opcode(b, type) == OpTypeBool)
        return build_op(b, bits ? OpConstantTrue : OpConstantFalse, type, NULL, 0);
    uint32_t words[2], count = build_literal(b, type, bits, words);
    return build_op(b, OpConstant, type, words, count);
}

Id build_u32(Builder *b, uint32_t value)
{
    return BUILD(b, OpConstant, build_int_type(b, 32, false), value);
}

Id build_bool(Builder *b, bool value)
{
    return build_number(b, build_bool_type(b), value);
}

Id build_null(Builder *b, Id type)
{
    return build_op(b, OpConstantNull, type, NULL, 0);
}

Id build_undef(Builder *b, Id type)
{
    return build_op(b, OpUndef, type, NULL, 0);
}

/* A module declares few of these, so a search is as quick as a table and follows every edit. */
static void declare_once(Builder *b, Section section, Opcode opcode, const uint32_t *operands, size_t count)
{
    EACH_NODE(node, b, section) {
        if (inst_opcode(node->words) == opcode && inst_size(node->words) == count + 1 &&
            memcmp(node->words + 1, operands, count * sizeof *operands) == 0)
            return;
    }
    build_inst(b, opcode, 0, 0, operands, count);
}

void build_capability(Builder *b, uint32_t capability)
{
    declare_once(b, SECTION_CAPABILITIES, OpCapability, &capability, 1);
}

void build_extension(Builder *b, Str name)
{
    build_string_operand(b, OpExtension, NULL, 0, name);
    declare_once(b, SECTION_EXTENSIONS, OpExtension, b->scratch.items, b->scratch.count);
}

Id build_import(Builder *b, Str name)
{
    build_string_operand(b, OpExtInstImport, NULL, 0, name);
    return build_op(b, OpExtInstImport, 0, b->scratch.items, b->scratch.count);
}

Id build_string(Builder *b, Str text)
{
    build_string_operand(b, OpString, NULL, 0, text);
    return build_op(b, OpString, 0, b->scratch.items, b->scratch.count);
}

Id build_ext_inst(Builder *b, Id type, Kind set, uint32_t instruction, const uint32_t *operands, size_t count)
{
    const uint32_t start[] = {build_import(b, str_of(set_import(set))), instruction};
    b->scratch.count = 0;
    vec_append(b->arena, &b->scratch, start, COUNT_OF(start));
    vec_append(b->arena, &b->scratch, operands, count);
    return build_op(b, OpExtInst, type, b->scratch.items, b->scratch.count);
}

void build_memory_model(Builder *b, uint32_t addressing, uint32_t memory)
{
    EACH_NODE(node, b, SECTION_MEMORY_MODEL)
        build_erase(b, node);
    BUILD(b, OpMemoryModel, 0, addressing, memory);
}

BuildNode *build_entry_point(Builder *b, uint32_t model, Id function, Str name, const Id *interface, size_t count)
{
    return build_with_string(b, OpEntryPoint, WORDS(model, function), name, interface, count);
}

/* The kind of an enumerant's first parameter, which decides the opcode that may carry it. */
static Kind first_parameter(Kind kind, uint32_t value)
{
    const Entry *entry = entry_by_value(kind, value);
    return entry && entry->operands.count ? (Kind)entry_operands(entry)->kind : KindNone;
}

static void annotate(Builder *b, Opcode opcode, const uint32_t *start, size_t start_count, const uint32_t *operands,
                     size_t count)
{
    b->scratch.count = 0;
    vec_append(b->arena, &b->scratch, start, start_count);
    vec_append(b->arena, &b->scratch, operands, count);
    build_inst(b, opcode, 0, 0, b->scratch.items, b->scratch.count);
}

void build_execution_mode(Builder *b, Id function, uint32_t mode, const uint32_t *operands, size_t count)
{
    Opcode opcode = kind_is_id(first_parameter(KindExecutionMode, mode)) ? OpExecutionModeId : OpExecutionMode;
    annotate(b, opcode, WORDS(function, mode), operands, count);
}

/* Other decorations with strings are older than OpDecorateString, or are read by their consumers from OpDecorate. */
static bool wants_string_opcode(uint32_t decoration)
{
    return decoration == DecorationUserSemantic || decoration == DecorationUserTypeGOOGLE;
}

void build_decoration(Builder *b, Id target, uint32_t decoration, const uint32_t *operands, size_t count)
{
    Opcode opcode = wants_string_opcode(decoration) ? OpDecorateString : OpDecorate;
    if (kind_is_id(first_parameter(KindDecoration, decoration)))
        opcode = OpDecorateId;
    annotate(b, opcode, WORDS(target, decoration), operands, count);
}

void build_member_decoration(Builder *b, Id type, uint32_t member, uint32_t decoration, const uint32_t *operands,
                             size_t count)
{
    Opcode opcode = wants_string_opcode(decoration) ? OpMemberDecorateString : OpMemberDecorate;
    if (kind_is_id(first_parameter(KindDecoration, decoration)))
        opcode = OpMemberDecorateIdEXT;
    annotate(b, opcode, WORDS(type, member, decoration), operands, count);
}

void build_linkage(Builder *b, Id target, Str name, uint32_t linkage_type)
{
    build_with_string(b, OpDecorate, WORDS(target, DecorationLinkageAttributes), name, &linkage_type, 1);
}

void build_name(Builder *b, Id target, Str name)
{
    build_with_string(b, OpName, &target, 1, name, NULL, 0);
}

void build_member_name(Builder *b, Id type, uint32_t member, Str name)
{
    build_with_string(b, OpMemberName, WORDS(type, member), name, NULL, 0);
}

/* Takes from the text as much as fits after `words_before` words, without cutting a UTF-8 character in two. */
static Str take_source_text(Str *text, size_t words_before)
{
    enum { LONGEST_CHARACTER = 4 };
    size_t size = MIN(text->size, (MAX_INST_WORDS - words_before) * sizeof(uint32_t) - 1);
    for (int i = 1; i < LONGEST_CHARACTER && size < text->size; i++)
        size -= utf8_continues(text->data[size]);
    Str part = {text->data, size};
    *text = str_skip(*text, size);
    return part;
}

void build_source(Builder *b, uint32_t language, uint32_t version, Id file, Str text)
{
    if (text.size == 0) {
        build_inst(b, OpSource, 0, 0, (const uint32_t[]){language, version, file}, file ? 3 : 2);
        return;
    }
    if (!file)
        file = build_string(b, STR(""));
    build_with_string(b, OpSource, WORDS(language, version, file), take_source_text(&text, Source_Source), NULL, 0);
    while (text.size)
        build_with_string(b, OpSourceContinued, NULL, 0, take_source_text(&text, 1), NULL, 0);
}
