/* The dialect's attributes that have fields. */
#ifndef WHORL_MLIR_DIALECT_RECORDS_H
#define WHORL_MLIR_DIALECT_RECORDS_H

#include "mlir/dialect/ops.h"

typedef struct MlirField {
    char name[36];
    uint8_t form, kind; /* As in an MlirArgument, but MLIR_FORM_CASE holds an enum. */
    bool optional;
} MlirField;

enum { MLIR_MAX_FIELDS = 9 };

/* Written as #name<field = value, ...>, with the fields in any order. */
typedef struct MlirRecord {
    char name[32];
    MlirField fields[MLIR_MAX_FIELDS + 1]; /* Up to the first of MLIR_FORM_END. */
} MlirRecord;

/* NULL for any other name, and for the two whose fields are written without names:
 *
 *     #spirv.target_env<TRIPLE, api=API, VENDOR:DEVICE_TYPE:DEVICE_ID, LIMITS>
 *     #spirv.interface_var_abi<(DESCRIPTOR_SET, BINDING), STORAGE_CLASS>
 *
 * Their entries have those names, in lower case. */
const MlirRecord *mlir_record(Str name);
const MlirField *mlir_record_field(const MlirRecord *record, Str name);

#endif
