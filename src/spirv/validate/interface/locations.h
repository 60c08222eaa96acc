/* Vulkan's "Location and Component Assignment": a stage's inputs and outputs each need a place of their own. */
#ifndef WHORL_SPIRV_VALIDATE_INTERFACE_LOCATIONS_H
#define WHORL_SPIRV_VALIDATE_INTERFACE_LOCATIONS_H

#include "spirv/validate/memory/state.h"

typedef struct Locations Locations;

Locations *locations_new(Checker *c);
/* Takes the places of an Input or Output variable. One entry point's variables must come together. */
void claim_locations(Checker *c, Locations *locations, const EntryPoint *entry, Inst variable);

#endif
