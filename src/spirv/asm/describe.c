/* Spelling ids and types for messages, and finding an instruction's place in its text and in its source. */
#include "spirv/asm/describe.h"

#include "spirv/analysis/constants.h"
#include "spirv/asm/lexer.h"
#include "spirv/asm/literals.h"
#include "spirv/asm/print.h"
#include "spirv/grammar/sections.h"

enum { DEEPEST_TYPE = 4, LONGEST_NAME = 200, LONGEST_INSTRUCTION = 240 };

static const IdNames *names_of(Describer *d)
{
    if (!d->names)
        d->names = id_names_new(d->job->arena, d->module, NAMES_AUTHORS);
    return d->names;
}

const char *describe_id(Describer *d, Id id)
{
    Str name = id_name(names_of(d), id);
    if (name.size == 0)
        return arena_format(d->job->arena, "%%%u", id);
    return arena_format(d->job->arena, "%%%.*s%s", (int)MIN(name.size, LONGEST_NAME), name.data,
                        name.size > LONGEST_NAME ? "..." : "");
}

const char *describe_suggestion(Describer *d, Id id)
{
    /* Each suggestion looks at every name, and a module may have an error in each instruction. */
    enum { ERRORS_WITH_SUGGESTIONS = 100 };
    if (d->job->error_count >= ERRORS_WITH_SUGGESTIONS)
        return "";
    Suggestion suggestion = suggestion_for(id_name(names_of(d), id));
    VEC_EACH(const IdOrigin, origin, &d->module->map.ids) {
        if (origin->name.size && !is_digit(origin->name.data[0]) && id_def(d->module, origin->id) != NO_INST)
            suggestion_consider(&suggestion, origin->name);
    }
    return suggestion_text(d->job->arena, &suggestion, "%");
}

static const char *scalar_name(Describer *d, Inst type)
{
    NumberType number = number_type(type);
    if (inst_opcode(type) == OpTypeInt)
        return arena_format(d->job->arena, "%c%u", type[TypeInt_Signedness] ? 'i' : 'u', number.width);
    static const char encoded[][8] = {[FLOAT_BFLOAT16] = "bf16", [FLOAT_E4M3] = "f8e4m3", [FLOAT_E5M2] = "f8e5m2"};
    if (number.number_class == NUMBER_FLOAT && *encoded[number.format])
        return encoded[number.format];
    return arena_format(d->job->arena, "f%u", number.width);
}

static const char *length_name(Describer *d, Id length)
{
    uint64_t count;
    return constant_bits(d->module, length, &count) ? arena_format(d->job->arena, "%llu", (unsigned long long)count)
                                                    : describe_id(d, length);
}

static const char *type_name(Describer *d, Id id, int depth)
{
    Arena *arena = d->job->arena;
    Inst type = id_def(d->module, id);
    if (depth == DEEPEST_TYPE || !opcode_is_type(inst_opcode(type)))
        return id ? describe_id(d, id) : "no type";
    switch (inst_opcode(type)) {
    case OpTypeVoid: return "void";
    case OpTypeBool: return "bool";
    case OpTypeInt:
    case OpTypeFloat: return scalar_name(d, type);
    case OpTypeVector:
        return arena_format(arena, "vec%u<%s>", type[TypeVector_ComponentCount],
                            type_name(d, type[TypeVector_ComponentType], depth + 1));
    case OpTypeMatrix: {
        Inst column = id_def(d->module, type[TypeMatrix_ColumnType]);
        if (inst_opcode(column) != OpTypeVector)
            break;
        return arena_format(arena, "mat%ux%u<%s>", type[TypeMatrix_ColumnCount], column[TypeVector_ComponentCount],
                            type_name(d, column[TypeVector_ComponentType], depth + 1));
    }
    case OpTypeArray:
        return arena_format(arena, "array<%s, %s>", type_name(d, type[TypeArray_ElementType], depth + 1),
                            length_name(d, type[TypeArray_Length]));
    case OpTypeRuntimeArray:
        return arena_format(arena, "array<%s>", type_name(d, type[TypeRuntimeArray_ElementType], depth + 1));
    case OpTypePointer:
        return arena_format(arena, "ptr<%s, %s>", value_name(KindStorageClass, type[TypePointer_StorageClass]),
                            type_name(d, type[TypePointer_Type], depth + 1));
    case OpTypeUntypedPointerKHR:
        return arena_format(arena, "ptr<%s>", value_name(KindStorageClass, type[TypePointer_StorageClass]));
    case OpTypeSampler: return "sampler";
    case OpTypeImage:
        return arena_format(arena, "image<%s%s%s%s, %s>", value_name(KindDim, type[TypeImage_Dim]),
                            type[TypeImage_Depth] == 1 ? " depth" : "", type[TypeImage_Arrayed] ? " arrayed" : "",
                            type[TypeImage_MS] ? " multisampled" : "",
                            type_name(d, type[TypeImage_SampledType], depth + 1));
    case OpTypeSampledImage:
        return arena_format(arena, "sampled<%s>", type_name(d, type[TypeSampledImage_ImageType], depth + 1));
    case OpTypeStruct: return arena_format(arena, "struct %s", describe_id(d, id));
    default: break;
    }
    return arena_format(arena, "%s %s", inst_name(type), describe_id(d, id));
}

const char *describe_type(Describer *d, Id type)
{
    return type_name(d, type, 0);
}

const char *describe_a_type(Describer *d, Id type)
{
    const char *name = describe_type(d, type);
    if (!opcode_is_type(id_opcode(d->module, type)))
        return type ? arena_format(d->job->arena, "of type %s", name) : "of no type";
    /* By their sound: "an eff 32", "a you 32". */
    return arena_format(d->job->arena, "%s %s", strchr("afiO", name[0]) ? "an" : "a", name);
}

/* Narrows an instruction's place in assembly to the word that gave its operand, or else to its opcode. */
static Place narrow_to_word(const Module *module, Place place, Inst inst, uint32_t index)
{
    Lexer lexer = lexer_at(place.source->text, place.offset);
    Str found = lexer.word;
    const uint8_t *kinds = inst_kinds(module, inst);
    if (lexer_at_result(&lexer) && kinds[index] != KindIdResult) {
        lexer_advance(&lexer);
        lexer_advance(&lexer);
        found = lexer.word;
    }
    bool has_operands = is_opcode_word(found) && !str_is(found, "OpUnknown");
    for (uint32_t i = 1; has_operands && i <= index; i++) {
        if (kinds[i] == KindIdResult || kinds[i] == KindContinued)
            continue;
        lexer_advance(&lexer);
        if (lexer_at_instruction_end(&lexer))
            break;
        found = lexer.word;
    }
    return place_in_text(place.source, (size_t)(found.data - place.source->text.data), found.size);
}

/* A line of the source that OpSource holds for a file. */
static Str source_line(const Module *module, Id file, uint32_t line)
{
    EACH_GLOBAL(inst, module) {
        if (opcode_section(inst_opcode(inst)) > SECTION_SOURCES)
            break;
        if (inst_opcode(inst) != OpSource || inst_size(inst) <= Source_Source || inst[Source_File] != file)
            continue;
        const char *at = inst_string(inst, Source_Source).data;
        /* glslang puts comments before the author's first line, and ends them with this directive. */
        const char *directive = str_starts_with(str_of(at), "// OpModuleProcessed") ? strstr(at, "#line 1\n") : NULL;
        at = directive ? directive + strlen("#line 1\n") : at;
        for (; line > 1; line--) {
            at += strcspn(at, "\r\n");
            if (!*at)
                return (Str){0};
            at += at[0] == '\r' && at[1] == '\n' ? 2 : 1;
        }
        return (Str){at, MIN(strcspn(at, "\r\n"), LONGEST_INSTRUCTION)};
    }
    return (Str){0};
}

/* From this instruction on, the source position is another. */
typedef struct LineChange {
    Inst inst;
    SourcePosition position;
} LineChange;

static void find_line_changes(Describer *d)
{
    SourcePosition position = {0};
    vec_push(d->job->arena, &d->lines, (LineChange){module_begin(d->module), position});
    EACH_INST(inst, d->module) {
        SourcePosition last = vec_last(&d->lines).position;
        source_position_step(d->module, &position, inst);
        if (position.file != last.file || position.line != last.line || position.column != last.column)
            vec_push(d->job->arena, &d->lines, (LineChange){inst, position});
    }
}

/* A module may have an error in each instruction, so it is walked only once. */
static SourcePosition position_of(Describer *d, Inst inst)
{
    if (d->lines.count == 0)
        find_line_changes(d);
    uint32_t low = 0, high = d->lines.count;
    while (high - low > 1) {
        uint32_t middle = (low + high) / 2;
        if (d->lines.items[middle].inst <= inst)
            low = middle;
        else
            high = middle;
    }
    return d->lines.items[low].position;
}

Place describe_place(Describer *d, Inst inst, uint32_t index)
{
    const Module *module = d->module;
    if (inst == NO_INST)
        return place_of_file(&module->map.source);
    Place place = module_place(module, inst);
    if (place.kind == PLACE_TEXT)
        return module->map.is_assembly ? narrow_to_word(module, place, inst, index < inst_size(inst) ? index : 0)
                                       : place;

    Text text = text_in(d->job->arena);
    print_instruction(&(Printer){.module = module, .names = names_of(d)}, &text, inst, 0);
    if (text_size(&text) > LONGEST_INSTRUCTION) {
        text.next = text.start + LONGEST_INSTRUCTION;
        put(&text, "...");
    }
    place.instruction = text_str(&text);
    SourcePosition position = position_of(d, inst);
    if (position.line) {
        place.origin_file = string_of(module, position.file);
        place.origin_text = source_line(module, position.file, position.line);
        place.origin_line = position.line;
        place.origin_column = position.column;
    }
    return place;
}

void note_definition(Describer *d, Id id)
{
    Inst definition = id_def(d->module, id);
    if (definition != NO_INST)
        note(d->job, describe_place(d, definition, inst_first_operand(definition) - 1), "%s is defined here",
             describe_id(d, id));
}
