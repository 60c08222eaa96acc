/* The dialect's attributes that have fields. */
#include "mlir/dialect/records.h"

/* clang-format off */
#define REQUIRED(name, form) {#name, MLIR_FORM_##form, KindNone, false}
#define OPTIONAL(name, form) {#name, MLIR_FORM_##form, KindNone, true}
#define ENUM(name, form, kind) {#name, MLIR_FORM_##form, kind, false}
#define MATRIX_PROPERTIES \
    REQUIRED(m_size, NUMBER), REQUIRED(n_size, NUMBER), REQUIRED(k_size, NUMBER), REQUIRED(a_type, TYPE), \
    REQUIRED(b_type, TYPE), REQUIRED(c_type, TYPE), REQUIRED(result_type, TYPE), ENUM(scope, ENUM, KindScope)

static const MlirRecord records[] = {
    {"spirv.linkage_attributes", {REQUIRED(linkage_name, STRING), ENUM(linkage_type, ENUM, KindLinkageType)}},
    {"spirv.cache_control_load_intel",
     {REQUIRED(cache_level, NUMBER), ENUM(load_cache_control, CASE, KindLoadCacheControl)}},
    {"spirv.cache_control_store_intel",
     {REQUIRED(cache_level, NUMBER), ENUM(store_cache_control, CASE, KindStoreCacheControl)}},
    {"spirv.entry_point_abi",
     {OPTIONAL(workgroup_size, DENSE_NUMBERS), OPTIONAL(subgroup_size, NUMBER), OPTIONAL(target_width, NUMBER)}},
    {"spirv.resource_limits",
     {OPTIONAL(max_compute_shared_memory_size, NUMBER), OPTIONAL(max_compute_workgroup_invocations, NUMBER),
      OPTIONAL(max_compute_workgroup_size, ANY), OPTIONAL(subgroup_size, NUMBER), OPTIONAL(min_subgroup_size, NUMBER),
      OPTIONAL(max_subgroup_size, NUMBER), OPTIONAL(cooperative_matrix_properties_khr, ANY),
      OPTIONAL(cooperative_matrix_properties_nv, ANY)}},
    {"spirv.coop_matrix_props_khr", {MATRIX_PROPERTIES, REQUIRED(acc_sat, ANY)}},
    {"spirv.coop_matrix_props_nv", {MATRIX_PROPERTIES}},
};
/* clang-format on */

const MlirRecord *mlir_record(Str name)
{
    for (size_t i = 0; i < COUNT_OF(records); i++)
        if (str_is(name, records[i].name))
            return &records[i];
    return NULL;
}

const MlirField *mlir_record_field(const MlirRecord *record, Str name)
{
    for (const MlirField *field = record->fields; field->form != MLIR_FORM_END; field++)
        if (str_is(name, field->name))
            return field;
    return NULL;
}
