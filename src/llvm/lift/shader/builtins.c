/* A shader's LIR_SPIRV instructions. Where SPIR-V asks for another type than the plain one (a pointer's pointee, a
 * signed texel, a matrix), a copy of the instruction is lifted with stand-ins of that type. The callee's signature
 * gives those types where it has one, and otherwise they follow from the instruction. */
#include "llvm/lift/shader/shader.h"

static LirValue *stand_in(Lifter *f, const LirValue *original, Id id)
{
    LirValue *value = lir_value_new(f->lir, LIR_PARAMETER, original->type, NULL, 0);
    *lift_cell(f, &f->ids, value->id) = id;
    return value;
}

static InstClass class_of(const LirValue *inst)
{
    return inst->spirv.set == KindOp ? (InstClass)opcode_entry(inst->spirv.opcode)->inst_class : ClassExtension;
}

static bool is_atomic(const LirValue *inst)
{
    return class_of(inst) == ClassAtomic;
}

/* The first item of a signature is the result's. */
static const LirMeta *stated_operand(const LirValue *call, uint32_t index)
{
    return lir_meta_item(lir_attachment(call, SPIR_SIGNATURE), 1 + index);
}

/* Earlier releases described only the first pointer, on the call. */
Id shader_stated_operand_type(Lifter *f, const LirValue *call, uint32_t index)
{
    const LirMeta *stated = stated_operand(call, index);
    return shader_stated_pointer_type(f, stated ? stated : lir_attachment(call, SPIR_TYPE),
                                      lir_operand(call, index)->type);
}

/* What metadata says, or else the instruction's own types. */
Wanted shader_wanted_pointee(Lifter *f, const LirValue *inst, uint32_t index)
{
    Id stated = shader_stated_operand_type(f, inst, index);
    if (stated)
        return (Wanted){inst_at(built_def(f->b, stated), TypePointer_Type), .pointer_type = stated};
    if (is_atomic(inst))
        return (Wanted){.form =
                            inst->type == f->lir->void_type ? lir_operand(inst, inst->count - 1)->type : inst->type};
    if (inst->spirv.set == KindGLSL)
        return (Wanted){.form = inst->spirv.opcode == GLSL_Frexp ? lir_type_like(f->lir, inst->type, f->lir->i32)
                                                                 : inst->type};
    return (Wanted){.is_struct = lir_is_spirv(inst, KindOp, OpArrayLength)};
}

static Id physical_operand(Lifter *f, const LirValue *inst, uint32_t index)
{
    LirValue *pointer = lir_operand(inst, index);
    Wanted wanted = shader_wanted_pointee(f, inst, index);
    if (!wanted.pointer_type && !wanted.form)
        lift_refuse(f, "what the pointer points to is not known; !" SPIR_SIGNATURE " may describe its type");
    Id type = wanted.form ? lift_pointer_type(f, pointer->type, lift_type(f, wanted.form)) : wanted.pointer_type;
    return shader_convert(f, lift_value(f, pointer), type);
}

/* Failing that, a handle or a part of a buffer is the innermost thing, and a payload is all that the path leads to. */
static Id logical_operand(Lifter *f, const LirValue *inst, uint32_t index)
{
    Wanted wanted = shader_wanted_pointee(f, inst, index);
    if (wanted.pointer_type && !wanted.type)
        return shader_pointer_as(f, lir_operand(inst, index), wanted.pointer_type);
    LogicalAddress address = shader_address_of(f, lir_operand(inst, index));
    if (wanted.form || wanted.is_struct)
        return shader_pointer(f, address, wanted);
    Id found = wanted.type ? shader_try_pointer(f, address, wanted) : 0;
    if (!found && wanted.type)
        found = shader_try_pointer(f, address, (Wanted){.form = shader_stored_type(f, wanted.type)});
    bool is_whole = !address.terms && !address.offset &&
                    !shader_is_explicit(f, shader_storage_class(f, address.root)) &&
                    shader_stored_type(f, shader_innermost_type(f, address))->kind != LIR_TYPE_TARGET;
    return found ? found : shader_pointer(f, address, (Wanted){is_whole ? address.type : 0});
}

/* The type of an image's texels, given an image, a sampled image or a pointer to one. */
static Id sampled_type(const Lifter *f, Id value)
{
    Inst type = built_def(f->b, lifted_pointee(f, value) ? lifted_pointee(f, value) : built_type(f->b, value));
    if (inst_opcode(type) == OpTypeSampledImage)
        type = built_def(f->b, type[TypeSampledImage_ImageType]);
    return inst_opcode(type) == OpTypeImage ? type[TypeImage_SampledType] : 0;
}

/* A sparse image's texel is the second member of a struct. */
static Id texel_type(Lifter *f, LirType plain, Id component)
{
    if (plain->kind == LIR_TYPE_STRUCT && plain->count == 2 && !lir_is_aggregate(plain->members[1])) {
        Id code = lift_type(f, plain->members[0]);
        return BUILD(f->b, OpTypeStruct, 0, code, texel_type(f, plain->members[1], component));
    }
    if (lir_scalar_of(plain) != shader_stored_type(f, component))
        return lift_type(f, plain);
    return lir_is_vector(plain) ? build_vector_type(f->b, component, lir_lanes_of(plain)) : component;
}

static bool reads_texels(const LirValue *inst)
{
    Opcode opcode = inst->spirv.opcode;
    return class_of(inst) == ClassImage && !(opcode >= OpImageQueryFormat && opcode <= OpImageQuerySamples) &&
           inst->type->kind != LIR_TYPE_VOID && inst->type->kind != LIR_TYPE_TARGET;
}

/* 0 unless the instruction takes or gives this array as a matrix. */
static Id matrix_type(Lifter *f, const LirValue *inst, LirType plain)
{
    const char *name = value_name((Kind)inst->spirv.set, inst->spirv.opcode);
    bool has_matrices = inst->spirv.set == KindGLSL || strstr(name, "ObjectToWorld") || strstr(name, "WorldToObject");
    if (!has_matrices || plain->kind != LIR_TYPE_ARRAY)
        return 0;
    return BUILD(f->b, OpTypeMatrix, 0, lift_type(f, plain->element), (uint32_t)plain->count);
}

/* The component type of the cooperative matrix that the instruction makes from a scalar or takes one from, or 0. */
static Id matrix_component(Lifter *f, const LirValue *inst)
{
    if (inst->count == 0 || (class_of(inst) != ClassComposite && !lir_is_spirv(inst, KindOp, OpMatrixTimesScalar)))
        return 0;
    LirType matrix = inst->type->kind == LIR_TYPE_TARGET ? inst->type : lir_operand(inst, 0)->type;
    Inst type = matrix->kind == LIR_TYPE_TARGET ? built_def(f->b, lift_type(f, matrix)) : NO_INST;
    return inst_opcode(type) == OpTypeCooperativeMatrixKHR ? type[TypeCooperativeMatrixKHR_ComponentType] : 0;
}

/* What can be a constant stays one, also where it needs another sign. */
static Id operand_as(Lifter *f, LirValue *operand, Id type)
{
    Id constant = built_opcode(f->b, type) == OpTypeInt ? shader_as_constant(f, operand) : 0;
    if (!constant || built_type(f->b, constant) == type)
        return constant ? constant : shader_value_as(f, operand, type);
    return BUILD(f->b, OpSpecConstantOp, type, OpIAdd, constant, build_number(f->b, type, 0));
}

/* A tuple of one description stands for an operand that is a type, and an empty one for a literal. */
static Id described_operand(Lifter *f, const LirValue *inst, uint32_t index, Id first)
{
    const LirMeta *stated = stated_operand(inst, index);
    if (lir_meta_count(stated) <= 1)
        return lir_meta_count(stated) ? lift_description(f, lir_meta_item(stated, 0)) : 0;
    bool is_object = lir_is_spirv(inst, KindOp, OpStore) && index == Store_Object - Store_Pointer;
    Id pointee = is_object ? lifted_pointee(f, first) : 0;
    return operand_as(f, lir_operand(inst, index), pointee ? pointee : lift_description(f, stated));
}

/* 0 for an operand that serves as it is. `first` is the first operand's id, if it is a pointer or an image. */
static Id exact_operand(Lifter *f, const LirValue *inst, uint32_t index, Kind kind, Id first)
{
    LirValue *operand = lir_operand(inst, index);
    const LirMeta *stated = stated_operand(inst, index);
    if (stated && (operand->type->kind != LIR_TYPE_POINTER || lir_meta_count(stated) <= 1 || lir_is_constant(operand) ||
                   (index && lir_is_spirv(inst, KindOp, OpStore))))
        return described_operand(f, inst, index, first);
    if (kind == KindLiteralString || inst->spirv.set == KindPrintf || lir_is_undefined(operand) ||
        operand->op == LIR_FUNCTION)
        return 0;
    if (operand->type->kind == LIR_TYPE_POINTER)
        return spir_is_physical(operand->type) ? physical_operand(f, inst, index) : logical_operand(f, inst, index);
    Id type = matrix_type(f, inst, operand->type);
    if (is_atomic(inst) && kind == KindIdRef)
        type = lifted_pointee(f, first);
    else if (lir_is_spirv(inst, KindOp, OpImageWrite) && index == ImageWrite_Texel - ImageWrite_Image)
        type = texel_type(f, operand->type, sampled_type(f, first));
    else if (kind == KindIdRef && operand->type->kind == LIR_TYPE_INT)
        type = matrix_component(f, inst);
    if (type)
        return shader_value_as(f, operand, type);
    return inst->spirv.set == KindOp ? shader_as_constant(f, operand) : 0;
}

/* 0 for the plain type. */
static Id exact_result_type(Lifter *f, const LirValue *inst, Id first)
{
    bool gives_pointee = is_atomic(inst) || lir_is_spirv(inst, KindOp, OpLoad);
    if (gives_pointee && inst->type != f->lir->void_type && lifted_pointee(f, first))
        return lifted_pointee(f, first);
    const LirMeta *stated = lir_meta_item(lir_attachment(inst, SPIR_SIGNATURE), 0);
    if (lir_meta_count(stated) && inst->type != f->lir->void_type)
        return lift_description(f, stated);
    if (lir_is_spirv(inst, KindOp, OpImageTexelPointer) && sampled_type(f, first))
        return build_pointer_type(f->b, StorageClassImage, sampled_type(f, first));
    if (shader_is_logical(inst->type))
        lift_refuse(f, "what the result points to is not known");
    if (reads_texels(inst) && sampled_type(f, first))
        return texel_type(f, inst->type, sampled_type(f, first));
    return inst->type->kind == LIR_TYPE_INT ? matrix_component(f, inst) : matrix_type(f, inst, inst->type);
}

Id shader_lift_spirv(Lifter *f, const LirValue *inst)
{
    if (lir_is_spirv(inst, KindOp, OpAccessChain) || lir_is_spirv(inst, KindOp, OpInBoundsAccessChain)) {
        shader_record_address(f, inst);
        return 0;
    }
    if (lir_is_spirv(inst, KindOp, OpCompositeConstruct) && inst->type->kind != LIR_TYPE_TARGET)
        return lift_spirv(f, inst);
    LirValue copy = *inst;
    copy.operands = NEW_UNSET(f->arena, LirValue *, inst->count);
    OperandWalk walk = lift_walk_operands(entry_by_value((Kind)inst->spirv.set, inst->spirv.opcode));
    Id first = 0;
    for (uint32_t i = 0; i < inst->count; i++) {
        LirValue *operand = lir_operand(inst, i);
        Id exact = exact_operand(f, inst, i, lift_walk_next(&walk), first);
        copy.operands[i] = exact ? stand_in(f, operand, exact) : operand;
        if (i == 0)
            first = exact || operand->type->kind != LIR_TYPE_TARGET ? exact : lift_value(f, operand);
    }
    Id type = exact_result_type(f, inst, first);
    copy.type = type ? shader_exact_type(f, inst->type, type) : inst->type;
    Id result = lift_spirv(f, &copy);
    if (result)
        lift_decorations(f, result, lir_attachment(inst, SPIR_DECORATIONS));
    return type && !shader_is_logical(inst->type) ? shader_convert(f, result, lift_type(f, inst->type)) : result;
}
