/* What a person's text for a specialization constant means, for every command and call that takes one. */
#ifndef WHORL_SPIRV_TRANSFORM_SPEC_VALUES_H
#define WHORL_SPIRV_TRANSFORM_SPEC_VALUES_H

#include "spirv/analysis/annotations.h"

#include <whorl/passes.h>

typedef struct SpecSetting {
    Inst constant;
    const WhorlSpecValue *value;
    uint64_t bits;
} SpecSetting;

typedef VEC(SpecSetting) SpecSettings;

/* A setting for each constant that has one of the SpecIds, from the last value for it. Fails if a SpecId is no
 * constant's, or a text no value of its constant's type. */
SpecSettings spec_settings(Job *job, const Annotations *annotations, const WhorlSpecValue *values, size_t count);

#endif
