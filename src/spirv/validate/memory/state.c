/* Where a pointer comes from, and what a type holds. */
#include "spirv/validate/memory/state.h"

enum { ADDRESS_SIZE = 8 };

const char *storage_set_text(Checker *c, StorageSet set)
{
    Text text = text_in(c->arena);
    put_storage_set(&text, set);
    return text_str(&text).data;
}

bool expect_storage(Checker *c, Inst inst, uint32_t operand, StorageSet set)
{
    Type pointer = operand_type(c, inst, operand);
    if (storage_in(pointer->storage, set))
        return expectation_met(c);
    return reject_type(c, inst, operand, "a pointer into %s", storage_set_text(c, set));
}

/* SPIR-V 2.16.2. Until 1.5 a Function or Private variable could have a buffer's type, for want of OpCopyLogical. */
bool storage_allows_layout(const Checker *c, uint32_t storage)
{
    switch (storage) {
    case StorageClassUniformConstant: return false;
    case StorageClassWorkgroup: return has_capability(c, CapabilityWorkgroupMemoryExplicitLayoutKHR);
    case StorageClassFunction:
    case StorageClassPrivate: return c->minor <= 4;
    default: return true;
    }
}

ChainShape chain_shape(Opcode opcode)
{
    switch (opcode) {
    case OpAccessChain:
    case OpInBoundsAccessChain: return (ChainShape){.base = AccessChain_Base, .indexes = AccessChain_Indexes};
    case OpPtrAccessChain:
    case OpInBoundsPtrAccessChain:
        return (ChainShape){PtrAccessChain_Base, PtrAccessChain_Indexes, .has_element = true};
    case OpUntypedAccessChainKHR:
    case OpUntypedInBoundsAccessChainKHR:
        return (ChainShape){UntypedAccessChainKHR_Base, UntypedAccessChainKHR_Indexes, .untyped = true};
    case OpUntypedPtrAccessChainKHR:
    case OpUntypedInBoundsPtrAccessChainKHR:
        return (ChainShape){UntypedPtrAccessChainKHR_Base, UntypedPtrAccessChainKHR_Indexes, .untyped = true,
                            .has_element = true};
    default: return (ChainShape){0};
    }
}

Type chain_base_type(const Checker *c, Inst chain)
{
    return chain_shape(inst_opcode(chain)).untyped ? type_by_id(c, chain[UntypedAccessChainKHR_BaseType])
                                                   : operand_type(c, chain, AccessChain_Base)->element;
}

/* The pointer that this one is made from, or 0. As in spirv-val, which decides what a descriptor heap's pointers are,
 * untyped pointers are traced through loads but not through copies. */
static Id pointer_source(const Checker *c, Id pointer)
{
    Inst inst = id_def(c->module, pointer);
    Opcode opcode = inst_opcode(inst);
    if (opcode == OpCopyObject)
        return result_type(c, inst)->opcode == OpTypePointer ? inst[CopyObject_Operand] : 0;
    if (opcode == OpLoad)
        return operand_type(c, inst, Load_Pointer)->opcode == OpTypeUntypedPointerKHR ? inst[Load_Pointer] : 0;
    return chain_shape(opcode).base ? inst[chain_shape(opcode).base] : 0;
}

/* Roots are remembered, since a chain of chains may be as long as the module. */
Inst pointer_root(Checker *c, Id pointer)
{
    Map *roots = &memory_state(c)->roots;
    Id end = pointer;
    while (pointer_source(c, end) && !map_get(roots, end))
        end = pointer_source(c, end);
    Id root = pointer_source(c, end) ? map_get(roots, end) : end;
    for (Id step = pointer; step != end; step = pointer_source(c, step))
        *map_at(c->arena, roots, step) = root;
    return id_def(c->module, root);
}

bool is_heap_pointer(Checker *c, Id pointer)
{
    if (!has_capability(c, CapabilityDescriptorHeapEXT))
        return false;
    Inst root = pointer_root(c, pointer);
    uint32_t built_in = decoration_value(c->annotations, inst_result(root), DecorationBuiltIn, 0);
    bool is_heap = built_in == BuiltInSamplerHeapEXT || built_in == BuiltInResourceHeapEXT;
    return inst_opcode(root) == OpBufferPointerEXT || (inst_opcode(root) == OpUntypedVariableKHR && is_heap);
}

static const Annotation *find_layout_decoration(const AnnotationList *list)
{
    EACH_ANNOTATION(decoration, list) {
        switch (decoration->kind) {
        case DecorationBlock:
        case DecorationBufferBlock:
        case DecorationOffset:
        case DecorationArrayStride:
        case DecorationMatrixStride: return decoration;
        default: break;
        }
    }
    return NULL;
}

static void add_part(TypeTraits *whole, const TypeTraits *part)
{
    whole->holds_user_bool |= part->holds_user_bool;
    whole->holds_open_vector |= part->holds_open_vector;
    whole->reaches_address |= part->reaches_address;
    whole->largest_scalar = MAX(whole->largest_scalar, part->largest_scalar);
    whole->pointers |= part->pointers;
    if (!whole->explicit_layout)
        whole->explicit_layout = part->explicit_layout;
}

static void add_members(Checker *c, TypeTraits *traits, Type type)
{
    const Annotated *annotated = annotated_id(c->annotations, type->id);
    traits->explicit_layout = find_layout_decoration(&annotated->decorations);
    for (uint32_t i = 0; i < annotated->member_count && !traits->explicit_layout; i++)
        traits->explicit_layout = find_layout_decoration(&annotated->members[i].decorations);
    for (uint32_t i = 0; i < type->count; i++) {
        Type member = member_type(c, type, i);
        add_part(traits, traits_of(c, member));
        if (member->opcode == OpTypeStruct && !type->is_block)
            traits->nests_block |= decorated(c, member->id, DecorationBlock) || traits_of(c, member)->nests_block;
    }
    if (has_decoration_anywhere(c->annotations, type->id, DecorationBuiltIn))
        traits->holds_user_bool = false;
}

static void add_pointee(Checker *c, TypeTraits *traits, Type pointer)
{
    const TypeTraits *pointee = traits_of(c, pointer->element);
    traits->reaches_address |= pointee->reaches_address;
    if (pointer->opcode == OpTypePointer && !pointer->is_forward)
        traits->last_pointer = pointee->last_pointer ? pointee->last_pointer : pointer;
    if (storage_allows_layout(c, pointer->storage))
        return;
    const Annotation *own = find_layout_decoration(decorations_of(c->annotations, pointer->id));
    traits->explicit_layout = own ? own : pointee->explicit_layout;
}

static void find_traits(Checker *c, TypeTraits *traits, Type type)
{
    switch (type->opcode) {
    case OpTypeBool: traits->holds_user_bool = true; break;
    case OpTypeInt:
    case OpTypeFloat: traits->largest_scalar = (uint8_t)(type->width / 8); break;
    case OpTypeVectorIdEXT:
        traits->holds_open_vector = type->count == 0;
        traits->largest_scalar = (uint8_t)(type->width / 8);
        break;
    case OpTypeArray:
    case OpTypeRuntimeArray:
        traits->explicit_layout = find_layout_decoration(decorations_of(c->annotations, type->id));
        FALLTHROUGH;
    case OpTypeVector:
    case OpTypeMatrix: add_part(traits, traits_of(c, type->element)); break;
    case OpTypeStruct: add_members(c, traits, type); break;
    case OpTypePointer:
    case OpTypeUntypedPointerKHR: add_pointee(c, traits, type); break;
    default: break;
    }
}

static ModelSet *find_entry_models(Checker *c)
{
    ModelSet *models = NEW_ARRAY(c->arena, ModelSet, c->functions.count);
    VEC_EACH(EntryPoint, entry, &c->annotations->entry_points) {
        const Function *function = function_by_id(&c->functions, entry->function);
        if (function)
            models[function->index] |= model_bit(entry->model);
    }
    return models;
}

/* Pointers come first, since a struct may hold one that is declared later. */
static void find_all_traits(Checker *c, TypeTraits *traits)
{
    for (uint32_t i = 0; i < c->type_count; i++) {
        Type type = &c->types[i];
        if (type->storage != NO_STORAGE_CLASS)
            traits[i] = (TypeTraits){
                .reaches_address = type->opcode == OpTypePointer && type->storage == StorageClassPhysicalStorageBuffer,
                .largest_scalar = ADDRESS_SIZE,
                .pointers = storage_bit(type->storage),
            };
    }
    for (uint32_t i = 0; i < c->type_count; i++)
        find_traits(c, &traits[i], &c->types[i]);
}

MemoryRuleState *make_memory_state(Checker *c)
{
    MemoryRuleState *state = c->memory = NEW(c->arena, MemoryRuleState);
    state->variable_pointers = has_capability(c, CapabilityVariablePointersStorageBuffer);
    state->logical =
        c->addressing_model == AddressingModelLogical || c->addressing_model == AddressingModelPhysicalStorageBuffer64;
    state->entry_models = find_entry_models(c);
    state->traits = NEW_ARRAY(c->arena, TypeTraits, c->type_count + 1);
    find_all_traits(c, state->traits);
    return state;
}
