/* The bit of an execution model, and that of a storage class. */
#include "spirv/semantics/sets.h"

ModelSet model_bit(uint32_t model)
{
    const Entry *entry = entry_by_value(KindExecutionModel, model);
    return entry ? 1u << entry_index(entry) : 0;
}

enum { FIRST_EXTENSION_BIT = StorageClassStorageBuffer + 1 };

/* In the order of their bits. */
static const uint16_t extension_storage_classes[] = {
    StorageClassTileImageEXT,          StorageClassTileAttachmentQCOM,      StorageClassNodePayloadAMDX,
    StorageClassCallableDataKHR,       StorageClassIncomingCallableDataKHR, StorageClassRayPayloadKHR,
    StorageClassHitAttributeKHR,       StorageClassIncomingRayPayloadKHR,   StorageClassShaderRecordBufferKHR,
    StorageClassPhysicalStorageBuffer, StorageClassHitObjectAttributeNV,    StorageClassTaskPayloadWorkgroupEXT,
    StorageClassHitObjectAttributeEXT,
};

StorageSet extension_storage_bit(uint32_t storage)
{
    for (uint32_t i = 0; i < COUNT_OF(extension_storage_classes); i++)
        if (extension_storage_classes[i] == storage)
            return 1u << (FIRST_EXTENSION_BIT + i);
    return storage <= UINT16_MAX ? IN_OTHER : 0;
}

void put_storage_set(Text *text, StorageSet set)
{
    uint32_t index = 0;
    set &= ~(StorageSet)IN_OTHER;
    EACH_ENTRY(storage, KindStorageClass) {
        if (!storage_in(storage->value, set))
            continue;
        index++;
        put_list_separator(text, index == 1, index == (uint32_t)__builtin_popcount(set));
        put(text, entry_name(storage));
    }
}
