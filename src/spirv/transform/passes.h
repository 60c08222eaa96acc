/* The passes behind <whorl/passes.h>, which says what each does. Each gives a module in a new arena of the job. */
#ifndef WHORL_SPIRV_TRANSFORM_PASSES_H
#define WHORL_SPIRV_TRANSFORM_PASSES_H

#include "spirv/module/module.h"

#include <whorl/passes.h>

Module *strip_debug(Job *job, const Module *module);
Module *strip_nonsemantic(Job *job, const Module *module);
Module *trim_capabilities(Job *job, const Module *module);
Module *freeze_spec_constants(Job *job, const Module *module);
Module *set_spec_defaults(Job *job, const Module *module, const WhorlSpecValue *values, size_t count);
Module *compact_ids(Job *job, const Module *module);
Module *specialize(Job *job, const Module *module, const WhorlSpecValue *values, size_t count);
Module *keep_entry_point(Job *job, const Module *module, Str name);
Module *link_modules(Job *job, const Module *const *modules, size_t count, const WhorlLinkOptions *options);

/* Whether the instruction makes a constant the WorkgroupSize built-in, which then counts though nothing uses it. */
static inline bool makes_workgroup_size(const Module *module, Inst inst)
{
    return inst_opcode(inst) == OpDecorate && inst[Decorate_Decoration] == DecorationBuiltIn &&
           inst[Decorate_Decoration + 1] == BuiltInWorkgroupSize &&
           opcode_is_constant(id_opcode(module, inst[Decorate_Target]));
}

#endif
