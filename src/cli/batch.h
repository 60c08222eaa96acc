/* The files of a command that takes many. */
#ifndef WHORL_CLI_BATCH_H
#define WHORL_CLI_BATCH_H

#include "cli.h"

typedef enum ItemState { ITEM_WAITING, ITEM_STARTED, ITEM_DONE, ITEM_CRASHED } ItemState;

typedef struct Item {
    ItemState state;
    const char *path;
    const char *below_root;  /* The end of `path` that an output keeps: below the folder given, or else the name. */
    const char *output_path; /* NULL without --out-dir. */
    WhorlInput stream;       /* A pipe's bytes, which the main thread has read. */
    bool is_empty_folder;
    int input_error, output_error; /* Values of errno. */
    bool failed;
    WhorlBuffer *diagnostics; /* Rendered; NULL if there are none. */
} Item;

typedef struct Items {
    Item *all;
    size_t count;
} Items;

#define EACH_ITEM(item, items) for (Item *item = (items).all; item < (items).all + (items).count; item++)

static inline bool item_is_readable(const Item *item)
{
    return !item->input_error && !item->is_empty_folder;
}

/* files.c */
/* Each file, each .spv file below a folder, or else standard input. Two that would share an output are refused. */
Items cli_list_items(Cli *cli);
/* Makes the folders that a file's path goes through. If it cannot, writing the file tells why. Any thread may call it.
 */
void cli_make_folders(const char *path);

#endif
