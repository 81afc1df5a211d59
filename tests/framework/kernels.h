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
    "}\n"                                                                                          \
    "kernel void maybe(device int *x, device const int *bias) { if (*x) *x += *bias; }\n"          \
    "static void put(device int *x, uint i, threadgroup char *scratch) { x[i] = i; }\n"            \
    "kernel void spare(device int *x, device const int *unused, threadgroup char *scratch,\n"      \
    "                  uint i [[thread_position_in_grid]]) { put(x, i, scratch); }\n"              \
    "struct Index { int value, padding; };\n"                                                      \
    "kernel void last(device int *x, constant int *all, constant Index &index) {\n"                \
    "    *x = all[index.value];\n"                                                                 \
    "}\n"                                                                                          \
    "kernel void turn(device int4 *x) { *x = (*x).wzyx; }\n"                                       \
    "kernel void copy(device int *to, device int *from) { *to = *from; }\n"

#endif
