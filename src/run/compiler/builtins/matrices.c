/* The cooperative matrices of SPV_KHR_cooperative_matrix.
 *
 * Lowering has made each a vector of the invocation's own elements, so what works element by element needs nothing
 * here. The elements are dealt out in row-major order, whatever the matrix's use: part i of lane n is element i times
 * the lanes, plus n. A row of 16 floats is then one register with AVX-512, and moves as a whole.
 *
 * For a product the lanes put both factors in memory, already in the type of the sum. A loop over the inner dimension
 * then adds one outer product at a time to sums that stay in registers: a broadcast and a multiply-add for each. */
#include "run/compiler/builtins/real.h"

#include "spirv/analysis/types.h"

typedef struct MatrixSize {
    uint32_t rows, columns;
} MatrixSize;

typedef struct MatrixPlace {
    LirValue *row, *column;
} MatrixPlace;

static MatrixSize size_of(const Flattener *f, Id matrix)
{
    const CpuSource *source = f->k->source;
    Inst type = id_def(source->module, id_type(source->module, matrix));
    return (MatrixSize){(uint32_t)constant_of(source->constants, type[TypeCooperativeMatrixKHR_Rows])->bits,
                        (uint32_t)constant_of(source->constants, type[TypeCooperativeMatrixKHR_Columns])->bits};
}

static LirValue *element_of_part(Flattener *f, uint32_t part)
{
    return lir_binary_int(&f->b, LIR_ADD, cpu_input(&f->b, CPU_LANE), part * f->k->description.lanes);
}

static MatrixPlace place_of(Flattener *f, uint32_t part, uint32_t columns)
{
    LirBuilder *b = &f->b;
    uint32_t lanes = f->k->description.lanes;
    if (columns % lanes == 0)
        return (MatrixPlace){lir_i32(f->module, part * lanes / columns), element_of_part(f, part % (columns / lanes))};
    LirValue *element = element_of_part(f, part);
    return (MatrixPlace){lir_binary_int(b, LIR_UDIV, element, columns), lir_binary_int(b, LIR_UREM, element, columns)};
}

/* A load has no object, and so its operands from the layout on come one earlier. */
static Parts transfer_matrix(Flattener *f, Call call, bool stores)
{
    enum { POINTER, OBJECT };
    const Module *module = f->k->source->module;
    Inst inst = flat_source_of(f, call);
    uint32_t layout_at = stores ? OBJECT + 1 : OBJECT, stride_at = layout_at + 1;
    uint64_t layout = literal(call, layout_at);
    if (layout > CooperativeMatrixLayoutColumnMajorKHR || call.inst->count <= stride_at)
        flat_refuse(f, f->b.word, "a matrix of this layout");
    LirType type = stores ? lir_operand(call.inst, OBJECT)->type : call.inst->type;
    LirType scalar = flat_part_type(f, type->element);
    Id pointer = inst[stores ? CooperativeMatrixStoreKHR_Pointer : CooperativeMatrixLoadKHR_Pointer];
    Id pointee = type_pointee(module, id_type(module, pointer));
    uint64_t unit = pointee ? layout_of_type(f->layouts, pointee).size : scalar->size;
    MatrixSize size = size_of(f, stores ? inst[CooperativeMatrixStoreKHR_Object] : inst_result(inst));
    LirValue *stride = lir_resize(&f->b, argument(call, stride_at), f->module->i32, false);
    Parts parts = stores ? call.arguments[OBJECT] : flat_new_parts(f, lir_lanes_of(type));
    for (uint32_t i = 0; i < parts.count; i++) {
        MatrixPlace at = place_of(f, i, size.columns);
        if (layout == CooperativeMatrixLayoutColumnMajorKHR)
            at = (MatrixPlace){at.column, at.row};
        LirValue *address =
            flat_element_pointer(f, argument(call, POINTER), lir_binary(&f->b, LIR_MUL, stride, at.row), unit);
        address = flat_element_pointer(f, address, at.column, scalar->size);
        if (stores)
            lir_store(&f->b, address, parts.items[i], 0);
        else
            parts.items[i] = lir_load(&f->b, scalar, address, 0);
    }
    return stores ? (Parts){0} : parts;
}

/* Returns a pointer to the matrix in row-major order. No other subgroup runs before the product is done. */
static LirValue *stage(Flattener *f, Parts matrix, LirType type, bool is_signed)
{
    CpuRegion region = {matrix.count * type->size * f->k->description.lanes, .kind = CPU_WORKGROUP,
                        .has_no_races = true};
    LirValue *start = flat_region_pointer(f, lir_i32(f->module, cpu_add_region(f->k, region)));
    for (uint32_t i = 0; i < matrix.count; i++)
        lir_store(&f->b, flat_element_pointer(f, start, element_of_part(f, i), type->size),
                  lir_resize(&f->b, matrix.items[i], type, is_signed), 0);
    return start;
}

static LirValue *staged_element(Flattener *f, LirValue *matrix, LirType type, MatrixPlace at, uint32_t columns)
{
    LirValue *index = lir_binary(&f->b, LIR_ADD, lir_binary_int(&f->b, LIR_MUL, at.row, columns), at.column);
    return lir_load(&f->b, type, flat_element_pointer(f, matrix, index, type->size), 0);
}

/* Halves are summed as floats. A sum that is to saturate must not wrap first. */
static LirType type_of_sum(Flattener *f, const Parts terms[3], LirType result, uint64_t flags)
{
    bool saturates = flags & CooperativeMatrixOperandsSaturatingAccumulationKHR;
    for (uint32_t i = 0; i < 3; i++)
        if (terms[i].items[0]->type->kind != result->kind || (saturates && result->width == 64))
            flat_refuse(f, f->b.word, "a product of matrices of these types");
    if (saturates)
        return f->module->i64;
    return result == f->module->f16 ? f->module->f32 : result;
}

static LirValue *narrowed(Flattener *f, LirValue *sum, LirType type, uint64_t flags)
{
    LirBuilder *b = &f->b;
    if (type->kind == LIR_TYPE_FLOAT)
        return flat_narrow_float(b, sum, type, flat_rounding_mode(f, type));
    if (flags & CooperativeMatrixOperandsSaturatingAccumulationKHR) {
        bool is_signed = flags & CooperativeMatrixOperandsMatrixResultSignedComponentsKHR;
        uint64_t most = low_bits(type->width - is_signed);
        sum = apply_two(b, "llvm.smin", sum, lir_int(f->module, sum->type, most));
        sum = apply_two(b, "llvm.smax", sum, lir_int(f->module, sum->type, is_signed ? ~most : 0));
    }
    return lir_resize(b, sum, type, false);
}

static Parts multiply_add_matrices(Flattener *f, Call call)
{
    enum { LEFT, RIGHT, ADDEND, FLAGS };
    LirBuilder *b = &f->b;
    Inst inst = flat_source_of(f, call);
    uint64_t flags = call.inst->count > FLAGS ? literal(call, FLAGS) : 0;
    uint32_t inner = size_of(f, inst[CooperativeMatrixMulAddKHR_A]).columns;
    uint32_t columns = size_of(f, inst_result(inst)).columns;
    Parts terms[FLAGS];
    for (uint32_t i = 0; i < FLAGS; i++)
        terms[i] = flat_without_small_floats(f, call, i);
    FloatFormat format;
    bool is_small = flat_is_small_float(f, inst_type(inst), &format);
    LirType result = is_small ? f->module->f32 : flat_part_type(f, call.inst->type->element);
    LirType type = type_of_sum(f, terms, result, flags);
    LirValue *left = stage(f, terms[LEFT], type, flags & CooperativeMatrixOperandsMatrixASignedComponentsKHR);
    LirValue *right = stage(f, terms[RIGHT], type, flags & CooperativeMatrixOperandsMatrixBSignedComponentsKHR);
    Parts sums = flat_new_parts(f, call.arguments[ADDEND].count);
    for (uint32_t i = 0; i < sums.count; i++) {
        sums.items[i] = flat_variable(f, type);
        bool is_signed = flags & CooperativeMatrixOperandsMatrixCSignedComponentsKHR;
        lir_store(b, sums.items[i], lir_resize(b, terms[ADDEND].items[i], type, is_signed), 0);
    }
    CountedLoop loop = flat_open_loop(f, lir_i32(f->module, 0), lir_i32(f->module, inner));
    for (uint32_t i = 0; i < sums.count; i++) {
        MatrixPlace at = place_of(f, i, columns);
        LirValue *x = staged_element(f, left, type, (MatrixPlace){at.row, loop.index}, inner);
        LirValue *y = staged_element(f, right, type, (MatrixPlace){loop.index, at.column}, columns);
        LirValue *sum = lir_load(b, type, sums.items[i], 0);
        sum = type->kind == LIR_TYPE_FLOAT ? multiply_add(b, x, y, sum)
                                           : lir_binary(b, LIR_ADD, lir_binary(b, LIR_MUL, x, y), sum);
        lir_store(b, sums.items[i], sum, 0);
    }
    flat_close_loop(f, loop, 1);
    for (uint32_t i = 0; i < sums.count; i++) {
        LirValue *sum = lir_load(b, type, sums.items[i], 0);
        sums.items[i] = is_small ? real_to_small(b, sum, format, false) : narrowed(f, sum, result, flags);
    }
    return sums;
}

bool flat_is_matrix_operation(const LirValue *inst)
{
    return inst->op == LIR_SPIRV && inst->spirv.set == KindOp && inst->spirv.opcode >= OpCooperativeMatrixLoadKHR &&
           inst->spirv.opcode <= OpCooperativeMatrixLengthKHR;
}

bool flat_expand_matrix(Flattener *f, Call call, Parts *result)
{
    if (!flat_is_matrix_operation(call.inst))
        return false;
    if (flat_invocation_count(f) % f->k->description.lanes)
        fail_with(f->k->job, WHORL_MISUSE, cpu_place(f->k, f->b.word),
                  "cooperative matrices need whole subgroups, but a workgroup has %u invocations and a subgroup %u",
                  flat_invocation_count(f), f->k->description.lanes);
    if (call.opcode == OpCooperativeMatrixLengthKHR)
        *result = flat_one_part(f, lir_i32(f->module, call.arguments[0].count));
    else if (call.opcode == OpCooperativeMatrixMulAddKHR)
        *result = multiply_add_matrices(f, call);
    else
        *result = transfer_matrix(f, call, call.opcode == OpCooperativeMatrixStoreKHR);
    return true;
}
