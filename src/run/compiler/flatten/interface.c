/* The memory that a kernel can name: its buffers, arguments and global variables, as regions or as variables. */
#include "run/compiler/flatten/flatten.h"

#include "spirv/analysis/types.h"

static Inst declaration_of(const Flattener *f, const LirValue *value)
{
    return f->k->source->module->words + value->word;
}

static CpuRegion region_for(Flattener *f, CpuRegionKind kind, Id id, Id type)
{
    Kernel *k = f->k;
    Id block = k->description.is_opencl ? 0 : type_without_arrays(k->source->module, type);
    return (CpuRegion){.kind = kind,
                       .name = cpu_string(k, name_of(k->source->annotations, id)),
                       .block_name = cpu_string(k, name_of(k->source->annotations, block)),
                       .id = id,
                       .scalar = cpu_scalar_of_type(k->source->module, type, !k->description.is_opencl),
                       .constant = true};
}

static bool is_read_only(const CpuSource *source, Inst variable, Id block)
{
    const Annotations *annotations = source->annotations;
    Id id = inst_result(variable);
    if (variable[Variable_StorageClass] != StorageClassStorageBuffer &&
        !has_decoration(annotations, block, DecorationBufferBlock))
        return true;
    bool all_members = type_member_count(source->module, block);
    for (uint32_t i = 0; i < type_member_count(source->module, block); i++)
        all_members &= find_member_decoration(annotations, block, i, DecorationNonWritable) != NULL;
    return (all_members || has_decoration(annotations, id, DecorationNonWritable)) &&
           !has_decoration(annotations, id, DecorationAliased);
}

/* Up to the last byte of data: the padding of an array's last element need not be there. */
static uint64_t least_size(const Flattener *f, Id type)
{
    const CpuSource *source = f->k->source;
    uint64_t start = 0;
    MemberLayout last = {0};
    for (;;) {
        uint32_t members = type_member_count(source->module, type), chosen = 0;
        if (type_is_array(source->module, type)) {
            uint64_t count = constants_part_count(source->constants, type);
            if (!count)
                return start;
            start = MIN(start + layout_times(count - 1, layout_of_type(f->layouts, type).stride), LAYOUT_HUGE);
        } else if (members) {
            for (uint32_t i = 1; i < members; i++)
                if (layout_of_member(f->layouts, type, i).offset > layout_of_member(f->layouts, type, chosen).offset)
                    chosen = i;
            last = layout_of_member(f->layouts, type, chosen);
            start += last.offset;
        } else {
            break;
        }
        type = type_part(source->module, type, chosen);
    }
    if (!last.matrix_stride)
        return start + layout_of_type(f->layouts, type).size;
    uint64_t columns = type_component_count(source->module, type);
    uint64_t rows = type_component_count(source->module, type_element(source->module, type));
    return start + ((last.row_major ? rows : columns) - 1) * last.matrix_stride +
           (last.row_major ? columns : rows) * type_width(source->module, type) / 8;
}

/* Variables with the same binding are views of the same regions. */
static uint32_t find_regions(Flattener *f, Map *bound, CpuRegion region, uint32_t count)
{
    Kernel *k = f->k;
    uint32_t *cell = map_at(k->scratch, bound, pair_key(region.set, region.binding));
    uint32_t last = *cell + count - 1;
    if (*cell && last < k->regions.count && k->regions.items[last].element == count - 1)
        return *cell;
    *cell = k->regions.count;
    for (; region.element < count; region.element++)
        cpu_add_region(k, region);
    return *cell;
}

static void declare_resource(Flattener *f, Map *bound, LirGlobal *global, GlobalUse *symbol)
{
    const CpuSource *source = f->k->source;
    Inst variable = declaration_of(f, &global->value);
    Id id = inst_result(variable), type = variable_data_type(source->module, variable);
    Id block = type_without_arrays(source->module, type);
    bool is_array = block != type && type_member_count(source->module, block) &&
                    (has_decoration(source->annotations, block, DecorationBlock) ||
                     has_decoration(source->annotations, block, DecorationBufferBlock));
    LirType pointee = global->value.pointee;
    if (is_array && (pointee->count > WHORL_MAX_DESCRIPTOR_ARRAY || type_element(source->module, type) != block))
        return;
    bool pushed = variable[Variable_StorageClass] == StorageClassPushConstant;
    CpuRegion region = region_for(f, pushed ? CPU_PUSH_CONSTANTS : CPU_BUFFER, id, type);
    region.set =
        pushed ? WHORL_SET_PUSH_CONSTANTS : decoration_value(source->annotations, id, DecorationDescriptorSet, 0);
    region.binding = decoration_value(source->annotations, id, DecorationBinding, 0);
    symbol->optional = is_array && pointee->count == 0;
    symbol->count = is_array ? (uint32_t)pointee->count : 1;
    if (symbol->optional)
        symbol->count = WHORL_MAX_DESCRIPTOR_ARRAY;
    symbol->size = symbol->optional ? 0 : least_size(f, is_array ? block : type);
    symbol->constant = is_read_only(source, variable, block);
    symbol->region = find_regions(f, bound, region, symbol->count);
}

/* Early front ends of OpenCL put built-in variables in UniformConstant. */
static uint32_t storage_class_of(const Flattener *f, const LirGlobal *global)
{
    Inst variable = declaration_of(f, &global->value);
    if (!global->value.word || !inst_is_variable(variable))
        return StorageClassUniformConstant;
    bool is_built_in = has_decoration(f->k->source->annotations, inst_result(variable), DecorationBuiltIn);
    return is_built_in && f->k->description.is_opencl ? StorageClassInput : variable[Variable_StorageClass];
}

static bool is_resource(uint32_t storage_class)
{
    return storage_class == StorageClassStorageBuffer || storage_class == StorageClassUniform ||
           storage_class == StorageClassPushConstant;
}

static bool holds_handles(const Flattener *f, const LirGlobal *global)
{
    return storage_class_of(f, global) == StorageClassUniformConstant && global->value.word && !global->initializer &&
           !f->k->description.is_opencl;
}

void flat_declare_resources(Flattener *f)
{
    const CpuSource *source = f->k->source;
    Map bound = {0};
    f->layouts = layouts_of(f->k->scratch, source->annotations, source->constants,
                            f->k->description.is_opencl ? LAYOUT_OPENCL : LAYOUT_EXPLICIT);
    VEC_EACH(LirGlobal *, global, &f->module->globals) {
        if (is_resource(storage_class_of(f, *global)))
            declare_resource(f, &bound, *global, lir_at(&f->globals, &(*global)->value));
        else if (holds_handles(f, *global))
            lir_at(&f->globals, &(*global)->value)->handles = flat_declare_descriptors(f, *global);
    }
    uint32_t addressing = inst_at(source->annotations->memory_model, MemoryModel_AddressingModel);
    for (uint32_t i = 0; addressing == AddressingModelPhysicalStorageBuffer64 && i < WHORL_MAX_ADDRESSED_BUFFERS; i++)
        cpu_add_region(f->k, (CpuRegion){.kind = CPU_BUFFER, .set = WHORL_SET_ADDRESSED, .binding = i});
}

Parts flat_kernel_argument(Flattener *f, uint32_t index)
{
    const Module *module = f->k->source->module;
    const LirValue *parameter = f->k->source->function->parameters[index];
    Inst inst = declaration_of(f, parameter);
    const LirAttribute *by_value = lir_attribute(parameter->attributes, "byval");
    uint32_t storage_class = type_storage_class(module, inst_type(inst));
    bool is_pointer = storage_class != NO_STORAGE_CLASS;
    LirValue *handle = flat_declare_descriptor(f, inst_result(inst), inst_type(inst), (WhorlBinding){0, index}, false);
    if (handle)
        return flat_one_part(f, handle);
    if (parameter->type->kind == LIR_TYPE_TARGET)
        flat_refuse(f, parameter->word, "an argument that is a pipe or a queue");
    CpuRegionKind kind = CPU_VALUE;
    if (is_pointer && !by_value)
        kind = storage_class == StorageClassWorkgroup ? CPU_SHARED_ARGUMENT : CPU_BUFFER;
    CpuRegion region =
        region_for(f, kind, inst_result(inst), is_pointer ? type_pointee(module, inst_type(inst)) : inst_type(inst));
    region.binding = index;
    region.required = true;
    region.constant = kind == CPU_VALUE || storage_class == StorageClassUniformConstant;
    /* A vector of three may come without its padding. */
    if (kind == CPU_VALUE)
        region.size =
            by_value ? by_value->type->size : lir_lanes_of(parameter->type) * lir_scalar_of(parameter->type)->size;
    LirValue *pointer = flat_region_pointer(f, lir_i32(f->module, cpu_add_region(f->k, region)));
    return is_pointer ? flat_one_part(f, pointer) : flat_load_parts(f, parameter->type, pointer, 0);
}

static LirValue *use_resource(Flattener *f, const LirGlobal *global, const GlobalUse *symbol)
{
    if (!symbol->region)
        fail_with(f->k->job, WHORL_TOO_LARGE, cpu_place(f->k, global->value.word),
                  "an array of more than %u buffers, or of arrays of buffers, cannot run on the CPU",
                  WHORL_MAX_DESCRIPTOR_ARRAY);
    for (uint32_t i = 0; i < symbol->count; i++) {
        CpuRegion *region = &f->k->regions.items[symbol->region + i];
        region->size = MAX(region->size, symbol->size);
        region->required |= !symbol->optional;
        region->constant &= symbol->constant;
    }
    return flat_region_pointer(f, lir_i32(f->module, symbol->region));
}

/* Workgroup variables that are blocks all lie over one another. */
static LirValue *workgroup_variable(Flattener *f, const LirGlobal *global)
{
    const CpuSource *source = f->k->source;
    Id type = variable_data_type(source->module, declaration_of(f, &global->value));
    bool is_block = has_decoration(source->annotations, type, DecorationBlock);
    uint32_t index = is_block ? f->workgroup_blocks : 0;
    if (!index)
        index = cpu_add_region(f->k, (CpuRegion){.kind = CPU_WORKGROUP, .name = cpu_string(f->k, global->value.name)});
    f->workgroup_blocks = is_block ? index : f->workgroup_blocks;
    f->k->regions.items[index].size = MAX(f->k->regions.items[index].size, global->value.pointee->size);
    LirValue *pointer = flat_region_pointer(f, lir_i32(f->module, index));
    if (global->initializer && !lir_is_undefined(global->initializer)) {
        f->b.word = global->value.word;
        LirBlock *after = flat_open_if(f, cpu_compare_int(&f->b, LIR_EQ, f->position.index, 0));
        flat_copy_bytes(f, pointer, flat_data_pointer(f, global->initializer),
                        lir_int(f->module, f->module->i64, global->value.pointee->size));
        flat_close_if(f, after);
        flat_barrier(f, flat_ordering_of(1 << CPU_LOCAL_STORAGE));
    }
    return pointer;
}

static LirValue *private_variable(Flattener *f, LirGlobal *global, uint32_t storage_class)
{
    if (storage_class == StorageClassPrivate && flat_table_of(f, &global->value))
        return flat_data_pointer(f, flat_table_of(f, &global->value));
    LirValue *variable = lir_alloca(&f->b, global->value.pointee);
    variable->name = global->value.name;
    variable->word = storage_class == StorageClassPrivate ? global->value.word : 0;
    Id id = inst_result(declaration_of(f, &global->value));
    if (storage_class == StorageClassInput)
        flat_set_built_in(f, variable, &global->value,
                          decoration_value(f->k->source->annotations, id, DecorationBuiltIn, UINT32_MAX));
    else if (global->initializer)
        flat_store_parts(f, global->value.pointee, variable, flat_parts_of(f, global->initializer), 0);
    return variable;
}

static LirValue *first_use(Flattener *f, LirGlobal *global)
{
    uint32_t storage_class = storage_class_of(f, global);
    Id id = global->value.word ? inst_result(declaration_of(f, &global->value)) : 0;
    Linkage linkage = linkage_of(f->k->source->annotations, id);
    if (linkage.present && linkage.type == LinkageTypeImport && storage_class != StorageClassInput)
        fail(f->k->job, cpu_place(f->k, global->value.word), "%.*s is imported: link its module in first",
             STR_ARG(linkage.name));
    if (is_resource(storage_class))
        return use_resource(f, global, lir_at(&f->globals, &global->value));
    if (storage_class == StorageClassWorkgroup)
        return workgroup_variable(f, global);
    if (storage_class == StorageClassPrivate || storage_class == StorageClassInput)
        return private_variable(f, global, storage_class);
    if (lir_get(&f->globals, &global->value).handles)
        return flat_descriptor_table(f, global, lir_get(&f->globals, &global->value).handles);
    if (holds_handles(f, global))
        fail_unsupported(f->k->job, cpu_place(f->k, global->value.word),
                         "a descriptor that is no buffer, image or sampler, or an array of more than %u, cannot run on "
                         "the CPU",
                         WHORL_MAX_DESCRIPTOR_ARRAY);
    if (storage_class != StorageClassUniformConstant && storage_class != StorageClassCrossWorkgroup)
        flat_refuse(f, global->value.word, "a variable of this storage class");
    return flat_region_pointer(f, lir_i32(f->module, flat_global_data_region(f, global)));
}

LirValue *flat_global_pointer(Flattener *f, LirGlobal *global)
{
    GlobalUse *symbol = lir_at(&f->globals, &global->value);
    if (symbol->pointer)
        return symbol->pointer;
    /* The prologue itself may come here, for an initializer that names another global. */
    LirBuilder user = f->b;
    bool nested = !f->prologue;
    f->b.block = nested ? user.block : f->prologue;
    f->prologue = NULL;
    symbol->pointer = first_use(f, global);
    if (!nested) {
        f->prologue = f->b.block;
        f->b = user;
    }
    return symbol->pointer;
}

LirValue *flat_descriptor_pointer(Flattener *f, const LirValue *chain, LirValue *index)
{
    const LirValue *array = lir_operand(chain, 0);
    const GlobalUse *symbol = array->op == LIR_GLOBAL ? lir_at(&f->globals, array) : NULL;
    if (!symbol || !symbol->region || chain->count != 2)
        flat_refuse(f, chain->word, "this access chain");
    LirBuilder *b = &f->b;
    index = lir_resize(b, index, f->module->i32, false);
    LirValue *region = lir_binary_int(b, LIR_ADD, index, symbol->region);
    return flat_region_pointer(
        f, lir_select(b, cpu_compare_int(b, LIR_ULT, index, symbol->count), region, lir_i32(f->module, 0)));
}
