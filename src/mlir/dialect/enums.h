/* Which of the grammar's enumerants MLIR 22 has, and how it spells them. */
#ifndef WHORL_MLIR_DIALECT_ENUMS_H
#define WHORL_MLIR_DIALECT_ENUMS_H

#include "base/report.h"
#include "base/text.h"
#include "spirv/grammar/grammar.h"

/* Enums that the grammar lacks. They serve wherever this folder takes a Kind. */
#define MLIR_KIND(number) ((Kind)(KIND_COUNT + (number)))
#define MLIR_KIND_DEPTH MLIR_KIND(0)
#define MLIR_KIND_ARRAYED MLIR_KIND(1)
#define MLIR_KIND_SAMPLING MLIR_KIND(2)
#define MLIR_KIND_SAMPLER_USE MLIR_KIND(3)
#define MLIR_KIND_VERSION MLIR_KIND(4)
#define MLIR_KIND_CLIENT_API MLIR_KIND(5)
#define MLIR_KIND_VENDOR MLIR_KIND(6)
#define MLIR_KIND_DEVICE_TYPE MLIR_KIND(7)
#define MLIR_KIND_MATRIX_LAYOUT MLIR_KIND(8)
#define MLIR_KIND_FAST_MATH MLIR_KIND(9) /* A mask: reassoc, nnan, ninf, nsz, arcp, contract, afn. */
#define MLIR_KIND_OVERFLOW MLIR_KIND(10) /* A mask: nsw, nuw. */
#define MLIR_KIND_CMPI MLIR_KIND(11)
#define MLIR_KIND_CMPF MLIR_KIND(12)
#define MLIR_KIND_ROUNDING MLIR_KIND(13)
#define MLIR_KIND_DIMENSION MLIR_KIND(14)
#define MLIR_KIND_ADDRESS_SPACE MLIR_KIND(15)
#define MLIR_KIND_SHUFFLE MLIR_KIND(16)
#define MLIR_KIND_BROADCAST MLIR_KIND(17)
#define MLIR_KIND_GROUP_REDUCTION MLIR_KIND(18)
#define MLIR_KIND_MMA_OPERATION MLIR_KIND(19)
#define MLIR_KIND_ATOMIC MLIR_KIND(20)
#define MLIR_KIND_COMBINING MLIR_KIND(21)
#define MLIR_KIND_ITERATOR MLIR_KIND(22)
#define MLIR_KIND_INDEX_PREDICATE MLIR_KIND(23)

bool mlir_enum_is_mask(Kind kind);
/* Whether MLIR has the value; of a mask, every bit. KindExtension, KindCapability and KindDecoration are kinds too. */
bool mlir_enum_known(Kind kind, uint32_t value);
/* MLIR's name for a value, or for one bit of a mask. Its `data` is NULL if it has none. */
Str mlir_enum_name(Kind kind, uint32_t value);
/* The reverse. Names of a mask's bits may be joined by '|'. */
bool mlir_enum_value(Kind kind, Str name, uint32_t *value);
/* A known value: `Volatile|Aligned`. */
void mlir_put_enum(Text *text, Kind kind, uint32_t value);
/* Offers each name of the kind. */
void mlir_suggest_enum(Suggestion *suggestion, Kind kind);

/* The name of an attribute of the kind, such as "spirv.scope", or NULL; and the reverse, or KindNone. That of
 * #gpu<dim x> is "gpu<dim". */
const char *mlir_enum_mnemonic(Kind kind);
Kind mlir_enum_of_mnemonic(Str mnemonic);

#endif
