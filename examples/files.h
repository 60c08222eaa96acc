/* What the examples share: reading and writing a module's file, and printing why a call failed. */
#ifndef EXAMPLE_FILES_H
#define EXAMPLE_FILES_H

#include <stdio.h>
#include <stdlib.h>
#include <whorl/convert.h>

static inline bool write_to_file(void *file, const void *bytes, size_t size)
{
    return fwrite(bytes, 1, size, file) == size;
}

static inline void require(const WhorlContext *context, WhorlStatus status)
{
    if (status != WHORL_OK) {
        whorl_render_diagnostics(context, WHORL_DIAGNOSTICS_PLAIN, (WhorlSink){write_to_file, stderr});
        exit(1);
    }
}

static inline void require_file(bool succeeded, const char *path)
{
    if (!succeeded) {
        perror(path);
        exit(1);
    }
}

/* The file may be a binary, assembly or MLIR. */
static inline WhorlModule *load_module(WhorlContext *context, const char *path)
{
    FILE *file = fopen(path, "rb");
    require_file(file && fseek(file, 0, SEEK_END) == 0, path);
    long size = ftell(file);
    char *bytes = size < 0 ? NULL : malloc((size_t)size + 1);
    require_file(bytes && fseek(file, 0, SEEK_SET) == 0 && fread(bytes, 1, (size_t)size, file) == (size_t)size &&
                     fclose(file) == 0,
                 path);
    WhorlModule *module = NULL;
    require(context, whorl_read(context, (WhorlInput){bytes, (size_t)size, path}, NULL, &module));
    free(bytes);
    return module;
}

static inline void save_module(WhorlContext *context, const WhorlModule *module, const char *path)
{
    FILE *file = fopen(path, "wb");
    require_file(file != NULL, path);
    require(context, whorl_write(context, module, WHORL_FORM_BINARY, (WhorlSink){write_to_file, file}));
    require_file(fclose(file) == 0, path);
}

#endif
