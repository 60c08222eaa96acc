// Transposes a square matrix through a padded tile of local memory.
kernel void transpose(global const float *source, global float *target)
{
    local float tile[16][17];
    uint size = get_global_size(0), x = get_local_id(0), y = get_local_id(1);
    uint left = 16 * get_group_id(0), top = 16 * get_group_id(1);
    tile[y][x] = source[(top + y) * size + left + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    target[(left + y) * size + top + x] = tile[x][y];
}
