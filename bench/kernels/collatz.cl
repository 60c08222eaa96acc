// How many steps of halving, or tripling and adding one, bring a number below its start. Most take a few, some hundreds.
kernel void collatz(global uint *lengths)
{
    uint start = 2 * get_global_id(0) + 3, number = start, steps = 0;
    for (; number >= start && steps < 500; steps++) {
        if (number % 2 == 0)
            number /= 2;
        else
            number = 3 * number + 1;
    }
    lengths[get_global_id(0)] = steps;
}
