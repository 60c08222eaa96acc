/* Facts that the specifications state in prose alone, and that both the validator and inference need. */
#ifndef WHORL_SPIRV_SEMANTICS_CAPABILITIES_H
#define WHORL_SPIRV_SEMANTICS_CAPABILITIES_H

#include "spirv/grammar/grammar.h"

enum { NO_CAPABILITY = UINT16_MAX };

/* The N of the first SPIR-V 1.N in which the extension may be declared. */
uint32_t extension_least_minor(uint32_t extension);

/* The capability by which a storage class may hold scalars of 8 or of 16 bits, or NO_CAPABILITY. */
uint32_t narrow_storage_capability(uint32_t storage_class, uint32_t width);

#endif
