/* The files that a command's arguments stand for, and the name of each one's output under --out-dir. */
#define _DEFAULT_SOURCE /* DT_DIR */
#include "batch.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

typedef struct FileLister {
    Cli *cli;
    Items items;
    size_t capacity;
    const char *out_dir;
    struct stat out_dir_facts; /* Zero if there is no such folder yet. */
} FileLister;

static Item *add_item(FileLister *l, const char *path, size_t root_size, int error)
{
    if (l->items.count == l->capacity) {
        l->capacity *= 2;
        Item *grown = cli_allocate(l->cli, l->capacity, sizeof *grown);
        l->items.all = memcpy(grown, l->items.all, l->items.count * sizeof *grown);
    }
    l->items.all[l->items.count] = (Item){.path = path, .below_root = path + root_size, .input_error = error};
    return &l->items.all[l->items.count++];
}

static const char *separator_after(const char *folder)
{
    return folder[strlen(folder) - 1] == '/' ? "" : "/";
}

static int by_name(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

/* What an earlier run wrote there is no input. */
static bool is_out_dir(const FileLister *l, const char *folder)
{
    struct stat facts;
    return l->out_dir && stat(folder, &facts) == 0 && facts.st_ino == l->out_dir_facts.st_ino &&
           facts.st_dev == l->out_dir_facts.st_dev;
}

/* Adds each .spv file below a folder. Links to folders are not followed, so the longest path bounds the recursion. */
static void add_folder(FileLister *l, const char *folder, size_t root_size)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, by_name);
    if (count < 0) {
        add_item(l, folder, 0, errno);
        return;
    }
    for (int index = 0; index < count; free(entries[index++])) {
        const char *name = entries[index]->d_name;
        if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
            continue;
        const char *path = cli_format(l->cli, "%s%s%s", folder, separator_after(folder), name);
        struct stat facts;
        unsigned char type = entries[index]->d_type;
        bool is_folder = type == DT_DIR || (type == DT_UNKNOWN && lstat(path, &facts) == 0 && S_ISDIR(facts.st_mode));
        if (is_folder && !is_out_dir(l, path))
            add_folder(l, path, root_size);
        else if (cli_has_extension(name, "spv") &&
                 (type == DT_REG || (stat(path, &facts) == 0 && S_ISREG(facts.st_mode))))
            add_item(l, path, root_size, 0);
    }
    free((void *)entries);
}

static void add_argument(FileLister *l, const char *path)
{
    struct stat facts = {0};
    size_t count = l->items.count;
    if (strcmp(path, "-") != 0 && stat(path, &facts) != 0)
        add_item(l, path, 0, errno);
    else if (S_ISDIR(facts.st_mode))
        add_folder(l, path, strlen(path) + strlen(separator_after(path)));
    else if (S_ISREG(facts.st_mode))
        add_item(l, path, (size_t)(cli_base_name(path) - path), 0);
    else if (l->out_dir)
        cli_usage_error(l->cli, "--out-dir names each output after its input, but '%s' is no file or folder", path);
    else
        add_item(l, path, 0, 0)->stream = cli_input(l->cli, path);
    if (l->items.count == count)
        add_item(l, path, 0, 0)->is_empty_folder = true;
}

static int by_output(const void *a, const void *b)
{
    const Item *first = *(const Item *const *)a, *second = *(const Item *const *)b;
    int order = strcmp(first->output_path, second->output_path);
    return order ? order : (first > second) - (first < second);
}

static void name_outputs(const FileLister *l)
{
    const char *extension = cli_output_extension(l->cli);
    const Item **sorted = (const Item **)cli_allocate(l->cli, l->items.count, sizeof(Item *));
    size_t count = 0;
    EACH_ITEM(item, l->items) {
        if (!item_is_readable(item))
            continue;
        const char *name = item->below_root, *dot = extension ? strrchr(cli_base_name(name), '.') : NULL;
        item->output_path = cli_format(l->cli, "%s%s%.*s%s%s", l->out_dir, separator_after(l->out_dir),
                                       (int)(dot ? (size_t)(dot - name) : strlen(name)), name, extension ? "." : "",
                                       extension ? extension : "");
        sorted[count++] = item;
    }
    qsort((void *)sorted, count, sizeof(Item *), by_output);
    for (size_t i = 1; i < count; i++) {
        if (strcmp(sorted[i - 1]->output_path, sorted[i]->output_path) == 0)
            cli_usage_error(l->cli, "%s and %s would both be written to %s", sorted[i - 1]->path, sorted[i]->path,
                            sorted[i]->output_path);
    }
}

Items cli_list_items(Cli *cli)
{
    FileLister l = {cli, {cli_allocate(cli, 1, sizeof(Item))}, .capacity = 1, .out_dir = cli_value(cli, "--out-dir")};
    if (l.out_dir && !*l.out_dir)
        cli_usage_error(cli, "the name of --out-dir is empty");
    if (l.out_dir)
        (void)stat(l.out_dir, &l.out_dir_facts);
    if (cli->file_count == 0)
        add_argument(&l, "-");
    for (int index = 0; index < cli->file_count; index++)
        add_argument(&l, cli->files[index]);
    if (l.out_dir)
        name_outputs(&l);
    return l.items;
}

void cli_make_folders(const char *path)
{
    char folder[PATH_MAX] = "";
    cli_append(folder, sizeof folder, "%.*s", (int)(cli_base_name(path) - path), path);
    struct stat facts;
    if (stat(folder, &facts) == 0)
        return;
    for (char *slash = folder; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        (void)mkdir(folder, 0777);
    }
}
