/* Brings the description in an object file of an earlier release to today's form. Its code runs as it is. */
#include "run/runtime/runtime.h"

/* Version 1 has the same fields up to these. Its description ends its flags with whether the kernel has any fence or
 * ordered atomic operation. */
enum {
    FIRST_REGION_SIZE = offsetof(CpuRegion, flags_of),
    FIRST_SITE_FIELDS = offsetof(CpuSite, exchanges),
    FIRST_SITE_SIZE = FIRST_SITE_FIELDS + 1,
    FIRST_ORDERS_MEMORY = offsetof(CpuDescription, is_opencl) + 1,
};

/* Version 1 records no scopes and no semantics, so each site gets the strongest that it may have had. */
static void add_semantics(CpuSite *site, bool orders_memory)
{
    bool is_barrier = site->kind == CPU_SEE_BARRIER || site->kind == CPU_SEE_LANE_BARRIER;
    uint8_t storage = is_barrier || (site->atomic && orders_memory) ? CPU_ALL_STORAGE : 0;
    site->semantics = (CpuSemantics){CPU_IN_DEVICE, CPU_IN_DEVICE, storage, storage};
    site->exchanges = site->atomic && site->kind == CPU_SEE_WRITE && !site->updates;
    site->settles = site->kind == CPU_SEE_BARRIER;
}

const CpuDescription *upgrade_description(Arena *arena, const CpuDescription *old)
{
    if (old->version == CPU_ABI_VERSION)
        return old;
    if (old->version != 1)
        fail_unsupported(arena->job, NOWHERE, "a later release of whorl compiled the kernel: compile it again");
    CpuDescription *description = arena_zeroed(arena, sizeof *old + old->region_count * sizeof(CpuRegion) +
                                                          old->site_count * sizeof(CpuSite) + old->byte_count);
    *description = *old;
    description->version = CPU_ABI_VERSION;
    const char *next = (const char *)(old + 1);
    CpuRegion *regions = (CpuRegion *)(description + 1);
    for (uint32_t i = 0; i < old->region_count; i++, next += FIRST_REGION_SIZE)
        memcpy(&regions[i], next, FIRST_REGION_SIZE);
    CpuSite *sites = (CpuSite *)(regions + old->region_count);
    for (uint32_t i = 0; i < old->site_count; i++, next += FIRST_SITE_SIZE) {
        memcpy(&sites[i], next, FIRST_SITE_FIELDS);
        add_semantics(&sites[i], ((const char *)old)[FIRST_ORDERS_MEMORY]);
    }
    memcpy(sites + old->site_count, next, old->byte_count);
    return description;
}
