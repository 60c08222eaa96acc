/* The rules of constants, variables and functions that the op alone decides, and of the dialect's attributes. */
#include "mlir/verify/verifier.h"

static bool is_number(const MlirAttr *attr)
{
    return attr->kind == MLIR_ATTR_INTEGER || attr->kind == MLIR_ATTR_FLOAT;
}

static bool is_record(const MlirAttr *attr, const char *name)
{
    return attr->kind == MLIR_ATTR_RECORD && str_is(attr->text, name);
}

/* Dense elements may stand for nested arrays of scalars. */
static bool check_dense(const Verifier *v, const MlirAttr *dense, const MlirType *type)
{
    if (dense->type->kind == MLIR_TYPE_COOPERATIVE_MATRIX && dense->count != 1)
        return refuse(v, "a constant cooperative matrix has one value for all components");
    if (dense->type == type || type->kind != MLIR_TYPE_ARRAY)
        return mlir_expect_type(v, "the value", dense->type, type);
    uint64_t count = 1;
    for (; type->kind == MLIR_TYPE_ARRAY; type = type->element)
        if (__builtin_mul_overflow(count, type->count, &count))
            return refuse(v, "the result has too many elements");
    if (!mlir_expect_type(v, "each element of the value", dense->type->element, type))
        return false;
    return count == mlir_element_count(dense->type) ||
           refuse(v, "the value must have the result's %llu elements", (unsigned long long)count);
}

static bool check_constant(const Verifier *v, const MlirAttr *value, const MlirType *type)
{
    if (is_number(value))
        return mlir_expect_type(v, "the value", value->type, type);
    if (value->kind == MLIR_ATTR_DENSE)
        return check_dense(v, value, type);
    if (value->kind != MLIR_ATTR_ARRAY)
        return refuse(v, "its value must be a number, dense elements or an array");
    if (type->kind != MLIR_TYPE_ARRAY)
        return refuse(v, "an array cannot be the value of %s", spelt(v, type));
    for (uint32_t i = 0; i < value->count; i++)
        if (!check_constant(v, value->items[i], type->element))
            return false;
    return true;
}

/* Whether a value, taken alone, has the type: an array's type has no stride. */
static bool has_own_type(const MlirAttr *value, const MlirType *type)
{
    for (; value->kind == MLIR_ATTR_ARRAY; value = value->items[0], type = type->element)
        if (type->kind != MLIR_TYPE_ARRAY || type->count != value->count || type->stride)
            return false;
    return value->kind != MLIR_ATTR_TYPE && value->type == type;
}

static bool check_replicate(const Verifier *v)
{
    for (const MlirType *part = type_of_result(v); (part = mlir_part_type(part, 0));) {
        if (has_own_type(mlir_get(v->op, "value"), part))
            return true;
        if (part->depth <= 1 || part->name.size)
            break;
    }
    return refuse(v, "its value is no part of %s", spelt(v, type_of_result(v)));
}

static bool check_spec_constant(const Verifier *v)
{
    const MlirAttr *value = mlir_get(v->op, "default_value");
    const MlirAttr *id = mlir_get(v->op, "spec_id");
    if (id && (uint64_t)mlir_integer_value(id) > UINT32_MAX)
        return refuse(v, "its spec_id cannot be negative, or pass 32 bits");
    return (is_number(value) && mlir_is_spirv_type(value->type)) ||
           refuse(v, "its default must be a boolean, an integer or a float of a width that SPIR-V has");
}

static bool check_linkage(const Verifier *v)
{
    const MlirAttr *linkage = mlir_get(v->op, "linkage_attributes");
    return !linkage || is_record(linkage, "spirv.linkage_attributes") ||
           refuse(v, "linkage_attributes must be a #spirv.linkage_attributes");
}

static bool check_global_variable(const Verifier *v)
{
    const MlirType *type = mlir_get(v->op, "type")->type;
    if (type->kind != MLIR_TYPE_POINTER)
        return refuse(v, "its type must be a pointer");
    if (type->storage_class == StorageClassGeneric || type->storage_class == StorageClassFunction)
        return refuse(v, "its storage class cannot be %s", value_name(KindStorageClass, type->storage_class));
    return check_linkage(v);
}

static bool check_parameter_attr(const Verifier *v, const MlirNamedAttr *attr, const MlirType *type, bool is_result)
{
    Str name = attr->name;
    if (!name.size || !memchr(name.data, '.', name.size))
        return refuse(v, "the attribute %.*s of a parameter or result needs a dialect's prefix", STR_ARG(name));
    if (!str_starts_with(name, "spirv."))
        return true;
    if (is_result && v->op->code != MLIR_ARM_Graph)
        return refuse(v, "a result cannot have %.*s", STR_ARG(name));
    if (str_is(name, "spirv.decoration"))
        return (attr->value->kind == MLIR_ATTR_ENUM && attr->value->enum_kind == KindDecoration) ||
               refuse(v, "spirv.decoration must be a #spirv.decoration");
    if (!str_is(name, "spirv.interface_var_abi"))
        return refuse(v, "a parameter cannot have %.*s", STR_ARG(name));
    if (!is_record(attr->value, "spirv.interface_var_abi"))
        return refuse(v, "spirv.interface_var_abi must be a #spirv.interface_var_abi");
    return !mlir_entry(attr->value, "storage_class") || type->traits & MLIR_SCALAR ||
           refuse(v, "only a scalar's interface_var_abi has a storage class");
}

static bool check_parameter_attrs(const Verifier *v, const MlirType *function, bool of_results)
{
    const char *name = of_results ? "res_attrs" : "arg_attrs";
    const MlirAttr *lists = mlir_get(v->op, name);
    uint32_t first = of_results ? function->count : 0;
    uint32_t count = of_results ? function->member_count - first : function->count;
    if (lists && (lists->kind != MLIR_ATTR_ARRAY || lists->count != count))
        return refuse(v, "%s must be an array of %u dictionaries", name, count);
    for (uint32_t i = 0; lists && i < count; i++) {
        const MlirAttr *list = lists->items[i];
        if (list->kind != MLIR_ATTR_DICTIONARY)
            return refuse(v, "%s must be an array of dictionaries", name);
        for (uint32_t j = 0; j < list->count; j++)
            if (!check_parameter_attr(v, &list->entries[j], function->members[first + i].type, of_results))
                return false;
    }
    return true;
}

static bool check_signature(const Verifier *v)
{
    const MlirType *type = mlir_get(v->op, "function_type")->type;
    if (type->kind != MLIR_TYPE_FUNCTION)
        return refuse(v, "its function_type must be that of a function");
    return check_parameter_attrs(v, type, false) && check_parameter_attrs(v, type, true);
}

static bool is_buffer_pointer(const MlirType *type)
{
    return type->kind == MLIR_TYPE_POINTER && type->storage_class == StorageClassPhysicalStorageBuffer;
}

static bool check_aliasing(const Verifier *v, const MlirType *parameter, uint32_t index)
{
    if (parameter->kind != MLIR_TYPE_POINTER)
        return true;
    const MlirAttr *lists = mlir_get(v->op, "arg_attrs");
    const MlirAttr *decoration = lists ? mlir_entry(lists->items[index], "spirv.decoration") : NULL;
    uint64_t given = decoration ? decoration->bits : UINT64_MAX;
    const MlirType *pointee = parameter->element;
    if (pointee->kind == MLIR_TYPE_POINTER)
        return !is_buffer_pointer(pointee) || given == DecorationAliasedPointer || given == DecorationRestrictPointer ||
               refuse(v, "parameter %u must be decorated AliasedPointer or RestrictPointer", index);
    return !is_buffer_pointer(pointee->kind == MLIR_TYPE_ARRAY ? pointee->element : parameter) ||
           given == DecorationAliased || given == DecorationRestrict ||
           refuse(v, "parameter %u must be decorated Aliased or Restrict", index);
}

static bool check_function(const Verifier *v)
{
    const MlirType *type = mlir_get(v->op, "function_type")->type;
    if (type->member_count - type->count > 1)
        return refuse(v, "it has one result at most");
    for (uint32_t i = 0; i < type->count; i++)
        if (!check_aliasing(v, type->members[i].type, i))
            return false;
    return check_linkage(v);
}

static bool check_graph(const Verifier *v)
{
    const MlirType *type = mlir_get(v->op, "function_type")->type;
    for (uint32_t i = 0; i < type->member_count; i++)
        if (type->members[i].type->kind != MLIR_TYPE_TENSOR_ARM)
            return refuse(v, "a graph takes and gives only tensors");
    return type->member_count > type->count || refuse(v, "a graph has at least one result");
}

bool mlir_check_declaration(const Verifier *v)
{
    const MlirOp *op = v->op;
    switch (op->code) {
    case MLIR_Constant: return check_constant(v, mlir_get(op, "value"), type_of_result(v));
    case MLIR_EXT_ConstantCompositeReplicate: return check_replicate(v);
    case MLIR_SpecConstant: return check_spec_constant(v);
    case MLIR_GlobalVariable: return check_global_variable(v);
    case MLIR_func: return check_signature(v) && check_function(v);
    case MLIR_ARM_Graph: return check_signature(v) && check_graph(v);
    case MLIR_func_func: return check_signature(v);
    case MLIR_module: {
        const MlirAttr *triple = mlir_get(op, "vce_triple");
        return !triple || triple->kind == MLIR_ATTR_VCE || refuse(v, "what it requires must be a #spirv.vce");
    }
    default: return true;
    }
}

bool mlir_check_dialect_attrs(const Verifier *v)
{
    for (uint32_t i = 0; i < v->op->attrs->count; i++) {
        const MlirNamedAttr *attr = &v->op->attrs->items[i];
        if (!str_starts_with(attr->name, "spirv."))
            continue;
        if (!str_is(attr->name, "spirv.entry_point_abi") && !str_is(attr->name, "spirv.target_env"))
            return refuse(v, "an op cannot have %.*s", STR_ARG(attr->name));
        if (attr->value->kind != MLIR_ATTR_RECORD || !str_equal(attr->value->text, attr->name))
            return refuse(v, "%.*s must be a #%.*s", STR_ARG(attr->name), STR_ARG(attr->name));
    }
    return true;
}
