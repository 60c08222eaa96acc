/* Types, in the module's order, so that each is made of finished ones and nothing recurs.
 *
 * MLIR's types are equal when their text is, and SPIR-V's only when their ids are. The first id to arrive at a type
 * claims it. A later struct takes an identifier; a later array or pointer joins the first, unless their decorations
 * differ. What MLIR lacks becomes an op of the module, for which an identified struct with no members stands. */
#include "mlir/deserialize/deserializer.h"

#include "mlir/dialect/enums.h"
#include "mlir/verify/verify.h"
#include "spirv/analysis/constants.h"
#include "spirv/analysis/types.h"

const MlirType *deserialize_first_use_of_type(Deserializer *d, Id type)
{
    Translation *translation = translation_of(d, type);
    if (!translation->is_type)
        DESERIALIZE_FAIL(d, "%s: %%%u is no type declared before this", inst_name(d->inst), type);
    translation->awaits_use = false;
    vec_push(d->work, &d->undeclared, type);
    return translation->type;
}

static void set_type(Deserializer *d, Id id, const MlirType *type)
{
    Translation *translation = translation_of(d, id);
    translation->type = type;
    translation->is_type = true;
}

static const MlirType *stand_in_for(Deserializer *d, Id id)
{
    const MlirType *type = mlir_identified_struct(d->tree, deserialize_symbol(d, id)->text);
    mlir_set_struct_body(d->tree, type, mlir_type(d->tree, &(MlirType){.kind = MLIR_TYPE_STRUCT}));
    return type;
}

/* Adds OpName or OpMemberName to the module's list. */
static void list_name(Deserializer *d, const MlirAttr *target, uint32_t member, Str name)
{
    if (name.size == 0)
        return;
    AttrList items = deserialize_start_item(d, member == NO_NODE ? OpName : OpMemberName);
    vec_push(d->arena, &items, target);
    if (member != NO_NODE)
        vec_push(d->arena, &items, deserialize_literal_item(d, member));
    vec_push(d->arena, &items, mlir_string_attr(d->tree, name));
    vec_push(d->arena, &d->instructions, deserialize_array(d, &items));
}

/* --- Structs --- */

/* Whether a struct's syntax has room for it. A member's may have one number. */
static bool fits_struct(const Annotation *decoration, uint32_t member)
{
    Opcode opcode = inst_opcode(decoration->inst);
    if ((opcode != OpDecorate && opcode != OpMemberDecorate) || !mlir_enum_known(KindDecoration, decoration->kind))
        return false;
    if (decoration->operand_count == 0)
        return true;
    Kind kind = (Kind)entry_operands(entry_by_value(KindDecoration, decoration->kind))->kind;
    return member != NO_NODE && decoration->operand_count == 1 && decoration->kind != DecorationOffset &&
           (kind == KindLiteralInteger || kind == KindBuiltIn);
}

/* The decorations of a struct or a member that the type itself holds. Sets `*more` if there are others. */
static const MlirDecoration *own_decorations(Deserializer *d, const AnnotationList *list, uint32_t member,
                                             bool has_offsets, uint32_t *count, bool *more)
{
    VEC(MlirDecoration) own = {0};
    EACH_DISTINCT(decoration, list) {
        if (fits_struct(decoration, member)) {
            const MlirAttr *value =
                decoration->operand_count ? deserialize_literal_item(d, decoration->operands[0]) : NULL;
            vec_push(d->scratch, &own, (MlirDecoration){decoration->kind, value});
        } else if (decoration->kind != DecorationOffset || !has_offsets) {
            *more = true;
        }
    }
    *count = own.count;
    return own.items;
}

static void list_struct_annotations(Deserializer *d, Id id, const MlirType *type, bool has_offsets)
{
    const MlirAttr *target = mlir_type_attr(d->tree, type);
    if (mlir_is_anonymous(type->name))
        list_name(d, target, NO_NODE, name_of(d->annotations, id));
    EACH_DISTINCT(decoration, decorations_of(d->annotations, id))
        if (!fits_struct(decoration, NO_NODE) || type->member_count == 0)
            deserialize_list_decoration(d, target, NO_NODE, decoration);
    for (uint32_t member = 0; member < type->member_count; member++) {
        list_name(d, target, member, member_name_of(d->annotations, id, member));
        EACH_DISTINCT(decoration, member_decorations_of(d->annotations, id, member))
            if (!fits_struct(decoration, member) && (decoration->kind != DecorationOffset || !has_offsets))
                deserialize_list_decoration(d, target, member, decoration);
    }
}

/* The id that has the type, which is this one if none had it. */
static Id claim_type(Deserializer *d, const MlirType *type, Id id)
{
    uint32_t *owner = map_at(d->work, &d->claimed_types, type->index);
    return *owner ? *owner : (*owner = id);
}

static const MlirType *identified_struct(Deserializer *d, Id id)
{
    if (!translation_of(d, id)->is_type)
        set_type(d, id, mlir_identified_struct(d->tree, deserialize_struct_name(d, id)));
    return translation_of(d, id)->type;
}

static void read_struct(Deserializer *d, Inst inst)
{
    Id id = inst_result(inst);
    uint32_t count = type_member_count(d->module, id);
    MlirMember *members = NEW_ARRAY(d->scratch, MlirMember, count);
    MlirType model = {.kind = MLIR_TYPE_STRUCT, .members = members, .member_count = count, .has_offsets = count > 0};
    for (uint32_t i = 0; i < count; i++)
        model.has_offsets &= find_member_decoration(d->annotations, id, i, DecorationOffset) != NULL;

    bool needs_identity = translation_of(d, id)->is_type || name_of(d->annotations, id).size;
    for (uint32_t i = 0; i < count; i++) {
        const AnnotationList *list = member_decorations_of(d->annotations, id, i);
        members[i].type = deserialize_type(d, inst[TypeStruct_Members + i]);
        members[i].offset = model.has_offsets ? annotation_value(annotation_find(list, DecorationOffset), 0) : 0;
        members[i].decorations =
            own_decorations(d, list, i, model.has_offsets, &members[i].decoration_count, &needs_identity);
        needs_identity |= member_name_of(d->annotations, id, i).size > 0;
    }
    const AnnotationList *whole = decorations_of(d->annotations, id);
    if (count) /* MLIR cannot parse the decorations of a struct with no members. */
        model.decorations = own_decorations(d, whole, NO_NODE, false, &model.decoration_count, &needs_identity);
    else
        needs_identity |= whole->first != NULL;

    const MlirType *body = mlir_type(d->tree, &model);
    if (!needs_identity && claim_type(d, body, id) == id) {
        set_type(d, id, body);
        return;
    }
    const MlirType *type = identified_struct(d, id);
    mlir_set_struct_body(d->tree, type, body);
    list_struct_annotations(d, id, type, model.has_offsets);
}

/* --- The other types. Each reader fills in a model, and says whether one can hold the type. --- */

static bool read_number(const Deserializer *d, Id constant, uint32_t *number)
{
    uint64_t bits = constant_or(d->module, constant, UINT64_MAX);
    *number = (uint32_t)bits;
    return bits <= INT32_MAX;
}

static bool read_image(Inst inst, MlirType *model)
{
    model->image.dim = inst[TypeImage_Dim];
    model->image.depth = inst[TypeImage_Depth];
    model->image.arrayed = inst[TypeImage_Arrayed];
    model->image.multisampled = inst[TypeImage_MS];
    model->image.sampled = inst[TypeImage_Sampled];
    model->image.format = inst[TypeImage_ImageFormat];
    return inst_size(inst) == TypeImage_AccessQualifier;
}

static bool read_cooperative_matrix(const Deserializer *d, Inst inst, MlirType *model)
{
    return read_number(d, inst[TypeCooperativeMatrixKHR_Rows], &model->cooperative.rows) &&
           read_number(d, inst[TypeCooperativeMatrixKHR_Columns], &model->cooperative.columns) &&
           read_number(d, inst[TypeCooperativeMatrixKHR_Scope], &model->cooperative.scope) &&
           read_number(d, inst[TypeCooperativeMatrixKHR_Use], &model->cooperative.use);
}

static bool read_tensor(const Deserializer *d, Inst inst, MlirType *model)
{
    enum { HIGHEST_RANK = 64 };
    if (inst_size(inst) == TypeTensorARM_Rank)
        return true;
    if (!read_number(d, inst[TypeTensorARM_Rank], &model->rank) || model->rank == 0 || model->rank > HIGHEST_RANK)
        return false;
    bool has_shape = inst_size(inst) > TypeTensorARM_Shape;
    Inst sizes = id_def(d->module, inst_at(inst, TypeTensorARM_Shape));
    int64_t *shape = NEW_ARRAY(d->scratch, int64_t, model->rank);
    model->shape = shape;
    for (uint32_t i = 0; i < model->rank; i++) {
        uint32_t size = 0;
        if (has_shape && (inst_opcode(sizes) != OpConstantComposite ||
                          !read_number(d, inst_at(sizes, ConstantComposite_Constituents + i), &size) || size == 0))
            return false;
        shape[i] = has_shape ? (int64_t)size : MLIR_DYNAMIC;
    }
    return true;
}

static const MlirType *function_type(Deserializer *d, Inst inst)
{
    uint32_t count = inst_size(inst) - (TypeFunction_ReturnType + 1);
    const MlirType **inputs = NEW_ARRAY(d->scratch, const MlirType *, count);
    for (uint32_t i = 0; i < count; i++)
        inputs[i] = deserialize_type(d, inst[TypeFunction_ReturnType + 1 + i]);
    const MlirType *result = deserialize_result_type(d, inst[TypeFunction_ReturnType]);
    return mlir_function_type(d->tree, inputs, count, &result, result != NULL);
}

static const MlirType *composite_type(Deserializer *d, Inst inst)
{
    Id id = inst_result(inst), element = type_element(d->module, id);
    MlirType model = {0};
    bool fits = true;
    switch (inst_opcode(inst)) {
    case OpTypeVector: model = (MlirType){.kind = MLIR_TYPE_VECTOR, .count = inst[TypeVector_ComponentCount]}; break;
    case OpTypeMatrix: model = (MlirType){.kind = MLIR_TYPE_MATRIX, .count = inst[TypeMatrix_ColumnCount]}; break;
    case OpTypeArray:
    case OpTypeRuntimeArray:
        model.kind = inst_opcode(inst) == OpTypeArray ? MLIR_TYPE_ARRAY : MLIR_TYPE_RUNTIME_ARRAY;
        model.stride = decoration_value(d->annotations, id, DecorationArrayStride, 0);
        fits = model.kind == MLIR_TYPE_RUNTIME_ARRAY || read_number(d, inst[TypeArray_Length], &model.count);
        break;
    case OpTypePointer:
        model = (MlirType){.kind = MLIR_TYPE_POINTER, .storage_class = inst[TypePointer_StorageClass]};
        element = inst[TypePointer_Type];
        break;
    case OpTypeImage:
        model.kind = MLIR_TYPE_IMAGE;
        element = inst[TypeImage_SampledType];
        fits = read_image(inst, &model);
        break;
    case OpTypeSampledImage:
        model.kind = MLIR_TYPE_SAMPLED_IMAGE;
        element = inst[TypeSampledImage_ImageType];
        break;
    case OpTypeCooperativeMatrixKHR:
        model.kind = MLIR_TYPE_COOPERATIVE_MATRIX;
        fits = read_cooperative_matrix(d, inst, &model);
        break;
    case OpTypeTensorARM:
        model.kind = MLIR_TYPE_TENSOR_ARM;
        fits = read_tensor(d, inst, &model);
        break;
    default: return NULL;
    }
    if (!fits || !translation_of(d, element)->is_type)
        return NULL;
    model.element = deserialize_type(d, element);
    bool wants_scalar = model.kind == MLIR_TYPE_VECTOR || model.kind == MLIR_TYPE_COOPERATIVE_MATRIX ||
                        model.kind == MLIR_TYPE_TENSOR_ARM;
    if ((wants_scalar && !mlir_is_number(model.element)) || !mlir_is_spirv_type(model.element) ||
        mlir_type_fault(&model))
        return NULL;
    return mlir_type(d->tree, &model);
}

static const MlirType *scalar_type(Deserializer *d, Inst inst)
{
    Id id = inst_result(inst);
    uint32_t width = type_width(d->module, id);
    if (inst_opcode(inst) == OpTypeInt)
        return width < 8 || width > 64
                   ? NULL
                   : mlir_integer_type(d->tree, width, type_is_signed(d->module, id) ? MLIR_SIGNED : MLIR_SIGNLESS);
    FloatFormat format = type_float_format(d->module, id);
    return float_shape(format).width == width ? mlir_float_type(d->tree, format) : NULL;
}

/* NULL if MLIR has none. */
static const MlirType *native_type(Deserializer *d, Inst inst)
{
    const MlirType *type;
    switch (inst_opcode(inst)) {
    case OpTypeVoid: return mlir_type(d->tree, &(MlirType){.kind = MLIR_TYPE_NONE});
    case OpTypeBool: return mlir_bool_type(d->tree);
    case OpTypeGraphARM: return d->graphs_fit ? deserialize_graph_type(d, inst) : NULL;
    case OpTypeFunction: return function_type(d, inst);
    case OpTypeInt:
    case OpTypeFloat: type = scalar_type(d, inst); break;
    default: type = composite_type(d, inst); break;
    }
    return type && mlir_is_spirv_type(type) ? type : NULL;
}

static bool is_own_stride(const Deserializer *d, Id id, const Annotation *decoration)
{
    return decoration->kind == DecorationArrayStride && decoration->operands[0] && type_is_array(d->module, id);
}

/* Whether two ids that arrive at one type have the same decorations, in the same order. */
static bool decorated_alike(const Deserializer *d, Id a, Id b)
{
    const Annotation *other = decorations_of(d->annotations, b)->first;
    EACH_ANNOTATION(one, decorations_of(d->annotations, a)) {
        if (!other || !annotations_equal(one, other))
            return false;
        other = other->next;
    }
    return !other;
}

static const MlirType *settle_type(Deserializer *d, Inst inst)
{
    Id id = inst_result(inst);
    const MlirType *type = native_type(d, inst);
    Id owner = type ? claim_type(d, type, id) : 0;
    return owner && decorated_alike(d, owner, id) ? type : stand_in_for(d, id);
}

/* The pointer is made now, to a struct that gets its body later. */
static void read_forward_pointer(Deserializer *d, Inst inst)
{
    Id id = inst[TypeForwardPointer_PointerType], pointee = type_pointee(d->module, id);
    if (!type_is_pointer(d->module, id))
        DESERIALIZE_FAIL(d, "OpTypeForwardPointer: %%%u is no pointer type", id);
    if (translation_of(d, id)->is_type)
        return;
    Inst target = id_def(d->module, pointee);
    if (inst_opcode(target) == OpTypeStruct && target < d->code && !deserialize_is_continued(d, target))
        identified_struct(d, pointee);
    set_type(d, id, settle_type(d, id_def(d->module, id)));
}

void deserialize_type_declaration(Deserializer *d, Inst inst)
{
    if (inst_opcode(inst) == OpTypeForwardPointer) {
        read_forward_pointer(d, inst);
        return;
    }
    if (inst_opcode(inst) == OpTypeStruct && !deserialize_is_continued(d, inst)) {
        read_struct(d, inst);
        return;
    }
    Id id = inst_result(inst);
    Translation *translation = translation_of(d, id);
    bool is_declared_ahead = translation->is_type;
    bool is_annotated = has_annotations(d->annotations, id);
    if (!is_declared_ahead)
        set_type(d, id, settle_type(d, inst));
    const MlirType *type = translation->type;
    if (type->kind == MLIR_TYPE_STRUCT) {
        translation->awaits_use = !is_declared_ahead && !is_annotated;
        if (!translation->awaits_use)
            deserialize_declare(d, deserialize_global_escape(d, inst));
    } else if (is_annotated && claim_type(d, type, id) == id) {
        const MlirAttr *target = mlir_type_attr(d->tree, type);
        list_name(d, target, NO_NODE, name_of(d->annotations, id));
        EACH_DISTINCT(decoration, decorations_of(d->annotations, id))
            if (!is_own_stride(d, id, decoration))
                deserialize_list_decoration(d, target, NO_NODE, decoration);
    }
}
