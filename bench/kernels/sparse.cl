// A matrix in compressed rows times a vector, a row to a work-item.
kernel void sparse(global const uint *starts, global const uint *columns, global const float *values,
                   global const float *factors, global float *products)
{
    uint row = get_global_id(0);
    float sum = 0;
    for (uint i = starts[row]; i < starts[row + 1]; i++)
        sum += values[i] * factors[columns[i]];
    products[row] = sum;
}
