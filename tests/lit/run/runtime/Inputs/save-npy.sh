#!/bin/bash
# save-npy.sh DTYPE SHAPE HEX [True]: writes a NumPy array with those bytes, in Fortran order if asked.
printf '\223NUMPY\1\0\166\0%-117s\n' "{'descr': '$1', 'fortran_order': ${4:-False}, 'shape': ($2), }"
tr -d ' ' <<<"${3^^}" | basenc -d --base16
