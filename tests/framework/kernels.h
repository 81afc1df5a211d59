#ifndef FOIL_TESTS_FRAMEWORK_KERNELS_H
#define FOIL_TESTS_FRAMEWORK_KERNELS_H

/* One library for every case that runs something, so that it is compiled once. */
#define KERNELS                                                                                    \
    "kernel void next(device int *x, uint i [[thread_position_in_grid]]) {\n"                      \
    "    x[i] = x[i] * 2 + 1;\n"                                                                   \
    "}\n"                                                                                          \
    "struct Table { int bias[2]; device int *target; };\n"                                         \
    "kernel void through(constant Table &table, uint i [[thread_position_in_grid]]) {\n"           \
    "    table.target[i] += table.bias[1];\n"                                                      \
    "}\n"                                                                                          \
    "kernel void reverse(device int *x, threadgroup int *tile,\n"                                  \
    "                    uint i [[thread_position_in_grid]]) {\n"                                  \
    "    tile[i] = x[i];\n"                                                                        \
    "    threadgroup_barrier(mem_flags::mem_threadgroup);\n"                                       \
    "    x[i] = tile[3 - i];\n"                                                                    \
    "}\n"

#endif
