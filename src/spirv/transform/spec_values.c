/* A specialization constant's value as text: bare and read in the constant's type, or after a type that must suit it,
 * or as bytes after "hex:". */
#include "spirv/transform/spec_values.h"

#include "base/integer.h"
#include "spirv/analysis/types.h"

enum { BOOL_BYTES = 4 }; /* Vulkan's. OpenCL gives a Boolean one. */

/* The constant that a text is for. */
typedef struct SpecTarget {
    Job *job;
    const Module *module;
    const WhorlSpecValue *value;
    Place place;
    bool is_bool, is_float;
    FloatFormat format;
    unsigned width;
    Signs signs;
} SpecTarget;

static SpecTarget target_of(Job *job, const Annotations *annotations, Inst constant, const WhorlSpecValue *value)
{
    const Module *module = annotations->module;
    Id type = inst_type(constant);
    SpecTarget t = {job,
                    module,
                    value,
                    module_place(module, constant),
                    type_is_bool(module, type),
                    type_is_float(module, type),
                    .width = type_width(module, type),
                    .signs = SIGNS_UNSIGNED};
    if (!type_is_scalar(module, type) || t.width == 0 || t.width > 64)
        fail_unsupported(job, t.place, "SpecId %u is not a scalar of up to 64 bits", value->spec_id);
    if (t.is_float)
        t.format = type_float_format(module, type);
    if (inst_at(annotations->memory_model, MemoryModel_MemoryModel) == MemoryModelOpenCL)
        t.signs = SIGNS_EITHER;
    else if (type_is_signed(module, type))
        t.signs = SIGNS_SIGNED;
    return t;
}

static char letter_of(const SpecTarget *t)
{
    if (t->is_float)
        return 'f';
    return t->signs == SIGNS_SIGNED ? 'i' : 'u';
}

static _Noreturn void fail_on_value(const SpecTarget *t)
{
    const char *integer = t->signs & SIGNS_SIGNED ? "an integer" : "an unsigned integer";
    if (t->is_bool)
        fail(t->job, t->place, "SpecId %u takes true or false, not \"%s\"", t->value->spec_id, t->value->text);
    fail(t->job, t->place, "SpecId %u takes %s of %u bits, not \"%s\"", t->value->spec_id,
         t->is_float ? "a floating-point number" : integer, t->width, t->value->text);
}

static bool parse_bare(const SpecTarget *t, Str text, uint64_t *bits)
{
    if (t->is_bool) {
        *bits = str_is(text, "true") || str_is(text, "1");
        return *bits || str_is(text, "false") || str_is(text, "0");
    }
    return t->is_float ? parse_float_in_range(t->job->arena, text, t->format, bits)
                       : parse_integer_in_range(text, t->width, t->signs, bits);
}

/* An integer's sign need not match, since modules lose theirs in OpenCL and in LLVM IR. */
static bool parse_typed(const SpecTarget *t, Str type, Str text, uint64_t *bits)
{
    uint64_t width;
    if (!parse_digits(str_skip(type, 1), 10, &width) || width == 0 || width > 64)
        return false;
    if (t->is_float)
        return type.data[0] == 'f' && width == t->width && t->format <= FLOAT_DOUBLE && parse_bare(t, text, bits);
    return (type.data[0] == 'i' || type.data[0] == 'u') && (t->is_bool || width == t->width) &&
           parse_integer_in_range(text, (unsigned)width, type.data[0] == 'i' ? SIGNS_SIGNED : SIGNS_UNSIGNED, bits);
}

/* Two digits for each of the constant's bytes, in memory order. */
static bool parse_bytes(const SpecTarget *t, Str digits, uint64_t *bits)
{
    size_t count = digits.size / 2;
    bool has_size = t->is_bool ? count == 1 || count == BOOL_BYTES : count == align_up(t->width, 8) / 8;
    if (digits.size % 2 || !has_size || !parse_digits(digits, 16, bits))
        return false;
    *bits = __builtin_bswap64(*bits) >> (64 - 8 * count);
    return t->is_bool || *bits <= low_bits(t->width);
}

static uint64_t bits_for(const SpecTarget *t)
{
    const char *text = t->value->text, *colon = text ? strchr(text, ':') : NULL;
    uint64_t bits = t->value->bits;
    if (colon && str_starts_with(str_of(text), "hex:")) {
        if (!parse_bytes(t, str_of(colon + 1), &bits))
            fail(t->job, t->place, "SpecId %u takes %u hexadecimal digits after \"hex:\", not \"%s\"",
                 t->value->spec_id, t->is_bool ? 2 * BOOL_BYTES : (unsigned)align_up(t->width, 8) / 4, colon + 1);
    } else if (colon ? !parse_typed(t, (Str){text, (size_t)(colon - text)}, str_of(colon + 1), &bits)
                     : text && !parse_bare(t, str_of(text), &bits)) {
        fail_on_value(t);
    }
    return t->is_bool ? bits != 0 : bits & low_bits(t->width);
}

static void refuse_if_ambiguous(const SpecTarget *t)
{
    const char *text = t->value->text;
    uint64_t bits;
    if (text && !t->is_bool && parse_bytes(t, str_of(text), &bits))
        fail(t->job, t->place, "for SpecId %u, \"%s\" could be a number or bytes: write %c%u:%s or hex:%s",
             t->value->spec_id, text, letter_of(t), t->width, text, text);
}

static SpecSettings settings_of(Job *job, const Annotations *annotations, const WhorlSpecValue *values, size_t count,
                                bool refuse_ambiguous)
{
    const Module *module = annotations->module;
    SpecSettings settings = {0};
    Map last_value = {0}, is_known = {0};
    for (size_t i = 0; i < count; i++)
        *map_at(job->arena, &last_value, values[i].spec_id) = (uint32_t)i + 1;
    EACH_GLOBAL(inst, module) {
        const Annotation *spec_id = opcode_is_spec_constant(inst_opcode(inst))
                                        ? find_decoration(annotations, inst_result(inst), DecorationSpecId)
                                        : NULL;
        uint32_t found = spec_id ? map_get(&last_value, spec_id->operands[0]) : 0;
        if (!found)
            continue;
        *map_at(job->arena, &is_known, spec_id->operands[0]) = true;
        SpecTarget target = target_of(job, annotations, inst, &values[found - 1]);
        if (refuse_ambiguous)
            refuse_if_ambiguous(&target);
        vec_push(job->arena, &settings, (SpecSetting){inst, target.value, bits_for(&target)});
    }
    for (size_t i = 0; i < count; i++) {
        if (!map_get(&is_known, values[i].spec_id))
            report(job, place_of_file(&module->map.source), "no constant has SpecId %u", values[i].spec_id);
    }
    job_stop_if_failed(job);
    return settings;
}

SpecSettings spec_settings(Job *job, const Annotations *annotations, const WhorlSpecValue *values, size_t count)
{
    return settings_of(job, annotations, values, count, false);
}

static void gather_bits(Job *job, const Module *module, SpecSettings settings, const WhorlSpecValue *values,
                        size_t count, WhorlSpecBits *bits)
{
    Map first_setting = {0};
    for (uint32_t i = 0; i < settings.count; i++) {
        const SpecSetting *setting = &settings.items[i];
        uint32_t *first = map_at(job->arena, &first_setting, setting->value->spec_id);
        *first = *first ? *first : i + 1;
        if (settings.items[*first - 1].bits != setting->bits)
            fail(job, module_place(module, setting->constant),
                 "SpecId %u is on constants of several types, in which \"%s\" has different bits: give it as hex:BYTES",
                 setting->value->spec_id, setting->value->text ? setting->value->text : "the value");
    }
    for (size_t i = 0; i < count; i++)
        bits[i] =
            (WhorlSpecBits){values[i].spec_id, settings.items[map_get(&first_setting, values[i].spec_id) - 1].bits};
}

WhorlStatus whorl_parse_spec_values(WhorlContext *context, const WhorlModule *module, const WhorlSpecValue *values,
                                    size_t count, bool refuse_ambiguous, WhorlSpecBits *bits)
{
    Job job;
    JOB_TRY(job_begin(&job, context)) {
        if (count)
            gather_bits(&job, module,
                        settings_of(&job, annotations_of(job.arena, module), values, count, refuse_ambiguous), values,
                        count, bits);
    }
    return job_end(&job);
}
