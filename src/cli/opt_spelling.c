/* spirv-opt's command line in the flags of `whorl opt`: its named passes, and the files of -Oconfig. */
#include "passes.h"

#include <ctype.h>

enum { DEEPEST_CONFIG = 8 };

/* Each list has a space before and after every name. These passes only optimize, so the whole optimizer serves. */
static const char optimizing[] =
    " ccp cfg-cleanup code-sink combine-access-chains convert-local-access-chains copy-propagate-arrays"
    " eliminate-dead-branches eliminate-dead-const eliminate-dead-functions eliminate-dead-input-components"
    " eliminate-dead-inserts eliminate-dead-members eliminate-insert-extract eliminate-local-multi-store"
    " eliminate-local-single-block eliminate-local-single-store fix-storage-class if-conversion"
    " local-redundancy-elimination loop-fission loop-fusion loop-invariant-code-motion loop-peeling"
    " loop-peeling-threshold loop-unroll loop-unroll-partial loop-unswitch merge-blocks merge-return private-to-local"
    " reduce-load-size redundancy-elimination remove-duplicates scalar-replacement ssa-rewrite strength-reduction"
    " unify-const vector-dce wrap-opkill ";

/* These change what a module means or how it is bound, or make a form that the optimizer does not promise. */
static const char refused[] =
    " amd-ext-to-khr convert-relaxed-to-half convert-to-sampled-image descriptor-array-scalar-replacement"
    " descriptor-composite-scalar-replacement descriptor-scalar-replacement fix-func-call-param flatten-decorations"
    " graphics-robust-access legalize-multidim-array modify-maximal-reconvergence relax-float-ops"
    " replace-desc-array-access-using-var-index replace-invalid-opcode resolve-binding-conflicts"
    " split-combined-image-sampler spread-volatile-semantics struct-packing switch-descriptorset time-report"
    " upgrade-memory-model workaround-1209 ";

static const struct {
    const char *theirs, *ours;
} synonyms[] = {
    {"-Os", "--optimize-size"},
    {"--skip-validation", "--no-validate"},
    {"--strip-reflect", "--strip-nonsemantic"},
    {"--canonicalize-ids", "--compact-ids"},
    {"--inline-entry-points-opaque", "--inline-entry-points-exhaustive"},
    {"--eliminate-dead-variables", "--eliminate-dead-code-aggressive"},
    {"--remove-unused-interface-variables", "--eliminate-dead-code-aggressive"},
};

typedef struct Respelling {
    const Cli *cli;
    WhorlBuffer *words;         /* Of pointers. */
    bool is_value, flags_ended; /* What the next word is. */
} Respelling;

static void add(Respelling *r, const char *word)
{
    WhorlSink sink = whorl_buffer_sink(r->words);
    if (!sink.write(sink.user, (const void *)&word, sizeof word))
        cli_fail(r->cli, NULL, "out of memory");
}

static bool is_listed(const Cli *cli, const char *list, const char *word)
{
    return cli_after(word, "--") && strstr(list, cli_format(cli, " %.*s ", (int)strcspn(word + 2, "="), word + 2));
}

static void respell(Respelling *r, const char *word, int depth);

/* Its words stand between spaces, or in double quotes, and '#' starts a comment. */
static void read_config(Respelling *r, const char *path, int depth)
{
    WhorlInput input;
    int error = cli_open_input(path, &input);
    if (error)
        cli_fail(r->cli, path, "%s", strerror(error));
    if (depth == DEEPEST_CONFIG || memchr(input.data, 0, input.size))
        cli_fail(r->cli, path,
                 depth ? "-Oconfig files name one another too deeply"
                       : "this is no list of flags in UTF-8; is it UTF-16?");
    const char *text = cli_copy_text(r->cli, input.data, input.size), *unmarked = cli_after(text, "\xef\xbb\xbf");
    cli_close_input(input);
    for (text = unmarked ? unmarked : text; *text;) {
        if (*text == '#' || isspace((unsigned char)*text)) {
            text += *text == '#' ? strcspn(text, "\n") : 1;
            continue;
        }
        char *word = cli_copy_text(r->cli, text, strcspn(text, "\n")), *end = word;
        for (bool is_quoted = false; *text && *text != '\n' && (is_quoted || !isspace((unsigned char)*text)); text++) {
            if (*text == '"')
                is_quoted = !is_quoted;
            else
                *end++ = *text;
        }
        *end = '\0';
        respell(r, word, depth + 1);
    }
}

static void respell(Respelling *r, const char *word, int depth)
{
    const Cli *cli = r->cli;
    if (r->is_value || r->flags_ended || word[0] != '-') {
        r->is_value = false;
        add(r, word);
        return;
    }
    if (cli_after(word, "-Oconfig=")) {
        read_config(r, cli_after(word, "-Oconfig="), depth);
        return;
    }
    if (is_listed(cli, refused, word))
        cli_usage_error(cli, "whorl does not have spirv-opt's %.*s", (int)strcspn(word, "="), word);
    for (size_t i = 0; i < sizeof synonyms / sizeof *synonyms; i++)
        word = strcmp(word, synonyms[i].theirs) == 0 ? synonyms[i].ours : word;
    const Flag *flag = cli_find_flag(cli, word, strlen(word));
    r->is_value = flag && flag->value;
    r->flags_ended = strcmp(word, "--") == 0;
    add(r, is_listed(cli, optimizing, word) ? "--simplify-instructions" : word);
}

char **cli_respell_opt(const Cli *cli, char **words)
{
    Respelling r = {cli, cli_buffer(cli)};
    for (; *words; words++)
        respell(&r, *words, 0);
    add(&r, NULL);
    return (char **)whorl_buffer_data(r.words);
}
