#version 450
// Where each key belongs in a sorted table, by bisection that stops when it finds the key.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Table { uint table[]; };
layout(binding = 1) readonly buffer Keys { uint keys[]; };
layout(binding = 2) writeonly buffer Places { uint places[]; };

void main()
{
    uint key = keys[gl_GlobalInvocationID.x], low = 0, high = 65536;
    while (low < high) {
        uint middle = (low + high) / 2, found = table[middle];
        if (found == key) {
            low = middle;
            break;
        }
        if (found < key)
            low = middle + 1;
        else
            high = middle;
    }
    places[gl_GlobalInvocationID.x] = low;
}
