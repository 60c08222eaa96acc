/* A shader's variables: their types, from descriptions, and their initializers. */
#include "llvm/lift/shader/shader.h"

Id shader_variable_type(Lifter *f, const LirValue *variable)
{
    const LirMeta *description = lir_attachment(variable, SPIR_TYPE);
    uint32_t storage_class = lift_storage_class(f, variable->type);
    if (!description && lir_attachment(variable, SPIR_UNTYPED))
        return 0;
    if (!description && (storage_class == StorageClassStorageBuffer || storage_class == StorageClassUniform ||
                         storage_class == StorageClassPushConstant))
        lift_refuse(f, "a shader's buffer needs its block's type in !" SPIR_TYPE);
    Id type = description ? lift_description(f, description) : lift_type(f, variable->pointee);
    f->has_workgroup_blocks |=
        storage_class == StorageClassWorkgroup && shader_layout(f, type, NO_MEMBER, DecorationBlock);
    return type;
}

Id shader_lift_variable(Lifter *f, const LirValue *variable, Id id)
{
    uint32_t storage_class = lift_storage_class(f, variable->type);
    Id type = shader_variable_type(f, variable);
    if (!lir_attachment(variable, SPIR_UNTYPED))
        return inst_result(
            build_inst(f->b, OpVariable, lift_pointer_type(f, variable->type, type), id, WORDS(storage_class))->words);
    Id pointer = BUILD(f->b, OpTypeUntypedPointerKHR, 0, storage_class), operands[] = {storage_class, type};
    return inst_result(build_inst(f->b, OpUntypedVariableKHR, pointer, id, operands, type ? 2 : 1)->words);
}

void shader_lift_initializer(Lifter *f, const LirGlobal *global)
{
    const LirMeta *description = lir_attachment(&global->value, SPIR_INITIALIZER);
    LirValue *value = global->initializer;
    if (!description && (!value || lir_is_undefined(value)))
        return;
    uint32_t storage_class = lift_storage_class(f, global->value.type);
    Id type = shader_variable_type(f, &global->value), initializer;
    if (description)
        initializer = lift_description(f, description);
    else if (storage_class == StorageClassWorkgroup && value == lir_zero(f->lir, value->type))
        initializer = build_null(f->b, type); /* The only initializer that Vulkan allows there. */
    else
        initializer = shader_value_as(f, value, type);
    BuildNode *node = built_node(f->b, lift_value(f, (LirValue *)&global->value));
    if (inst_opcode(node->words) == OpVariable)
        build_rewrite(f->b, node, OpVariable, inst_type(node->words), WORDS(storage_class, initializer));
    else
        build_rewrite(f->b, node, OpUntypedVariableKHR, inst_type(node->words),
                      WORDS(storage_class, type, initializer));
}
