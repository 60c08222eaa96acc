/* Runs a fuzz target on each of the files named. */
#include "fuzz.h"

int main(int count, char **paths)
{
    enum { LARGEST = 1 << 20 };
    for (int i = 1; i < count; i++) {
        FILE *file = fopen(paths[i], "rb");
        uint8_t *data = file ? malloc(LARGEST) : NULL;
        if (!data)
            abort();
        size_t size = fread(data, 1, LARGEST, file);
        (void)fclose(file);
        /* A block of the exact size lets a sanitizer see a read past the end. */
        uint8_t *exact = realloc(data, size ? size : 1);
        printf("%s\n", paths[i]);
        LLVMFuzzerTestOneInput(exact, size);
        free(exact);
    }
    return 0;
}
