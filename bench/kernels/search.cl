// Where each key belongs in a sorted table, by bisection that stops when it finds the key.
kernel void search(global const uint *table, global const uint *keys, global uint *places)
{
    uint key = keys[get_global_id(0)], low = 0, high = 65536;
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
    places[get_global_id(0)] = low;
}
