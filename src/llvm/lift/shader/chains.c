/* From an address to an access chain. The descent through the root's type gives each array the terms that its stride
 * divides, and picks each struct's member by the constant bytes. */
#include "llvm/lift/shader/descent.h"

#include <assert.h>

/* The remainder is never negative. */
static int64_t take_multiples(int64_t *bytes, uint64_t stride)
{
    assert(stride > 0);
    int64_t count = *bytes / (int64_t)stride - (*bytes % (int64_t)stride < 0);
    *bytes = (int64_t)((uint64_t)*bytes - (uint64_t)count * stride);
    return count;
}

/* How many of the value's low bits are known to be zero. */
static unsigned known_zeros(const LirValue *value, unsigned depth)
{
    enum { MOST_DEPTH = 5, MOST_ZEROS = 16 };
    if (value->op == LIR_INT)
        return (unsigned)__builtin_ctzll(value->bits | 1u << MOST_ZEROS);
    if (depth > MOST_DEPTH || !(lir_is_binary(value->op) || lir_is_cast(value->op) || value->op == LIR_SELECT))
        return 0;
    const LirValue *last = lir_operand(value, value->count - 1);
    unsigned right = known_zeros(last, depth + 1);
    unsigned left = value->count > 1 ? known_zeros(lir_operand(value, value->count - 2), depth + 1) : right;
    switch (value->op) {
    case LIR_SHL: return last->op == LIR_INT ? (unsigned)MIN(left + MIN(last->bits, MOST_ZEROS), MOST_ZEROS) : left;
    case LIR_MUL: return MIN(left + right, MOST_ZEROS);
    case LIR_AND: return MAX(left, right);
    case LIR_ADD:
    case LIR_SUB:
    case LIR_OR:
    case LIR_XOR:
    case LIR_SELECT:
    case LIR_TRUNC:
    case LIR_ZEXT:
    case LIR_SEXT: return MIN(left, right);
    default: return 0;
    }
}

/* Only a term in single bytes is looked into: any other has the stride that its author gave it. */
uint64_t descent_term_step(const AddressTerm *term)
{
    return term->stride == 1 ? (uint64_t)1 << known_zeros(term->index, 0) : term->stride;
}

/* Takes the terms that `divisor` divides, or with `others` those that it does not. */
static void add_index(Descent *d, int64_t constant, uint64_t stride, uint64_t divisor, bool others)
{
    Index index = {constant, d->taken, 0, stride};
    for (uint32_t i = d->taken; i < d->terms.count; i++) {
        AddressTerm term = d->terms.items[i];
        if ((descent_term_step(&term) % divisor == 0) == others)
            continue;
        d->terms.items[i] = d->terms.items[d->taken];
        d->terms.items[d->taken++] = term;
        index.term_count++;
    }
    vec_push(d->f->arena, &d->indices, index);
}

int64_t descent_member_offset(const Descent *d, LirType stored, uint32_t member)
{
    return (int64_t)(d->is_explicit ? shader_layout(d->f, d->type, (int32_t)member, DecorationOffset)
                                    : stored->offsets[member]);
}

/* The last member that starts at or before the bytes. A sum with terms may start before its array: a[i - 1]. */
static uint32_t member_at(const Descent *d, LirType stored)
{
    uint32_t before = UINT32_MAX, after = UINT32_MAX;
    for (uint32_t i = 0; i < stored->count; i++) {
        int64_t start = descent_member_offset(d, stored, i);
        if (d->taken < d->terms.count && !stored->members[i]->count && stored->members[i]->kind != LIR_TYPE_ARRAY)
            continue;
        if (start <= d->offset && (before == UINT32_MAX || start >= descent_member_offset(d, stored, before)))
            before = i;
        if (start > d->offset && (after == UINT32_MAX || start < descent_member_offset(d, stored, after)))
            after = i;
    }
    return before != UINT32_MAX ? before : after;
}

void descent_select_member(Descent *d, uint32_t member)
{
    d->matrix_stride = d->is_explicit ? shader_layout(d->f, d->type, (int32_t)member, DecorationMatrixStride) : 0;
    d->row_major = d->matrix_stride && shader_layout(d->f, d->type, (int32_t)member, DecorationRowMajor);
    d->type = shader_part_type(d->f, d->type, member);
}

static bool enter_member(Descent *d, LirType stored)
{
    uint32_t member = member_at(d, stored);
    if (member == UINT32_MAX)
        return false;
    d->offset = (int64_t)((uint64_t)d->offset - (uint64_t)descent_member_offset(d, stored, member));
    vec_push(d->f->arena, &d->indices, (Index){member});
    descent_select_member(d, member);
    return true;
}

uint64_t descent_stride(const Descent *d, LirType stored)
{
    Opcode opcode = built_opcode(d->f->b, d->type);
    if (!d->is_explicit || (opcode == OpTypeVector && !d->row_major))
        return stored->element->size;
    if (opcode == OpTypeMatrix && d->row_major)
        return lir_scalar_of(stored->element)->size;
    bool is_array = opcode == OpTypeArray || opcode == OpTypeRuntimeArray;
    return is_array ? shader_layout(d->f, d->type, NO_MEMBER, DecorationArrayStride) : d->matrix_stride;
}

bool descent_has_fixed_length(const Descent *d)
{
    Inst type = built_def(d->f->b, d->type);
    return inst_opcode(type) == OpTypeArray ? built_opcode(d->f->b, type[TypeArray_Length]) == OpConstant
                                            : inst_opcode(type) != OpTypeRuntimeArray;
}

static bool enter_element(Descent *d, LirType stored)
{
    uint64_t stride = descent_stride(d, stored);
    Id element = shader_part_type(d->f, d->type, 0);
    if (stride == 0) {
        vec_push(d->f->arena, &d->indices, (Index){0});
        if (d->offset || d->taken < d->terms.count)
            return false;
    } else if (d->row_major && built_opcode(d->f->b, d->type) == OpTypeMatrix) {
        int64_t within_row = d->offset;
        take_multiples(&within_row, d->matrix_stride);
        d->offset -= within_row / (int64_t)stride * (int64_t)stride;
        add_index(d, within_row / (int64_t)stride, stride, d->matrix_stride, true);
    } else {
        /* An access to a scalar is aligned, so whatever is left is a whole number of them. */
        add_index(d, take_multiples(&d->offset, stride), stride,
                  d->is_exact || shader_part_type(d->f, element, 0) ? stride : 1, false);
    }
    const Index *index = &vec_last(&d->indices);
    d->is_past_end |= !index->term_count && descent_has_fixed_length(d) && (uint64_t)index->constant >= stored->count;
    Opcode opcode = built_opcode(d->f->b, d->type);
    if ((opcode == OpTypeArray || opcode == OpTypeRuntimeArray) && !d->offset && d->taken == d->terms.count) {
        d->element = element;
        d->element_stride = (uint32_t)stride;
    }
    d->type = element;
    return true;
}

/* A variable pointer may point into an array, and move along it. */
static void step_over_elements(Descent *d, Id root)
{
    Id pointer = built_type(d->f->b, root);
    uint64_t stride = shader_layout(d->f, pointer, NO_MEMBER, DecorationArrayStride);
    if (!d->is_explicit && built_def(d->f->b, pointer)[TypePointer_StorageClass] == StorageClassWorkgroup)
        stride = shader_stored_type(d->f, d->type)->size;
    if (!stride || built_opcode(d->f->b, root) == OpVariable)
        return;
    add_index(d, take_multiples(&d->offset, stride), stride, stride, false);
    d->has_element = vec_last(&d->indices).constant || vec_last(&d->indices).term_count;
    d->indices.count = d->has_element;
}

static bool is_wanted(const Descent *d, const Wanted *wanted, LirType stored)
{
    if (wanted->type)
        return d->type == wanted->type;
    if (wanted->is_struct)
        return stored->kind == LIR_TYPE_STRUCT;
    if (wanted->size)
        return !d->is_explicit && stored->size == wanted->size;
    if (!wanted->form)
        return !lir_is_vector(stored) && !lir_is_aggregate(stored);
    bool is_spread = d->is_explicit && (lir_is_aggregate(stored) || (lir_is_vector(stored) && d->row_major));
    return !is_spread && shader_fits(d->f, d->type, wanted->form);
}

static bool descend(Descent *d, const Wanted *wanted)
{
    for (;;) {
        LirType stored = shader_stored_type(d->f, d->type);
        if (!d->offset && d->taken == d->terms.count && is_wanted(d, wanted, stored))
            return !wanted->is_within_bounds || !d->is_past_end;
        if (!lir_is_vector(stored) && !lir_is_aggregate(stored))
            return false;
        if (!(stored->kind == LIR_TYPE_STRUCT ? enter_member(d, stored) : enter_element(d, stored)))
            return false;
    }
}

static Id index_value(const Descent *d, const Index *index)
{
    Builder *b = d->f->b;
    const AddressTerm *terms = d->terms.items + index->first_term;
    if (index->term_count == 1 && !index->constant && terms->stride == index->stride)
        return lift_value(d->f, terms->index);
    bool divides = true, is_wide = index->constant > UINT32_MAX;
    for (uint32_t i = 0; i < index->term_count; i++) {
        divides = divides && terms[i].stride % index->stride == 0;
        is_wide = is_wide || terms[i].index->type->width > 32;
    }
    Id type = build_int_type(b, is_wide && !legalize_lacks_int(d->f->l, d->f->lir->i64) ? 64 : 32, false), sum = 0;
    uint64_t unit = divides ? index->stride : 1;
    for (uint32_t i = 0; i < index->term_count; i++) {
        Id term = lift_value(d->f, terms[i].index);
        term = built_type(b, term) == type ? term : BUILD(b, OpSConvert, type, term);
        term = terms[i].stride == unit ? term
                                       : BUILD(b, OpIMul, type, term, build_number(b, type, terms[i].stride / unit));
        sum = sum ? BUILD(b, OpIAdd, type, sum, term) : term;
    }
    if (!sum || index->constant) {
        Id constant = build_number(b, type, (uint64_t)index->constant * (divides ? 1 : index->stride));
        sum = sum ? BUILD(b, OpIAdd, type, sum, constant) : constant;
    }
    return divides ? sum : BUILD(b, OpUDiv, type, sum, build_number(b, type, index->stride));
}

static Descent start_descent(Lifter *f, LogicalAddress address)
{
    Descent d = {f, address.type, shader_is_explicit(f, shader_storage_class(f, address.root)),
                 .offset = address.offset};
    for (const AddressTerm *term = address.terms; term; term = term->previous)
        vec_push(f->arena, &d.terms, *term);
    /* An offset has 32 bits, so one in a buffer's upper half looks negative. */
    if (d.is_explicit && !address.terms && d.offset < 0 && built_opcode(f->b, address.root) == OpVariable)
        d.offset = (uint32_t)d.offset;
    if (!address.path)
        step_over_elements(&d, address.root);
    return d;
}

bool shader_holds(Lifter *f, LogicalAddress address, Id type)
{
    Descent d = start_descent(f, address);
    return descend(&d, &(Wanted){type});
}

Id shader_innermost_type(Lifter *f, LogicalAddress address)
{
    Descent d = start_descent(f, address);
    descend(&d, &(Wanted){0});
    return d.type;
}

Id shader_variable_pointer_type(Lifter *f, LogicalAddress address)
{
    Id root_type = built_type(f->b, address.root);
    Descent d = start_descent(f, address);
    if (shader_layout(f, root_type, NO_MEMBER, DecorationArrayStride) && descend(&d, &(Wanted){address.type}))
        return root_type;
    descend(&d, &(Wanted){0});
    uint32_t operands[] = {shader_storage_class(f, address.root), d.element ? d.element : d.type};
    TypeDecoration stride = {NO_MEMBER, DecorationArrayStride, true, d.element_stride};
    bool has_stride = d.is_explicit && d.element_stride;
    Id type = build_decorated_type(f->b, OpTypePointer, operands, COUNT_OF(operands), &stride, has_stride, 0);
    if (has_stride)
        shader_record_layout(f, type, NO_MEMBER, DecorationArrayStride, d.element_stride);
    return type;
}

Innermost descent_innermost(Descent d)
{
    d.is_exact = true;
    descend(&d, &(Wanted){0});
    LirType stored = shader_stored_type(d.f, d.type);
    if (d.taken < d.terms.count)
        return (Innermost){0};
    bool is_composite = lir_is_vector(stored) || lir_is_aggregate(stored);
    return (Innermost){d.type, (uint64_t)d.offset, is_composite || d.is_past_end || (uint64_t)d.offset >= stored->size};
}

Innermost shader_innermost_at(Lifter *f, LogicalAddress address)
{
    return descent_innermost(start_descent(f, address));
}

bool descent_moves_by_elements(Descent d, uint64_t step)
{
    Lifter *f = d.f;
    while (built_opcode(f->b, d.type) == OpTypeStruct && shader_stored_type(f, d.type)->count == 1)
        d.type = shader_part_type(f, d.type, 0);
    if (built_opcode(f->b, d.type) != OpTypeArray && built_opcode(f->b, d.type) != OpTypeRuntimeArray)
        return false;
    uint64_t stride = descent_stride(&d, shader_stored_type(f, d.type));
    bool holds_scalars = !shader_part_type(f, shader_part_type(f, d.type, 0), 0);
    return holds_scalars || (stride && step % stride == 0);
}

bool shader_moves_by_elements(Lifter *f, const LirValue *variable, const LirValue *offset)
{
    Descent d = {f, shader_variable_type(f, variable), shader_is_explicit(f, lift_storage_class(f, variable->type))};
    return descent_moves_by_elements(d, descent_term_step(&(AddressTerm){.index = (LirValue *)offset, .stride = 1}));
}

Id shader_try_pointer(Lifter *f, LogicalAddress address, Wanted wanted)
{
    Descent d = start_descent(f, address);
    if (!descend(&d, &wanted))
        return 0;

    uint32_t length = 1;
    for (const AddressTerm *step = address.path; step; step = step->previous)
        length++;
    Id root_type = built_type(f->b, address.root), *operands = NEW_UNSET(f->arena, Id, length + d.indices.count);
    if (length + d.indices.count == 1 && (!wanted.pointer_type || wanted.pointer_type == root_type))
        return address.root;
    operands[0] = address.root;
    uint32_t at = length;
    for (const AddressTerm *step = address.path; step; step = step->previous)
        operands[--at] = lift_value(f, step->index);
    VEC_EACH(Index, index, &d.indices)
        operands[length++] = index_value(&d, index);
    Id type = wanted.pointer_type
                  ? wanted.pointer_type
                  : build_pointer_type(f->b, built_def(f->b, root_type)[TypePointer_StorageClass], d.type);
    Id chain = build_op(f->b, d.has_element ? OpPtrAccessChain : OpAccessChain, type, operands, length);
    if (address.decorated) {
        lift_decorations(f, chain, lir_attachment(address.decorated, SPIR_DECORATIONS));
        lift_decorations(f, chain, lir_attachment(address.decorated, SPIR_RESULT_DECORATIONS));
    }
    return chain;
}

Id shader_pointer(Lifter *f, LogicalAddress address, Wanted wanted)
{
    Id pointer = shader_try_pointer(f, address, wanted);
    if (!pointer)
        lift_refuse(f,
                    "the variable has nothing of the needed type at this address, and a shader cannot cast a pointer");
    return pointer;
}

Id shader_pointer_as(Lifter *f, LirValue *pointer, Id type)
{
    if (pointer->op == LIR_ZERO || lir_is_undefined(pointer))
        return pointer->op == LIR_ZERO ? build_null(f->b, type) : build_undef(f->b, type);
    if (built_opcode(f->b, type) == OpTypeUntypedPointerKHR) {
        Id id = *lift_cell(f, &f->ids, pointer->id) || !pointer->block ? lift_value(f, pointer) : 0;
        if (built_type(f->b, id) != type)
            lift_refuse(f, "an untyped pointer must come from an untyped variable or access chain");
        return id;
    }
    if (built_opcode(f->b, type) != OpTypePointer)
        lift_refuse(f, "a shader's pointer cannot become a number");
    Wanted wanted = {built_def(f->b, type)[TypePointer_Type], .pointer_type = type};
    return shader_pointer(f, shader_address_of(f, pointer), wanted);
}
