/* Gives a target random bytes in place of libFuzzer's: `seeded FIRST COUNT` tries so many seeds. */
#include "fuzz.h"

int main(int count, char **arguments)
{
    if (count != 3)
        return 2;
    unsigned first = (unsigned)strtoul(arguments[1], NULL, 10), seeds = (unsigned)strtoul(arguments[2], NULL, 10);
    for (unsigned seed = first; seed < first + seeds; seed++) {
        static uint8_t bytes[2048];
        unsigned state = seed;
        size_t size = 32 + (size_t)rand_r(&state) % (sizeof bytes - 32);
        for (size_t at = 0; at < size; at++)
            bytes[at] = (uint8_t)(rand_r(&state) >> 8);
        LLVMFuzzerTestOneInput(bytes, size);
    }
    return 0;
}
