
#pragma OPENCL EXTENSION __cl_clang_function_pointers : begin
#pragma OPENCL EXTENSION __cl_clang_function_pointers : enable

/* Follows every generated program, as its one kernel. The builder runs it to learn where PoCL put
 * `foil_main`. `launch` is then 0: the call is there because PoCL keeps only what a kernel calls. */
kernel void foil_entry(global ulong *address, ulong launch) {
    *address = (ulong)foil_main;
    if (launch)
        foil_main(launch);
}
