/* Puts NonUniform on the pointers and handles that may differ between invocations.
 *
 * Vulkan wants it on the very operand that reaches the resource, and LLVM keeps no instruction's metadata for sure. So
 * in a module that has the capability, every computed index into an array of descriptors counts as non-uniform, unless
 * the array is marked otherwise. One forward pass over what has been built then decorates all that is derived from one.
 */
#include "llvm/lift/shader/shader.h"

typedef struct Uniformity {
    Lifter *f;
    bool is_stated;           /* The IR has the capability ShaderNonUniform. */
    uint64_t *uniform_arrays; /* By id. */
} Uniformity;

static bool holds_resources(uint32_t storage_class)
{
    return storage_class == StorageClassUniformConstant || storage_class == StorageClassUniform ||
           storage_class == StorageClassStorageBuffer || storage_class == StorageClassImage;
}

static bool is_resource(const Builder *b, Id value)
{
    Inst type = built_def(b, built_type(b, value));
    switch (inst_opcode(type)) {
    case OpTypePointer:
    case OpTypeUntypedPointerKHR: return holds_resources(type[TypePointer_StorageClass]);
    default: return shader_is_descriptor_type(inst_opcode(type));
    }
}

static bool is_non_uniform(const Uniformity *u, Id id)
{
    return lift_is_decorated(u->f, id, DecorationNonUniform);
}

static bool picks_any_descriptor(const Uniformity *u, Inst chain)
{
    const Builder *b = u->f->b;
    Id array = chain[AccessChain_Base], type = lifted_pointee(u->f, array);
    if (!lift_is_decorated(u->f, array, DecorationBinding))
        return false;
    for (uint32_t at = AccessChain_Indexes; at < inst_size(chain); at++, type = shader_part_type(u->f, type, 0)) {
        if (built_opcode(b, type) != OpTypeArray && built_opcode(b, type) != OpTypeRuntimeArray)
            break;
        bool may_vary =
            u->is_stated && !bits_has(u->uniform_arrays, array) && !opcode_is_constant(built_opcode(b, chain[at]));
        if (may_vary || is_non_uniform(u, chain[at]))
            return true;
    }
    return false;
}

static bool may_vary(const Uniformity *u, const BuildNode *node)
{
    Inst inst = node->words;
    Opcode opcode = inst_opcode(inst);
    if (opcode == OpFunctionParameter || opcode == OpFunctionCall || opcode == OpPhi || opcode == OpSelect)
        return u->is_stated;
    if (opcode == OpAccessChain && picks_any_descriptor(u, inst))
        return true;
    const uint8_t *kinds = built_kinds(u->f->b, node);
    for (uint32_t at = inst_first_operand(inst); at < inst_size(inst); at++)
        if (kind_is_id((Kind)kinds[at]) && is_resource(u->f->b, inst[at]) && is_non_uniform(u, inst[at]))
            return true;
    return false;
}

void shader_infer_non_uniform(Lifter *f)
{
    Uniformity u = {f, legalize_states(f->l, CapabilityShaderNonUniform), bits_new(f->arena, f->b->bound)};
    if (!u.is_stated && !f->has_non_uniform)
        return;
    VEC_EACH(LirGlobal *, global, &f->lir->globals)
        if (lir_attachment(&(*global)->value, SPIR_UNIFORM))
            bits_add(u.uniform_arrays, *lift_cell(f, &f->ids, (*global)->value.id));
    for (uint32_t list = SECTION_COUNT; list < f->b->lists.count; list++) {
        EACH_NODE(node, f->b, list) {
            Id result = inst_result(node->words);
            if (inst_opcode(node->words) != OpFunction && is_resource(f->b, result) && may_vary(&u, node))
                lift_decorate(f, result, DecorationNonUniform, NULL, 0);
        }
    }
}
