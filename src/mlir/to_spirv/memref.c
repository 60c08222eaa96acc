/* Patterns for the memref ops that make memory, read it and write it. */
#include "mlir/to_spirv/converter.h"

#include <whorl/limits.h>

static const MlirType *static_base_type(SpirvConverter *c, const MlirType *memref, uint32_t storage_class)
{
    const MlirType *base = spirv_base_type(c, memref, storage_class);
    if (base->element->kind != MLIR_TYPE_ARRAY)
        spirv_refuse(c, "the size of %s must be static", mlir_type_text(c->tree, memref));
    return base;
}

const MemrefView *spirv_allocate(SpirvConverter *c, const MlirType *memref, uint32_t storage_class)
{
    const MlirType *type = static_base_type(c, memref, storage_class);
    if (storage_class == StorageClassWorkgroup)
        return spirv_view_of_type(c, memref, spirv_address_of(c, spirv_global(c, STR("__workgroup_mem__"), type)),
                                  NULL);
    MlirOp *variable = spirv_op(c, MLIR_Variable, type, NULL, 0);
    spirv_set_enum(c, variable, "storage_class", KindStorageClass, StorageClassFunction);
    mlir_remove(variable); /* Its first use puts it into the prologue. */
    return spirv_view_of_type(c, memref, variable->results, NULL);
}

/* In the default memory space an invocation's allocation is its own. */
static void convert_alloc(SpirvConverter *c)
{
    const MlirType *type = c->op->results->type;
    uint32_t storage_class = mlir_memref_space(type) ? spirv_storage_class(c, type) : StorageClassFunction;
    if (storage_class == StorageClassPrivate)
        storage_class = StorageClassFunction;
    if (storage_class != StorageClassFunction && storage_class != StorageClassWorkgroup)
        spirv_refuse(c, "a kernel can allocate only memory of the workgroup, or its own");
    spirv_define(c, c->op->results, (ConvertedValue){.view = spirv_allocate(c, type, storage_class)});
}

static void convert_dealloc(SpirvConverter *c)
{
    const MemrefView *view = c->values[mlir_operands(c->op)[0]->id].view;
    if (!view || (!spirv_is_private(view->base) && view->base->type->storage_class != StorageClassWorkgroup))
        spirv_refuse(c, "a kernel can free only what it has allocated");
}

/* A shader has no variable that lasts and that the host does not bind, so there a global is the workgroup's or
 * constant. */
static uint32_t global_storage_class(SpirvConverter *c, const MlirType *memref)
{
    uint32_t storage_class = spirv_storage_class(c, memref);
    if (storage_class == StorageClassWorkgroup)
        return storage_class;
    if (mlir_get(c->op, "constant"))
        return c->target.is_kernel ? StorageClassUniformConstant : StorageClassPrivate;
    if (storage_class != StorageClassCrossWorkgroup)
        spirv_refuse(c, "it must be constant, or memory of the workgroup");
    return storage_class;
}

static void convert_global(SpirvConverter *c)
{
    const MlirType *type = mlir_get(c->op, "type")->type;
    const MlirAttr *value = mlir_get(c->op, "initial_value");
    if (type->kind != MLIR_TYPE_MEMREF || c->function.op)
        spirv_refuse(c, "it must stand in a module, and be a memref with a rank");
    const MlirType *base = static_base_type(c, type, global_storage_class(c, type));
    bool is_shared = base->storage_class == StorageClassWorkgroup, has_value = value && value->kind != MLIR_ATTR_UNIT;
    if (is_shared && has_value)
        spirv_refuse(c, "memory of the workgroup cannot have an initial value");
    if (!is_shared &&
        (!value ||
         (has_value && (value->kind != MLIR_ATTR_DENSE || value->type->element != type->element ||
                        mlir_element_count(value->type) != mlir_element_count(type) || mlir_memref_layout(type)))))
        spirv_refuse(c, "its initial value must be dense<...>, and its layout the default one");
    MlirOp *variable = spirv_global(c, mlir_symbol_name(c->op), base);
    if (has_value)
        spirv_initialize(c, variable, spirv_slot_values(c, type, base, value));
}

static void convert_get_global(SpirvConverter *c)
{
    const MlirOp *variable = mlir_find_symbol(&c->module.variables, mlir_get(c->op, "name")->text);
    if (!variable)
        spirv_refuse(c, "its memref.global is no variable of SPIR-V");
    const MemrefView *view = spirv_view_of_type(c, c->op->results->type, spirv_address_of(c, variable), NULL);
    spirv_define(c, c->op->results, (ConvertedValue){.view = view});
}

static void convert_load(SpirvConverter *c)
{
    const MemrefView *view = spirv_view(c, mlir_operands(c->op)[0]);
    VectorLane *lanes = spirv_define_lanes(c, c->op->results);
    spirv_load(c, view, spirv_position(c, view, 1), lanes);
}

static void convert_store(SpirvConverter *c)
{
    const VectorLane *lanes = spirv_lanes(c, mlir_operands(c->op)[0]);
    const MemrefView *view = spirv_view(c, mlir_operands(c->op)[1]);
    spirv_store(c, view, spirv_position(c, view, 2), lanes);
}

/* One loop for each dimension. */
static void convert_copy(SpirvConverter *c)
{
    const MemrefView *from = spirv_view(c, mlir_operands(c->op)[0]), *to = spirv_view(c, mlir_operands(c->op)[1]);
    uint32_t rank = from->type->rank;
    if (rank != to->type->rank || from->type->element != to->type->element || rank > WHORL_MAX_TYPE_DEPTH)
        spirv_refuse(c, "its memrefs must have one shape and one type of element");
    OpenConstruct *loops = NEW_ARRAY(c->arena, OpenConstruct, rank);
    MlirValue *source = spirv_offset(c, from), *target = spirv_offset(c, to);
    for (uint32_t i = 0; i < rank; i++) {
        loops[i] = spirv_begin_loop(c, spirv_list(c, spirv_index(c, 0)));
        MlirValue *index = loops[i].header->arguments[0];
        spirv_loop_while(c, &loops[i], spirv_is_less(c, index, spirv_size(c, from->sizes[i] ? from : to, i)));
        source = spirv_add(c, source, spirv_multiply(c, index, spirv_stride(c, from, i)));
        target = spirv_add(c, target, spirv_multiply(c, index, spirv_stride(c, to, i)));
    }
    VectorLane *element = spirv_new_lanes(c, spirv_lane_count(c, from->type->element));
    spirv_load(c, from, source, element);
    spirv_store(c, to, target, element);
    for (uint32_t i = rank; i--;) {
        MlirValue *next = spirv_add(c, loops[i].header->arguments[0], spirv_index(c, 1));
        spirv_end_loop(c, &loops[i], spirv_list(c, next), (MlirValues){0});
    }
}

const SpirvPattern spirv_memref_patterns[] = {
    PATTERNS(memref_alloc, memref_alloca, convert_alloc),
    PATTERN(memref_dealloc, convert_dealloc),
    PATTERN(memref_global, convert_global),
    PATTERN(memref_get_global, convert_get_global),
    PATTERN(memref_load, convert_load),
    PATTERN(memref_store, convert_store),
    PATTERN(memref_copy, convert_copy),
    {0},
};
