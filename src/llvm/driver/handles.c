/* Turns OpenCL's handles into the pointers that clang gives them on targets other than SPIR-V, which a driver's library
 * of built-ins was compiled for. A handle is as large as a pointer, so no layout changes. */
#include "llvm/driver/rewriter.h"

static LirType pointer_for(LirModule *lir, LirType handle)
{
    switch (spir_type_opcode(handle->name)) {
    case OpTypeImage:
    case OpTypeSampledImage:
    case OpTypePipe: return lir_pointer_type(lir, spir_space_of(StorageClassCrossWorkgroup));
    case OpTypeSampler: return lir_pointer_type(lir, spir_space_of(StorageClassUniformConstant));
    case OpTypeEvent:
    case OpTypeDeviceEvent:
    case OpTypeQueue:
    case OpTypeReserveId: return lir_pointer_type(lir, spir_space_of(StorageClassFunction));
    default: return handle;
    }
}

/* `mapped` has the new form of each type that this one is made of. */
static LirType with_pointers(DriverRewriter *r, const LirType *mapped, LirType type)
{
    if (type->kind == LIR_TYPE_TARGET)
        return pointer_for(r->lir, type);
    LirTypeInfo info = *type;
    bool changes = type->element && mapped[type->element->id] != type->element;
    info.element = type->element ? mapped[type->element->id] : NULL;
    if (type->kind >= LIR_TYPE_STRUCT) {
        LirType *members = NEW_UNSET(r->arena, LirType, type->count);
        for (uint64_t i = 0; i < type->count; i++) {
            members[i] = mapped[type->members[i]->id];
            changes |= members[i] != type->members[i];
        }
        info.members = members;
    }
    return changes ? lir_type(r->lir, info) : type;
}

static void retype_value(const LirType *mapped, uint32_t count, LirValue *value)
{
    if (value->type->id < count)
        value->type = mapped[value->type->id];
    if ((value->op == LIR_GLOBAL || value->op == LIR_ALLOCA || value->op == LIR_GEP) && value->pointee->id < count)
        value->pointee = mapped[value->pointee->id];
    for (const LirAttribute *each = value->op == LIR_PARAMETER ? value->attributes : NULL; each; each = each->next)
        if (each->type && each->type->id < count)
            ((LirAttribute *)each)->type = mapped[each->type->id];
}

void driver_make_handles_pointers(DriverRewriter *r)
{
    LirModule *lir = r->lir;
    uint32_t count = lir->types.count;
    LirType *mapped = NEW_UNSET(r->arena, LirType, count);
    bool has_handles = false;
    for (uint32_t i = 0; i < count; i++) {
        mapped[i] = with_pointers(r, mapped, lir->types.items[i]);
        has_handles |= mapped[i] != lir->types.items[i];
    }
    if (!has_handles)
        return;
    VEC_EACH(LirValue *, constant, &lir->constants)
        retype_value(mapped, count, *constant);
    VEC_EACH(LirGlobal *, global, &lir->globals)
        retype_value(mapped, count, &(*global)->value);
    VEC_EACH(LirFunction *, function, &lir->functions) {
        (*function)->signature = mapped[(*function)->signature->id];
        for (uint32_t i = 0; i < (*function)->signature->count; i++)
            retype_value(mapped, count, (*function)->parameters[i]);
    }
    LEGAL_EACH_INST(inst, lir)
        retype_value(mapped, count, inst);
}
