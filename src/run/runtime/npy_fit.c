/* Fits a NumPy array to a buffer, so that the kernel sees the numbers that Python saw: in C order, little-endian, and
 * in the buffer's type where NumPy's default is wider. Any other difference of type is packed data or an error. */
#include "base/integer.h"
#include "base/map.h"
#include "run/compiler/compile.h"
#include "run/runtime/npy.h"
#include "spirv/analysis/types.h"

#include <assert.h>
#include <inttypes.h>

/* A bit for each WhorlScalar. */
typedef uint32_t ScalarSet;

#define SET_OF(scalar) (1u << (scalar) & ~(1u << WHORL_MIXED))
#define EACH_SCALAR(scalar) for (WhorlScalar scalar = WHORL_I8; scalar <= WHORL_F64; scalar++)

/* An integer of either sign, or just a float. */
static ScalarSet of_either_sign(WhorlScalar scalar)
{
    ScalarSet set = 0;
    EACH_SCALAR(other)
    {
        if (scalar && scalar_size(other) == scalar_size(scalar) && scalar_is_float(other) == scalar_is_float(scalar))
            set |= SET_OF(other);
    }
    return set;
}

static WhorlScalar first_of(ScalarSet set)
{
    assert(set);
    return (WhorlScalar)__builtin_ctz(set);
}

/* --- The numbers that a buffer holds --- */

typedef struct BufferContents {
    const Module *module;
    bool is_kernel;
    ScalarSet *of_type; /* By slot. */
} BufferContents;

static ScalarSet scalars_in(const BufferContents *c, Id type)
{
    return c->of_type[id_slot(c->module, type)];
}

/* Types come before their uses, so one pass does it. */
static BufferContents contents_of(Arena *arena, const Module *module)
{
    BufferContents c = {module, .of_type = NEW_ARRAY(arena, ScalarSet, module->slot_count)};
    EACH_GLOBAL(inst, module) {
        if (inst_opcode(inst) == OpMemoryModel)
            c.is_kernel = inst[MemoryModel_MemoryModel] == MemoryModelOpenCL;
        Id type = inst_result(inst);
        if (!opcode_is_type(inst_opcode(inst)) || !type)
            continue;
        WhorlScalar scalar = type_is_scalar(module, type) ? cpu_scalar_kind(module, type, true) : WHORL_MIXED;
        ScalarSet set = c.is_kernel ? of_either_sign(scalar) : SET_OF(scalar);
        if (type_element(module, type))
            set |= scalars_in(&c, type_element(module, type));
        for (uint32_t i = 0; i < type_member_count(module, type); i++)
            set |= scalars_in(&c, type_member(module, type, i));
        if (type_is_pointer(module, type))
            set = of_either_sign(WHORL_U64);
        c.of_type[id_slot(module, type)] = set;
    }
    return c;
}

/* The variable that a pointer is, cast or not; or 0. */
static Id variable_behind(const Module *module, Id pointer)
{
    if (id_opcode(module, pointer) == OpBitcast)
        pointer = id_def(module, pointer)[Bitcast_Operand];
    return id_opcode(module, pointer) == OpVariable ? pointer : 0;
}

/* Follows a kernel's argument forward: through the pointers made from it, the variables in which unoptimized code keeps
 * it, and calls. */
typedef struct Trace {
    Arena *arena;
    const BufferContents *contents;
    Map is_derived, holds_derived; /* By id. */
    ScalarSet accessed;
    uint32_t parameter_count;
    bool is_lost;
} Trace;

enum { MAX_TRACED_PARAMETERS = 64 }; /* Bounds both the time and the recursion. */

static void trace_parameter(Trace *t, Inst parameter);

static void trace_call(Trace *t, Inst call)
{
    Inst parameter = id_def(t->contents->module, call[FunctionCall_Function]);
    for (uint32_t index = FunctionCall_Function + 1; index < inst_size(call) && !t->is_lost; index++) {
        do
            parameter = inst_next(parameter);
        while (inst_opcode(parameter) != OpFunctionParameter);
        if (map_get(&t->is_derived, call[index]) && !map_get(&t->is_derived, inst_result(parameter)))
            trace_parameter(t, parameter);
    }
}

static void trace_instruction(Trace *t, Inst inst)
{
    const Module *module = t->contents->module;
    Opcode opcode = inst_opcode(inst);
    bool uses = false;
    EACH_ID_USE(index, module, inst)
        uses |= map_get(&t->is_derived, inst[index]) != 0;
    if (opcode == OpLoad && map_get(&t->holds_derived, variable_behind(module, inst[Load_Pointer]))) {
        *map_at(t->arena, &t->is_derived, inst_result(inst)) = true;
    } else if (opcode == OpStore && map_get(&t->is_derived, inst[Store_Object])) {
        Id variable = variable_behind(module, inst[Store_Pointer]);
        t->is_lost |= !variable;
        *map_at(t->arena, &t->holds_derived, variable) = true;
    } else if (uses && (opcode == OpLoad || opcode == OpStore)) {
        t->accessed |=
            scalars_in(t->contents, opcode == OpLoad ? inst_type(inst) : id_type(module, inst[Store_Object]));
    } else if (uses && opcode == OpFunctionCall) {
        trace_call(t, inst);
    } else if (uses && type_is_pointer(module, inst_type(inst))) {
        *map_at(t->arena, &t->is_derived, inst_result(inst)) = true;
    }
}

static void trace_parameter(Trace *t, Inst parameter)
{
    t->is_lost |= ++t->parameter_count > MAX_TRACED_PARAMETERS;
    *map_at(t->arena, &t->is_derived, inst_result(parameter)) = true;
    for (Inst inst = parameter; !t->is_lost && inst_opcode(inst) != OpFunctionEnd; inst = inst_next(inst))
        trace_instruction(t, inst);
}

/* 0 if the module does not tell. LLVM's pointers have no type, and often become pointers to bytes. */
static ScalarSet scalars_of_buffer(Arena *arena, const BufferContents *c, Id id)
{
    const Module *module = c->module;
    if (!id || !type_is_pointer(module, id_type(module, id)))
        return 0;
    Inst def = id_def(module, id);
    Id type = inst_is_variable(def) ? variable_data_type(module, def) : type_pointee(module, inst_type(def));
    ScalarSet set = type ? scalars_in(c, type) : 0;
    if (!c->is_kernel || inst_opcode(def) != OpFunctionParameter || (set & ~of_either_sign(WHORL_U8)))
        return set;
    Trace trace = {arena, c};
    trace_parameter(&trace, def);
    return trace.is_lost ? 0 : trace.accessed;
}

/* --- Fitting --- */

typedef struct Fitting {
    Job *job;
    Place place;
    NpyFile file;
    ScalarSet wanted;
    /* While it walks the elements in C order: */
    uint64_t index[WHORL_MAX_ARRAY_RANK], stride[WHORL_MAX_ARRAY_RANK], offset;
} Fitting;

static const char *names_of(Arena *arena, ScalarSet set)
{
    Text names = text_in(arena);
    for (ScalarSet left = set; left; left &= left - 1) {
        put(&names, left == set ? "" : ", ");
        put(&names, whorl_scalar_name(first_of(left)));
    }
    return text_str(&names).data;
}

static bool is_numpy_default(WhorlScalar scalar)
{
    return scalar == WHORL_I64 || scalar == WHORL_F64;
}

static bool is_packed(WhorlScalar given, ScalarSet wanted)
{
    bool is_narrower = false;
    EACH_SCALAR(scalar)
    is_narrower |= (wanted & SET_OF(scalar)) && scalar_size(given) < scalar_size(scalar);
    return is_narrower && (!scalar_is_float(given) || given == WHORL_F16);
}

/* The types that the numbers may take, all of one size; or 0 if they stay as they are. */
static ScalarSet choose_conversion(const Fitting *f)
{
    Arena *arena = f->job->arena;
    WhorlScalar given = f->file.array.scalar;
    const char *name = given ? whorl_scalar_name(given) : arena_copy_str(arena, f->file.dtype).data;
    if (!f->wanted) {
        if (!given)
            fail_unsupported(f->job, f->place, "its dtype %s is not one of integers or floats of up to 64 bits", name);
        if (is_numpy_default(given))
            fail(f->job, f->place,
                 "the array holds %s, NumPy's default, but the module does not tell what this buffer holds: convert it "
                 "with astype, or save its bytes with tofile",
                 name);
        return 0;
    }
    WhorlScalar first = first_of(f->wanted);
    bool is_uniform = !(f->wanted & ~of_either_sign(first));
    if (given && ((f->wanted & SET_OF(given)) || is_packed(given, f->wanted)))
        return 0;
    if (f->wanted & of_either_sign(given))
        return f->wanted & of_either_sign(given);
    if (!is_numpy_default(given) || !is_uniform || scalar_size(first) == scalar_size(given))
        fail(f->job, f->place,
             "the array holds %s, but the buffer holds %s: convert it with astype, or save its bytes with tofile", name,
             names_of(arena, f->wanted));
    return f->wanted;
}

static void begin_walk(Fitting *f)
{
    const WhorlArray *array = &f->file.array;
    uint64_t stride = scalar_size(array->scalar);
    for (uint32_t i = 0; i < array->rank; i++) {
        uint32_t axis = f->file.is_fortran ? i : array->rank - 1 - i;
        f->stride[axis] = stride;
        stride *= array->shape[axis];
    }
}

/* After the last element it is back at the first. */
static uint64_t next_element(Fitting *f)
{
    const WhorlArray *array = &f->file.array;
    uint32_t size = scalar_size(array->scalar);
    assert(f->offset + size <= array->size);
    uint64_t bits = 0;
    memcpy(&bits, (const char *)array->data + f->offset, size);
    for (uint32_t axis = array->rank; axis--;) {
        f->offset += f->stride[axis];
        if (++f->index[axis] < array->shape[axis])
            break;
        f->offset -= f->stride[axis] * array->shape[axis];
        f->index[axis] = 0;
    }
    return f->file.is_big_endian ? __builtin_bswap64(bits) >> (64 - 8 * size) : bits;
}

/* A float may be rounded, but must stay finite. An integer must keep its value. */
static bool convert_to_float(WhorlScalar from, WhorlScalar to, uint64_t *bits)
{
    FloatFormat format = scalar_float_format(to);
    uint64_t given = *bits;
    *bits =
        float_from_double(format, from == WHORL_F64 ? float_to_double(FLOAT_DOUBLE, given) : (double)(int64_t)given);
    if (from == WHORL_F64)
        return float_is_finite(format, *bits) || !float_is_finite(FLOAT_DOUBLE, given);
    double back = float_to_double(format, *bits);
    return back >= -0x1p63 && back < 0x1p63 && (int64_t)back == (int64_t)given;
}

static bool convert_to_integer(WhorlScalar from, WhorlScalar to, uint64_t *bits)
{
    if (from == WHORL_F64) {
        double number = float_to_double(FLOAT_DOUBLE, *bits);
        if (!(number >= -0x1p63 && number < 0x1p63) || (double)(int64_t)number != number)
            return false;
        *bits = (uint64_t)(int64_t)number;
        from = WHORL_I64;
    }
    int64_t value = sign_extend(*bits, 8 * scalar_size(from));
    bool is_negative = scalar_is_signed(from) && value < 0;
    return integer_fits(is_negative, is_negative ? 0 - (uint64_t)value : *bits, 8 * scalar_size(to),
                        scalar_is_signed(to) ? SIGNS_SIGNED : SIGNS_UNSIGNED);
}

/* Writes the elements as the first of the types that holds each, and returns the last type that any took. */
static WhorlScalar put_elements(Fitting *f, ScalarSet types, Text *out)
{
    WhorlScalar from = f->file.array.scalar, result = types ? first_of(types) : from;
    begin_walk(f);
    for (uint64_t i = 0, count = f->file.array.size / scalar_size(from); i < count; i++) {
        uint64_t given = next_element(f), bits = given;
        ScalarSet left = types;
        for (; left; left &= left - 1) {
            WhorlScalar to = first_of(left);
            bits = given;
            if (scalar_is_float(to) ? convert_to_float(from, to, &bits) : convert_to_integer(from, to, &bits))
                break;
        }
        if (types && !left) {
            Text value = text_in(f->job->arena);
            put_scalar_at(&value, from, (Str){(const char *)&given, sizeof given}, 0);
            fail(f->job, f->place, "element %" PRIu64 " is the %s %s, which does not fit the buffer's %s", i,
                 whorl_scalar_name(from), text_str(&value).data, names_of(f->job->arena, types));
        }
        result = left ? MAX(result, first_of(left)) : result;
        put_str(out, (Str){(const char *)&bits, scalar_size(result)});
    }
    text_flush(out);
    return result;
}

typedef struct Storage {
    Job *job;
    WhorlSink sink;
} Storage;

/* The caller gave no sink, so a buffer that cannot grow is a lack of memory. */
static bool store(void *user, const void *bytes, size_t size)
{
    const Storage *storage = user;
    if (!storage->sink.write(storage->sink.user, bytes, size))
        job_out_of_memory(storage->job);
    return true;
}

static WhorlArray fit_array(Job *job, WhorlInput input, const Module *module, Id id, WhorlBuffer *storage)
{
    Source source = {input.name};
    Fitting f = {job, place_of_file(&source), npy_parse(job, input)};
    if (module) {
        BufferContents contents = contents_of(job->arena, module);
        f.wanted = scalars_of_buffer(job->arena, &contents, id);
    } else if (f.file.array.scalar) {
        f.wanted = SET_OF(f.file.array.scalar);
    }
    ScalarSet types = choose_conversion(&f);
    WhorlArray array = f.file.array;
    if (!types && !f.file.is_big_endian && !f.file.is_fortran)
        return array;
    whorl_buffer_clear(storage);
    Text out = text_to(job->arena, (WhorlSink){store, &(Storage){job, whorl_buffer_sink(storage)}});
    array.scalar = put_elements(&f, types, &out);
    array.data = whorl_buffer_data(storage);
    array.size = whorl_buffer_size(storage);
    return array;
}

WhorlStatus whorl_npy_read_for(WhorlContext *context, WhorlInput input, const WhorlModule *module, uint32_t id,
                               WhorlBuffer *storage, WhorlArray *array)
{
    Job job;
    JOB_TRY(job_begin(&job, context)) {
        *array = fit_array(&job, input, module, id, storage);
    }
    return job_end(&job);
}
