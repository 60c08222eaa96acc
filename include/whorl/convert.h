/* Reading, writing and converting modules, in every form that needs no LLVM. To read LLVM IR, or to write it as
 * text, see <whorl/llvm.h>. */
#ifndef WHORL_CONVERT_H
#define WHORL_CONVERT_H

#include <whorl/target.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum WhorlForm {
    WHORL_FORM_UNKNOWN = 0,
    WHORL_FORM_BINARY = 1,       /* Read in either byte order, and written little-endian. */
    WHORL_FORM_HEX = 2,          /* A binary's words or bytes as hex text or a C array. See whorl_write_header. */
    WHORL_FORM_ASSEMBLY = 3,     /* Written with readable names, and so that it reads back as the very same words. */
    WHORL_FORM_MLIR = 4,         /* MLIR's spirv dialect. */
    WHORL_FORM_LLVM_DIALECT = 5, /* Written only: MLIR's llvm dialect. */
    WHORL_FORM_LLVM_TEXT = 6,
    WHORL_FORM_LLVM_BITCODE = 7, /* Written as LLVM 17's, which every later release reads. */
} WhorlForm;

/* Tells an input's form by how it starts. Text is UTF-8, with or without a byte-order mark. */
WHORL_API WhorlForm whorl_form_of(WhorlInput input);

struct WhorlValidateOptions;

typedef struct WhorlReadOptions {
    size_t size;
    WhorlEnv env; /* Picks the SPIR-V version for text that states none. */
    bool borrow;  /* The input's bytes and name will outlive the module unchanged, so they need not be copied. */
    /* The symbol of the gpu.module or spirv.module to read, where MLIR has several; or NULL. */
    const char *mlir_module;
    /* If it is not NULL, a module that is valid under these options only without its debug instructions is read without
     * them, and with a warning. */
    const struct WhorlValidateOptions *drop_faulty_debug_info;
} WhorlReadOptions;

/* Reads a module in any form but LLVM IR. It follows SPIR-V's grammar, but is not validated.
 * Free it with whorl_module_free. */
WHORL_API WhorlStatus whorl_read(WhorlContext *context, WhorlInput input, const WhorlReadOptions *options,
                                 WhorlModule **module);

/* The same for a binary only. A static program that calls this in place of whorl_read does not hold the readers of
 * text. */
WHORL_API WhorlStatus whorl_read_binary(WhorlContext *context, WhorlInput input, const WhorlReadOptions *options,
                                        WhorlModule **module);

/* Writes a module as a binary, assembly, MLIR, the llvm dialect or LLVM's bitcode. The last three are meant for valid
 * modules. What has no form in LLVM IR, such as a tensor graph, gives WHORL_UNSUPPORTED. */
WHORL_API WhorlStatus whorl_write(WhorlContext *context, const WhorlModule *module, WhorlForm form, WhorlSink sink);

/* Writes a header for C or C++ with the words as `static const uint32_t name[]`. A name that is no identifier gives
 * WHORL_MISUSE. */
WHORL_API WhorlStatus whorl_write_header(WhorlContext *context, const WhorlModule *module, const char *name,
                                         WhorlSink sink);

struct WhorlLlvmWriteOptions;

/* Writes LLVM's bitcode with the `builtins` and `features` of <whorl/llvm.h>, such as those for an OpenCL driver. It
 * needs neither LLVM nor libwhorl-llvm. `options` may be NULL. */
WHORL_API WhorlStatus whorl_write_bitcode(WhorlContext *context, const WhorlModule *module,
                                          const struct WhorlLlvmWriteOptions *options, WhorlSink sink);

typedef struct WhorlConvertOptions {
    size_t size;
    WhorlEnv env;                                  /* To validate under, and as in WhorlReadOptions. */
    const struct WhorlValidateOptions *validation; /* Its environment counts only where `env` is the default. */
    bool skip_validation;

    /* For MLIR that is written as MLIR or as the llvm dialect: */
    bool legalize;           /* Rewrite the ops of func, gpu, memref, vector and the like as spirv ops. */
    bool split_input_file;   /* Treat the pieces between "// -----" lines apart, as mlir-opt does. */
    bool verify_diagnostics; /* Succeed if the errors are just those that "expected-error" comments announce. */

    const char *mlir_module; /* As in WhorlReadOptions, for MLIR that becomes a module. */
} WhorlConvertOptions;

/* Reads, validates and writes. Debug information that is invalid is dropped, with a warning.
 *
 * MLIR that is written as MLIR or as the llvm dialect never becomes a module: it is only
 * verified, and may hold any number of modules, or bare functions. */
WHORL_API WhorlStatus whorl_convert(WhorlContext *context, WhorlInput input, WhorlForm form,
                                    const WhorlConvertOptions *options, WhorlSink sink);

typedef enum WhorlDiagnosticStyle {
    WHORL_DIAGNOSTICS_PLAIN = 0,
    WHORL_DIAGNOSTICS_COLOR = 1, /* With a terminal's escape sequences. */
    WHORL_DIAGNOSTICS_JSON = 2,  /* One object a line for each error or warning, with its notes inside. */
} WhorlDiagnosticStyle;

/* Writes the context's diagnostics as text, escaping what they quote. They stay in the context. */
WHORL_API WhorlStatus whorl_render_diagnostics(const WhorlContext *context, WhorlDiagnosticStyle style, WhorlSink sink);
/* The same for one diagnostic of the caller's own: an error or a warning that names a file, or none. */
WHORL_API WhorlStatus whorl_render_error(const WhorlContext *context, const char *file, const char *message,
                                         WhorlDiagnosticStyle style, WhorlSink sink);
WHORL_API WhorlStatus whorl_render_warning(const WhorlContext *context, const char *file, const char *message,
                                           WhorlDiagnosticStyle style, WhorlSink sink);

#ifdef __cplusplus
}
#endif

#endif
