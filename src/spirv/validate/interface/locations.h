/* Vulkan's "Location and Component Assignment": a stage's inputs and outputs each need a place of their own. */
#ifndef WHORL_SPIRV_VALIDATE_INTERFACE_LOCATIONS_H
#define WHORL_SPIRV_VALIDATE_INTERFACE_LOCATIONS_H

#include "spirv/validate/memory/state.h"

typedef struct Locations Locations;

Locations *locations_new(Checker *c);
/* Claims the places of an Input or Output variable. */
void claim_locations(Checker *c, Locations *locations, const EntryPoint *entry, Inst variable);
/* Reports the collisions among an entry point's claims, once all are made. */
void check_claims(Checker *c, Locations *locations, const EntryPoint *entry);

#endif
