/* What the commands share: their flags, files and diagnostics.
 *
 * Unlike the library, the command may exit: a function here that cannot do its work says why, leaves the old output
 * file as it was, and does not return. Unless it says otherwise, only the main thread may call it. */
#ifndef WHORL_CLI_H
#define WHORL_CLI_H

#include <string.h>
#include <strings.h>
#include <whorl/convert.h>
#include <whorl/passes.h>

#define CLI_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

enum { EXIT_BAD_DATA = 1, EXIT_BAD_USAGE = 2 };

/* A row of the table from which parsing, --help, the manual page and completion are all made. */
typedef struct Flag {
    const char *name;  /* "--target-env" or "-o". NULL ends a table. */
    const char *value; /* Its value in the help ("ENV", or the choices as "a|b"); NULL if it takes none. */
    const char *help;  /* At most 50 columns. */
} Flag;

typedef struct Cli Cli;

enum { MAX_FLAG_TABLES = 4, ANY_NUMBER = 1 << 30 };

typedef struct Command {
    const char *name;
    const char *arguments; /* "IN -o OUT" */
    const char *summary;   /* One line, with no final stop. */
    const char *example;   /* A whole command line. */
    const Flag *flags[MAX_FLAG_TABLES];
    int min_files, max_files; /* Of the arguments that are no flags. */
    int (*run)(Cli *cli);     /* Returns the exit status. */

    /* For a command that stands in for another tool. Each may be NULL. */
    const Flag *unlisted_flags;                      /* Taken, but left to the docs, so that --help fits on a screen. */
    char **(*respell)(const Cli *cli, char **words); /* Gives that tool's command line in whorl's spelling. */
    void (*add_to_version)(const Cli *cli);          /* Prints what its callers look for in --version. */
} Command;

typedef struct GivenFlag {
    const Flag *flag;
    const char *value;
} GivenFlag;

struct Cli {
    const Command *command;
    char **arguments; /* As main got them. */
    GivenFlag *given; /* In the order given. */
    const char **files;
    int given_count, file_count;
    WhorlContext *context;
    WhorlDiagnosticStyle style;
    size_t max_errors;
    const char *advice; /* A line for a person after the errors of a misuse, since the library knows of no flags. */
    /* What `translate` asks beyond the defaults, or NULL. */
    const struct WhorlLlvmReadOptions *llvm_reading;
    const struct WhorlLlvmWriteOptions *llvm_writing;
};

#define EACH_GIVEN(one, cli) for (const GivenFlag *one = (cli)->given; one < (cli)->given + (cli)->given_count; one++)

/* commands.c: every command, and then NULL; and the flags that all of them take. */
extern const Command *const commands[];
extern const Flag common_flags[];

/* main.c */
const Command *cli_command_named(const Cli *cli, const char *name);

/* arguments.c */
void cli_parse(Cli *cli, char **words);
/* The flag of the command that the first `size` bytes name, or NULL. */
const Flag *cli_find_flag(const Cli *cli, const char *name, size_t size);
bool cli_flag(const Cli *cli, const char *name);
/* The flag's last value, or NULL. */
const char *cli_value(const Cli *cli, const char *name);
const char *cli_value_or(const Cli *cli, const char *name, const char *absent);
/* The flag's last value as a number up to `most`, or `absent`. */
uint64_t cli_number(const Cli *cli, const char *name, uint64_t absent, uint64_t most);
/* The value of --target-env. */
WhorlEnv cli_env(const Cli *cli);
/* If the text starts with a number up to `most`, in decimal or after "0x", steps past it. */
bool cli_take_number(const char **text, uint64_t most, uint64_t *number);
/* The same for one character. */
bool cli_take_mark(const char **text, char mark);
/* What the --spec flags say, in their order. */
const WhorlSpecValue *cli_spec_values(const Cli *cli, size_t *count);

/* help.c */
int cli_print_help(Cli *cli);

/* errors.c */
CLI_PRINTF(2) _Noreturn void cli_usage_error(const Cli *cli, const char *format, ...);
/* Adds to the string in a buffer of `size` bytes, as far as there is room. */
CLI_PRINTF(3) void cli_append(char *text, size_t size, const char *format, ...);
/* Reports an error about a file (or NULL). */
CLI_PRINTF(3) void cli_error(const Cli *cli, const char *file, const char *format, ...);
CLI_PRINTF(3) _Noreturn void cli_fail(const Cli *cli, const char *file, const char *format, ...);
CLI_PRINTF(3) void cli_warn(const Cli *cli, const char *file, const char *format, ...);
/* Writes the diagnostics of the last call on a context. Any thread may call it. */
void cli_render_diagnostics(const Cli *cli, const WhorlContext *context, WhorlSink sink);
/* Takes the status of a call on cli->context: prints its diagnostics, and exits unless it is WHORL_OK. */
void cli_require(const Cli *cli, WhorlStatus status);
WhorlSink cli_standard_error(void);

/* memory.c */
/* Zeroed memory that lasts until the command ends. Any thread may call it. */
void *cli_allocate(const Cli *cli, size_t count, size_t size);
/* The first `size` bytes of a text, as a string in such memory. */
char *cli_copy_text(const Cli *cli, const char *text, size_t size);
CLI_PRINTF(2) char *cli_format(const Cli *cli, const char *format, ...);
/* An empty buffer that lasts as long. */
WhorlBuffer *cli_buffer(const Cli *cli);

/* heap.c */
/* For the context of the main thread; NULL where the default serves. */
extern const WhorlAllocator *const cli_allocator;
/* Keeps freed memory in the process, so that the work on the next file need not fault it in again. */
void cli_keep_heap(void);
/* Makes the memory for work on a large module cheaper to get. */
void cli_prepare_heap(WhorlInput input);

/* input.c */
/* Reads a file, or standard input for "-". Returns 0 or an errno. Any thread may call these two. */
int cli_open_input(const char *path, WhorlInput *input);
void cli_close_input(WhorlInput input);
/* Reports such an errno. */
void cli_input_error(const Cli *cli, const char *name, int error);
/* Reads bytes that last until the command ends. */
WhorlInput cli_data_input(Cli *cli, const char *path);
/* The same for a module, with the heap made ready for work on it. */
WhorlInput cli_input(Cli *cli, const char *path);
/* Reads a module of any form, which borrows the input. Any thread may call it, with a context of its own. LLVM IR
 * needs cli_need_llvm first. */
WhorlStatus cli_read_module(const Cli *cli, WhorlContext *context, WhorlInput input, WhorlModule **module);
/* cli_input and cli_read_module in one, for a module that lasts until the command ends. It is not validated. */
WhorlModule *cli_module(Cli *cli, const char *path);
/* Leaves a module for the command's end to free, and returns it. */
WhorlModule *cli_keep(const Cli *cli, WhorlModule *module);

/* What cli_input has read from a pipe or from standard input, which whorl-llvm cannot read again. */
typedef struct DrainedInput {
    const struct DrainedInput *earlier;
    const char *path; /* One of cli->arguments. */
    WhorlInput input;
} DrainedInput;

/* The latest, or NULL. */
const DrainedInput *cli_drained_inputs(void);

/* output.c */
/* A sink for a file, or standard output for "-". A regular file changes only in cli_commit. */
WhorlSink cli_output(const Cli *cli, const char *path);
/* Puts all open outputs in place, unless writing one has failed. */
void cli_commit(const Cli *cli);
/* If writing to a sink has failed, says why and exits. */
void cli_check_output(const Cli *cli);
/* For a command that writes with printf: flushes it all, and returns the exit status. */
int cli_finish_printing(const Cli *cli);

/* The same in steps, for a thread that writes one file after another and must not exit. */
typedef struct Output Output;
Output *cli_new_output(const Cli *cli);
/* Any thread may call these two. Closing returns 0 or an errno, and leaves the old file unless `keep` is set. */
WhorlSink cli_open_output(Output *output, const char *path);
int cli_close_output(Output *output, bool keep);
/* Reports such an errno. */
void cli_output_error(const Cli *cli, const char *path, int error);

/* For a signal handler that ends the process. */
void cli_remove_temporaries(void);

/* process.c */
typedef struct ChildEnd {
    int status; /* For this process to exit with. */
    int signal; /* 0 unless it crashed. */
} ChildEnd;

/* Returns true in a child, which the system kills when this process ends; and false here, once the child has ended. */
bool cli_fork(const Cli *cli, ChildEnd *end);
/* Exits with the child's status, and after a crash says so. */
_Noreturn void cli_exit_as(const Cli *cli, ChildEnd end, const char *name, const char *suspicion);
/* Has the handler called once, unless the signal is ignored or handled already. */
void cli_on_signal(int number, void (*handler)(int));

/* batch.c */
/* The work on one input. */
typedef struct Work {
    const Cli *cli;
    WhorlContext *context;
    WhorlInput input;
    WhorlSink diagnostics;
    /* If it has an output: */
    const char *output_path;
    WhorlForm form; /* WHORL_FORM_HEX stands for a C header. */
    WhorlSink output;
} Work;

/* Returns whether it succeeded. It may be called on any thread, and so must not exit. */
typedef bool Task(const Work *work, const void *options);
/* Takes the status of a call on work->context: passes its diagnostics on, and says whether it is WHORL_OK. */
bool cli_step(const Work *work, WhorlStatus status);
/* Runs a task on each file, each .spv file below a folder, or else standard input, on as many threads as -j says.
 * Prints the diagnostics in the order of the files, and returns the exit status. */
int cli_each_input(Cli *cli, Task *task, const void *options);
/* The same for a command with `output_flags`: on one file, or with --out-dir on many. `otherwise` is the form for an
 * output whose name tells none. */
int cli_each_conversion(Cli *cli, Task *task, const void *options, WhorlForm otherwise);
/* For a command with one output, on the main thread. The work has no input yet. Its end returns the exit status. */
Work cli_lone_work(Cli *cli, const char *path, WhorlForm form);
int cli_end_lone_work(const Cli *cli, bool succeeded);

/* forms.c */
/* -o, --to, --out-dir and their like. */
extern const Flag output_flags[];
/* The form that --to names, or else the path's extension, or else `otherwise`. Call it before reading any input, since
 * for LLVM IR it calls cli_need_llvm. */
WhorlForm cli_output_form(Cli *cli, const char *path, WhorlForm otherwise);
/* The same under --out-dir, where the input's own form is the last resort. Then any thread may call it. */
WhorlForm cli_form_beside(const Cli *cli, const char *path, WhorlInput input);
/* Of the form that --to names, or NULL. */
const char *cli_output_extension(const Cli *cli);
/* A task's last step. */
bool cli_write_module(const Work *work, const WhorlModule *module);

static inline bool is_llvm_form(WhorlForm form)
{
    return form == WHORL_FORM_LLVM_TEXT || form == WHORL_FORM_LLVM_BITCODE;
}

/* val.c */
/* The flags of spirv-val, with --target-env, for every command that validates. */
extern const Flag validation_flags[];
/* The options that those flags give. They last until the command ends. */
const struct WhorlValidateOptions *cli_validation(const Cli *cli);

/* These have two definitions. In whorl-llvm, llvm/ does the work. In whorl, handover.c runs whorl-llvm on the same
 * command line and exits as it does: so nothing may have been printed or written yet. */
extern const bool cli_has_llvm;
void cli_need_llvm(const Cli *cli);
WhorlStatus cli_read_llvm(const Cli *cli, WhorlContext *context, WhorlInput input, WhorlModule **module);
WhorlStatus cli_write_llvm(const Cli *cli, WhorlContext *context, const WhorlModule *module, WhorlSink sink);

/* By a clock that never goes back. */
double cli_milliseconds(void);

/* What follows the prefix, or NULL if the text does not start with it. */
static inline const char *cli_after(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static inline const char *cli_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* In upper or lower case. */
static inline bool cli_has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot + 1, extension) == 0;
}

static inline bool is_flag(const GivenFlag *given, const char *name)
{
    return strcmp(given->flag->name, name) == 0;
}

#endif
