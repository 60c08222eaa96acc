/* The command line of `run` and `compile`, as data. */
#ifndef WHORL_CLI_RUN_H
#define WHORL_CLI_RUN_H

#include "cli.h"

#include <whorl/device.h>

/* All that the flags say of one parameter. */
typedef struct Bound {
    const WhorlParameter *parameter; /* NULL if the module has none there. */
    WhorlBinding binding;            /* Its data is a copy of the input's, aligned to a cache line. */
    WhorlArray input;                /* With no data for --zeros and --shared. */
    WhorlInput npy;                  /* The file that the input came from, if that is a NumPy array. */
    const char *text;                /* The value in the flag if that spells out the bytes; else NULL. */
} Bound;

/* All that the flags and the module say of one image. */
typedef struct BoundImage {
    WhorlImage about;
    const char *place; /* As a flag spells it. */
    uint32_t axes;
    bool has_layers, is_cube;
    WhorlScalar seen_as; /* By a shader: WHORL_F32, WHORL_I32 or WHORL_U32. OpenCL's types do not say. */
    size_t size;         /* In bytes. */
    void *texels;        /* From a picture; else NULL. */
} BoundImage;

typedef struct Run {
    Cli *cli;
    const WhorlModule *module;
    WhorlCompileOptions options;
    WhorlDispatch dispatch; /* With no pool, and no bindings until cli_bind. */
    uint64_t repeats;       /* 0 without --repeat. */
    uint64_t timeout_ms;    /* 0 without --timeout. */
    double deadline_ms;

    const WhorlParameter **parameters; /* Ends in NULL. */
    Bound *bound;
    size_t bound_count;
    BoundImage *images;
    size_t image_count;
} Run;

/* run.c */
/* All but --spec, whose meaning depends on the module. */
WhorlCompileOptions cli_compile_options(const Cli *cli);
/* Reads the module, and adds the values of --spec to the options. */
const WhorlModule *cli_kernel_module(Cli *cli, WhorlCompileOptions *options);
void cli_report_times(const Run *run, double compile_ms, double dispatch_ms);

/* timeout.c: these do nothing without --timeout. */
/* Call it in the process that does the work. */
void cli_start_timeout(Run *run);
/* Gives the next dispatch the time that is left. */
void cli_limit_dispatch(Run *run);
void cli_end_timeout(const Run *run);

/* values.c */
/* What stands before and after the '=' of a flag's AT=VALUE. */
const char *cli_assigned_place(const Cli *cli, const GivenFlag *given);
const char *cli_assigned_value(const Cli *cli, const GivenFlag *given);
/* SET.BINDING, an argument's index, @NUMBER or a name; then perhaps [ELEMENT]. */
WhorlBinding cli_place(const Run *run, const char *text);
/* NULL if the module has none there. */
const WhorlParameter *cli_parameter_at(const Run *run, WhorlBinding at);
/* By the first `size` bytes of the text; WHORL_MIXED if they name none. */
WhorlScalar cli_scalar_named(const char *text, size_t size);
/* Whether the text starts with TYPE: or address:, and so is no file's name. */
bool cli_is_typed_value(const char *text);
/* HEX, or TYPE:NUMBERS, or several of those joined by '+'. */
WhorlArray cli_value_bytes(const Run *run, const char *flag, const char *text);

/* images.c */
/* Reads --image, --sampler and the pictures into the options and the dispatch. Call it once the module is read. */
void cli_describe_images(Run *run);
/* NULL if no flag has described one there. */
BoundImage *cli_find_image(const Run *run, WhorlBinding at);

/* pictures.c: for files whose names end in .png or .npy. */
void cli_read_picture(const Run *run, BoundImage *image, const char *path);
/* Chooses a format for an image that has none, by the file that it will go to. */
void cli_plan_picture(BoundImage *image, const char *path);
/* Finds its bytes. An image with no extent takes that of the first like it. */
void cli_settle_size(const Run *run, BoundImage *image);
void cli_write_picture(const Run *run, BoundImage *image, const void *texels, const char *path);

/* bindings.c */
/* Whether a buffer will have 2 GiB or more. */
bool cli_has_large_buffer(const Cli *cli);
/* Reads the inputs, and matches all that the flags name with `parameters`. */
void cli_bind(Run *run);
/* Reads the values that name addresses again, for a device that has only now chosen them. */
void cli_renew_addresses(const Run *run);
/* Gives each buffer its first bytes. */
void cli_refill(const Run *run);
/* Does --out and --print. */
void cli_write_results(const Run *run);

/* devices.c */
int cli_run_on_device(Run *run, WhorlDeviceApi api);

/* In handover.c: goes on in a child, so that a crash becomes a message. whorl-llvm is such a child already. */
void cli_guard_driver(const Cli *cli);

/* In llvm/png.c and llvm/kernels.c, and handed over by handover.c. A picture is an array of rows, columns and channels,
 * of u8 or u16. It is read with four channels, and written with 1, 3 or 4. */
WhorlArray cli_read_png(const Cli *cli, WhorlInput input);
void cli_write_png(const Cli *cli, const WhorlArray *picture, const char *path);
int cli_run_on_cpu(Run *run);
int cli_compile_object(Cli *cli);

#endif
