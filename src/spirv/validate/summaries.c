/* What rules ask about types and constants, worked out once so that each question takes constant time. */
#include "spirv/analysis/constants.h"
#include "spirv/validate/frame.h"

#include <whorl/limits.h>

/* Its bit is of no class, so no set has it. */
const TypeSummary check_no_type = {
    .bits = ANY_TYPE + 1,
    .inst = NO_INST,
    .element = NO_TYPE,
    .scalar = NO_TYPE,
    .storage = NO_STORAGE_CLASS,
};

bool known_integer(const Checker *c, Id id, uint64_t *value)
{
    return id_opcode(c->module, id_type(c->module, id)) == OpTypeInt && constant_bits(c->module, id, value);
}

bool is_constant_inst(Inst inst)
{
    switch (inst_opcode(inst)) {
    /* The commonest two stand here for speed. */
    case OpConstant:
    case OpConstantComposite:
    case OpGraphConstantARM:
    case OpAsmTargetINTEL:
    case OpAsmINTEL: return true;
    default: return opcode_is_constant(inst_opcode(inst));
    }
}

bool is_non_semantic(const Checker *c, Inst inst)
{
    static const char prefix[] = "NonSemantic.";
    if (!opcode_is_extended(inst_opcode(inst)))
        return false;
    /* Not inst_string, which would measure the whole name at each use. */
    const char *name = (const char *)&id_def(c->module, inst[ExtInst_Set])[ExtInstImport_Name];
    return strncmp(name, prefix, sizeof prefix - 1) == 0;
}

static uint32_t known_count(const Checker *c, Id constant)
{
    uint64_t count;
    return known_integer(c, constant, &count) ? (uint32_t)MIN(count, UINT32_MAX) : 0;
}

static uint64_t number_holds(Inst inst)
{
    uint32_t width = inst[TypeInt_Width];
    if (inst_opcode(inst) == OpTypeInt)
        return (width == 8 ? HOLDS_INT8 : 0) | (width == 16 ? HOLDS_INT16 : 0);
    if (inst_size(inst) > TypeFloat_FloatingPointEncoding)
        return inst[TypeFloat_FloatingPointEncoding] == FPEncodingBFloat16KHR ? HOLDS_BFLOAT16 : HOLDS_FLOAT8;
    return width == 16 ? HOLDS_FLOAT16 : 0;
}

static TypeSet summarize_number(TypeSummary *type)
{
    type->count = 1;
    type->width = type->inst[TypeInt_Width];
    type->holds |= number_holds(type->inst);
    if (type->opcode == OpTypeFloat)
        return FLOAT_SCALAR;
    return type->inst[TypeInt_Signedness] ? SIGNED_SCALAR : UNSIGNED_SCALAR;
}

static void take_in(TypeSummary *type, Type part)
{
    type->holds |= part->holds;
    type->reaches |= part->reaches;
    type->depth = MAX(type->depth, part->depth + 1);
}

/* For a type whose first operand is what it is made of. */
static Type take_element(const Checker *c, TypeSummary *type)
{
    type->element = type_by_id(c, type->inst[TypeVector_ComponentType]);
    take_in(type, type->element);
    return type->element;
}

/* Returns the class of a type of that shape, or `otherwise` if `scalar` is none. */
static TypeSet made_of(TypeSummary *type, Type scalar, TypeShape shape, TypeSet otherwise)
{
    if (!(scalar->bits & SCALAR_TYPE))
        return otherwise;
    type->scalar = scalar;
    type->width = scalar->width;
    return (scalar->bits & SCALAR_TYPE) << shape * SCALAR_KIND_COUNT;
}

static TypeSet summarize_vector(const Checker *c, TypeSummary *type, TypeShape shape, uint32_t count)
{
    type->scalar = take_element(c, type);
    type->count = count;
    type->holds |= count > 4 ? HOLDS_LONG_VECTOR : 0;
    return made_of(type, type->element, shape, OTHER_VECTOR_TYPE);
}

static TypeSet summarize_struct(const Checker *c, TypeSummary *type)
{
    PartList members = parts_of(c->arena, c->module, type->inst);
    type->members = members.ids;
    type->count = members.count;
    type->is_block = decorated(c, type->id, DecorationBlock) || decorated(c, type->id, DecorationBufferBlock);
    type->holds |= type->is_block ? HOLDS_BLOCK : 0;
    type->is_uniform = true;
    for (uint32_t index = 0; index < type->count; index++) {
        Type member = type_by_id(c, members.ids[index]);
        take_in(type, member);
        type->is_uniform &= member->id == members.ids[0];
        type->struct_depth = MAX(type->struct_depth, member->struct_depth);
    }
    type->struct_depth++;
    return STRUCT_TYPE;
}

static TypeSet summarize_function(const Checker *c, TypeSummary *type)
{
    type->element = type_by_id(c, type->inst[TypeFunction_ReturnType]);
    type->count = inst_size(type->inst) - TypeFunction_Parameters;
    for (uint32_t index = TypeFunction_ReturnType; index < inst_size(type->inst); index++)
        type->reaches |= type_by_id(c, type->inst[index])->reaches;
    return FUNCTION_TYPE;
}

static TypeSet summarize_pointer(const Checker *c, TypeSummary *type)
{
    type->storage = type->inst[TypePointer_StorageClass];
    if (type->opcode == OpTypeUntypedPointerKHR)
        return UNTYPED_POINTER_TYPE;
    type->element = type_by_id(c, type->inst[TypePointer_Type]);
    type->reaches |= type->is_forward ? 0 : type->element->reaches;
    return TYPED_POINTER_TYPE;
}

/* Fills in what depends on the opcode, and returns the type's class. */
static TypeSet summarize(const Checker *c, TypeSummary *type)
{
    Inst inst = type->inst;
    switch (type->opcode) {
    case OpTypeBool: type->count = 1; return BOOL_SCALAR;
    case OpTypeInt:
    case OpTypeFloat: return summarize_number(type);
    case OpTypeVector: return summarize_vector(c, type, SHAPE_VECTOR, inst[TypeVector_ComponentCount]);
    case OpTypeVectorIdEXT:
        return summarize_vector(c, type, SHAPE_ID_VECTOR, known_count(c, inst[TypeVectorIdEXT_ComponentCount]));
    case OpTypeMatrix:
        type->count = inst[TypeMatrix_ColumnCount];
        return made_of(type, take_element(c, type)->scalar, SHAPE_MATRIX, OTHER_TYPE);
    case OpTypeCooperativeMatrixKHR: return made_of(type, take_element(c, type), SHAPE_COOPERATIVE_KHR, OTHER_TYPE);
    case OpTypeCooperativeMatrixNV: return made_of(type, take_element(c, type), SHAPE_COOPERATIVE_NV, OTHER_TYPE);
    case OpTypeArray:
        type->count = known_count(c, inst[TypeArray_Length]);
        return made_of(type, take_element(c, type), SHAPE_ARRAY, OTHER_ARRAY_TYPE);
    case OpTypeRuntimeArray: made_of(type, take_element(c, type), SHAPE_ARRAY, 0); return RUNTIME_ARRAY_TYPE;
    case OpTypeTensorARM:
        type->element = type_by_id(c, inst[TypeTensorARM_ElementType]);
        made_of(type, type->element, SHAPE_ARRAY, 0);
        return TENSOR_TYPE;
    case OpTypeNodePayloadArrayAMDX: type->element = type_by_id(c, inst[TypeNodePayloadArrayAMDX_PayloadType]); break;
    case OpTypeStruct: return summarize_struct(c, type);
    case OpTypeFunction: return summarize_function(c, type);
    case OpTypePointer:
    case OpTypeUntypedPointerKHR: return summarize_pointer(c, type);
    case OpTypeImage: take_element(c, type); return IMAGE_TYPE;
    case OpTypeSampledImage: take_element(c, type); return SAMPLED_IMAGE_TYPE;
    case OpTypeSampler: return SAMPLER_TYPE;
    case OpTypeVoid: return VOID_TYPE;
    case OpTypeAccelerationStructureKHR: return ACCELERATION_STRUCTURE_TYPE;
    case OpTypeRayQueryKHR: return RAY_QUERY_TYPE;
    case OpTypeEvent: return EVENT_TYPE;
    case OpTypePipe: return PIPE_TYPE;
    case OpTypeReserveId: return RESERVE_ID_TYPE;
    default: break;
    }
    return OTHER_TYPE;
}

/* What a type holds by its own declaration. It is known before the types are walked, since a struct may hold a pointer
 * that is declared after it. */
static uint64_t own_holds(Inst inst)
{
    switch (inst_opcode(inst)) {
    case OpTypeBool:
    case OpTypeInt:
    case OpTypeFloat:
    case OpTypeVector:
    case OpTypeVectorIdEXT:
    case OpTypeMatrix:
    case OpTypeCooperativeMatrixKHR:
    case OpTypeCooperativeMatrixNV:
    case OpTypeArray:
    case OpTypeStruct: return 0;
    case OpTypePointer:
    case OpTypeUntypedPointerKHR:
        return (inst_opcode(inst) == OpTypePointer ? TYPED_POINTER_TYPE : UNTYPED_POINTER_TYPE) |
               (inst[TypePointer_StorageClass] == StorageClassPhysicalStorageBuffer ? HOLDS_NO_NULL : 0);
    case OpTypeEvent:
    case OpTypeDeviceEvent:
    case OpTypeReserveId:
    case OpTypeQueue: return HOLDS_OPAQUE;
    case OpTypeOpaque:
    case OpTypePipe:
    case OpTypePipeStorage:
    case OpTypeNamedBarrier: return HOLDS_OPAQUE | HOLDS_NO_NULL;
    case OpTypeTensorARM: return inst_size(inst) > TypeTensorARM_Shape ? 0 : HOLDS_NO_NULL;
    default: return HOLDS_NO_NULL;
    }
}

static void start_summary(Checker *c, TypeSummary *type, Inst inst)
{
    *type = (TypeSummary){
        .id = inst_result(inst),
        .opcode = inst_opcode(inst),
        .inst = inst,
        .element = NO_TYPE,
        .scalar = type,
        .storage = NO_STORAGE_CLASS,
        .depth = 1,
    };
    type->holds = type->reaches = own_holds(inst);
    c->type_by_slot[id_slot(c->module, type->id)] = type;
}

/* The summaries of the types that it is made of are finished. */
static void finish_summary(Checker *c, TypeSummary *type)
{
    TypeSet type_class = summarize(c, type);
    type->bits = type_bits(type_class, type->width, type->count);
    type->holds |= type_class;
    type->reaches |= type->holds;
    if (type->depth > WHORL_MAX_TYPE_DEPTH)
        fail_with(c->job, WHORL_TOO_LARGE, module_place(c->module, type->inst),
                  "%s: types lie more than %u deep within %s", inst_name(type->inst), WHORL_MAX_TYPE_DEPTH,
                  id_name(c, type->id));
}

void summarize_types(Checker *c, const Inst *declarations, uint32_t count)
{
    c->type_by_slot = NEW_ARRAY(c->arena, Type, c->module->slot_count);
    c->types = NEW_UNSET(c->arena, TypeSummary, count);
    for (uint32_t index = 0; index < count; index++) {
        if (inst_opcode(declarations[index]) != OpTypeForwardPointer)
            start_summary(c, &c->types[c->type_count++], declarations[index]);
    }
    for (uint32_t index = 0; index < count && uses_opcode(c, OpTypeForwardPointer); index++) {
        Type named = type_by_id(c, declarations[index][TypeForwardPointer_PointerType]);
        if (inst_opcode(declarations[index]) == OpTypeForwardPointer && named != NO_TYPE)
            c->types[named - c->types].is_forward = true;
    }
    uint64_t held = 0;
    for (TypeSummary *type = c->types; type < c->types + c->type_count; type++) {
        finish_summary(c, type);
        held |= type->holds;
    }
    c->small_types &= held;
}
