/* The C header that goes with a kernel's object file. */
#include "run/runtime/header.h"

#include "run/runtime/runtime.h"

#include <inttypes.h>

void require_c_identifier(Job *job, const char *name)
{
    bool is_identifier = *name && !is_digit(*name);
    for (const char *c = name; *c; c++)
        is_identifier &= is_name_char(*c);
    if (!is_identifier)
        fail_with(job, WHORL_MISUSE, NOWHERE, "the name '%s' is no C identifier", name);
}

const char *kernel_symbol_prefix(Job *job, const char *name)
{
    if (name)
        require_c_identifier(job, name);
    return name ? name : "kernel";
}

/* A module's names may hold anything, and must not end the comment. */
static void put_in_comment(Text *text, const char *words)
{
    for (; *words; words++)
        put_char(text, is_name_char(*words) || strchr(" .,()[]@-", *words) ? *words : '_');
}

static void put_comment(Text *text, const CpuDescription *description)
{
    const uint32_t *size = description->local_size;
    put(text, "/* Made by whorl compile: the entry point ");
    put_in_comment(text, cpu_bytes(description, description->name));
    put_format(text, ", in workgroups of %u x %u x %u.\n *\n * A dispatch must bind:\n", size[0], size[1], size[2]);
    for (uint32_t i = 0; i < description->region_count; i++) {
        const CpuRegion *region = &cpu_regions(description)[i];
        if (!region->required)
            continue;
        put(text, " *   ");
        put_in_comment(text, describe_region(text->arena, description, region));
        if (region->image.format)
            put_format(text, ", with texels of %s", whorl_texel_format_name(region->image.format));
        if (region->size)
            put_format(text, ", of at least %" PRIu64 " bytes", region->size);
        put(text, region->kind == CPU_BUFFER && region->written ? ", which it writes\n" : "\n");
    }
    put(text, " */\n");
}

void write_kernel_header(Job *job, const CpuDescription *description, const char *prefix, WhorlSink sink)
{
    const uint32_t *size = description->local_size;
    Text text = text_to(job->arena, sink);
    put_comment(&text, description);
    put_format(&text, "#ifndef WHORL_KERNEL_%s_H\n#define WHORL_KERNEL_%s_H\n\n#include <whorl/image.h>\n\n", prefix,
               prefix);
    put(&text, "#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n");
    put_format(&text, "enum { %s_local_x = %u, %s_local_y = %u, %s_local_z = %u };\n\n", prefix, size[0], prefix,
               size[1], prefix, size[2]);
    put_format(&text, "extern const unsigned char %s_description[];\nvoid %s_code(void);\n\n", prefix, prefix);
    put_format(&text,
               "/* Free the kernel with whorl_kernel_free. */\n"
               "static inline WhorlStatus %s_load(WhorlContext *context, WhorlKernel **kernel)\n{\n"
               "    return whorl_kernel_load(context, %s_description, %s_code, kernel);\n}\n\n",
               prefix, prefix, prefix);
    put(&text, "#ifdef __cplusplus\n}\n#endif\n\n#endif\n");
    text_flush(&text);
}
