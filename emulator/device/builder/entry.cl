
/* Follows every generated program. Each work-item is a worker, which asks the host for launches
 * until there are none left, so that one NDRange can run many. */

#pragma OPENCL EXTENSION __cl_clang_function_pointers : begin
#pragma OPENCL EXTENSION __cl_clang_function_pointers : enable

typedef ulong foil_next_launch(ulong context, ulong tag, ulong previous);

/* Out of line, because PoCL 5 crashes on an indirect call in a kernel's own body. */
__attribute__((noinline)) void foil_work(ulong next, ulong context, ulong tag) {
    ulong launch = 0;
    while ((launch = ((foil_next_launch *)next)(context, tag, launch)) != 0)
        foil_main(launch);
}

/* Tells the host where `foil_work` is, so that a thread of its own can be a lone worker. */
kernel void foil_entry(ulong next, ulong context, ulong tag, ulong address_of_work) {
    __atomic_store_n((volatile ulong *)address_of_work, (ulong)foil_work, __ATOMIC_RELEASE);
    foil_work(next, context, tag);
}
