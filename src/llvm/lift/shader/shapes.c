/* What the types in the builder are made of, how they are laid out, and which LIR types stand for them. */
#include "llvm/lift/shader/shader.h"

static uint64_t layout_key(Id type, int32_t member, uint32_t decoration)
{
    return pair_key(type, (uint32_t)(member + 1) << 8 | decoration);
}

void shader_record_layout(Lifter *f, Id type, int32_t member, uint32_t decoration, uint32_t value)
{
    if (decoration <= DecorationOffset)
        *map_at(f->arena, &f->layouts, layout_key(type, member, decoration)) = value;
}

uint32_t shader_layout(const Lifter *f, Id type, int32_t member, uint32_t decoration)
{
    return map_get(&f->layouts, layout_key(type, member, decoration));
}

Id shader_part_type(const Lifter *f, Id type, uint32_t index)
{
    Inst inst = built_def(f->b, type);
    switch (inst_opcode(inst)) {
    case OpTypeStruct: return index < MAX_INST_WORDS ? inst_at(inst, TypeStruct_Members + index) : 0;
    case OpTypeVector:
    case OpTypeMatrix:
    case OpTypeArray:
    case OpTypeRuntimeArray: return inst[TypeArray_ElementType];
    default: return 0;
    }
}

/* Of a specialization constant, the default. */
static uint64_t array_length(const Lifter *f, Inst array)
{
    Inst length = built_def(f->b, inst_at(array, TypeArray_Length));
    bool is_number = inst_opcode(length) == OpConstant || inst_opcode(length) == OpSpecConstant;
    return is_number ? inst_number(length, Constant_Value) : 0;
}

static LirType stored_struct(Lifter *f, Inst inst)
{
    uint32_t count = inst_size(inst) - TypeStruct_Members;
    LirType *members = NEW_UNSET(f->arena, LirType, count);
    for (uint32_t i = 0; i < count; i++)
        members[i] = shader_stored_type(f, inst[TypeStruct_Members + i]);
    bool is_packed = shader_layout(f, inst_result(inst), NO_MEMBER, DecorationCPacked);
    return lir_type(f->lir,
                    (LirTypeInfo){.kind = LIR_TYPE_STRUCT, .count = count, .members = members, .packed = is_packed});
}

static LirType stored_float(const LirModule *lir, uint32_t width)
{
    switch (width) {
    case 64: return lir->f64;
    case 32: return lir->f32;
    case 16: return lir->f16;
    default: return lir->i8;
    }
}

static LirType new_stored_type(Lifter *f, Inst inst)
{
    LirModule *lir = f->lir;
    switch (inst_opcode(inst)) {
    case OpTypeBool: return lir->i32;
    case OpTypeInt: return lir_int_type(lir, inst[TypeInt_Width]);
    case OpTypeFloat: return stored_float(lir, inst[TypeFloat_Width]);
    case OpTypeVector:
        return lir_vector_type(lir, shader_stored_type(f, inst[TypeVector_ComponentType]),
                               inst[TypeVector_ComponentCount]);
    case OpTypeMatrix:
        return lir_array_type(lir, shader_stored_type(f, inst[TypeMatrix_ColumnType]), inst[TypeMatrix_ColumnCount]);
    case OpTypeArray:
    case OpTypeRuntimeArray:
        return lir_array_type(lir, shader_stored_type(f, inst[TypeArray_ElementType]), array_length(f, inst));
    case OpTypeStruct: return stored_struct(f, inst);
    case OpTypeUntypedPointerKHR:
    case OpTypePointer: return lir_pointer_type(lir, spir_space_of(inst[TypePointer_StorageClass]));
    default: return lir_type(lir, (LirTypeInfo){.kind = LIR_TYPE_TARGET});
    }
}

LirType shader_stored_type(Lifter *f, Id type)
{
    uint32_t known = map_get(&f->stored_types, type);
    if (known)
        return f->lir->types.items[known - 1];
    LirType stored = new_stored_type(f, built_def(f->b, type));
    *map_at(f->arena, &f->stored_types, type) = stored->id + 1;
    return stored;
}

static bool parts_fit(Lifter *f, Id type, LirType stored, LirType form)
{
    enum { FITS = 1, DIFFERS };
    if (stored->count != form->count && (form->kind != LIR_TYPE_ARRAY || stored->count))
        return false;
    uint32_t known = map_get(&f->fitting_types, pair_key(type, form->id));
    if (known)
        return known == FITS;
    bool fits = form->packed == stored->packed;
    for (uint32_t i = 0; fits && i < (form->kind == LIR_TYPE_STRUCT ? form->count : 1); i++)
        fits = shader_fits(f, shader_part_type(f, type, i), lir_member_type(form, i));
    *map_at(f->arena, &f->fitting_types, pair_key(type, form->id)) = fits ? FITS : DIFFERS;
    return fits;
}

/* Whether one OpBitcast makes the one of the other, though they have different numbers of lanes. */
static bool regroups(Lifter *f, Id type, LirType stored, LirType form)
{
    LirType from = lir_scalar_of(stored), to = lir_scalar_of(form);
    bool is_boolean = built_opcode(f->b, lir_is_vector(stored) ? shader_part_type(f, type, 0) : type) == OpTypeBool;
    bool suits_pointer =
        (!spir_is_physical(from) || to == f->lir->i32) && (!spir_is_physical(to) || from == f->lir->i32);
    return shader_is_number(from) && shader_is_number(to) && from->width != to->width && !is_boolean && to->width > 1 &&
           suits_pointer && from->width * lir_lanes_of(stored) == to->width * lir_lanes_of(form);
}

bool shader_fits(Lifter *f, Id type, LirType form)
{
    LirType stored = shader_stored_type(f, type);
    if (regroups(f, type, stored, form))
        return true;
    if (shader_is_number(stored) && shader_is_number(form))
        return stored->width == form->width || (form->width == 1 && built_opcode(f->b, type) == OpTypeBool);
    if (stored->kind != form->kind)
        return false;
    return lir_is_vector(form) || lir_is_aggregate(form) ? parts_fit(f, type, stored, form)
                                                         : stored->space == form->space;
}

LirType shader_exact_type(Lifter *f, LirType plain, Id type)
{
    if (plain->kind == LIR_TYPE_TARGET && lift_type(f, plain) == type)
        return plain;
    LirTypeInfo exact = *plain;
    exact.numbers = &type;
    exact.number_count = 1;
    LirType made = lir_type(f->lir, exact);
    *lift_cell(f, &f->type_ids, made->id) = type;
    return made;
}
