/* For kernels, not for C: plain MSL that works on every back end. See docs/sub-groups.md and
 * docs/arrays.md. */
#ifndef FOIL_KERNEL_H
#define FOIL_KERNEL_H

#if !defined(__METAL_VERSION__) || __METAL_VERSION__ < 300
#error "<foil/kernel.h> is for kernels, and needs Metal 3.0 or later"
#endif

#include <foil/kernel/missing.h>
#include <foil/kernel/ndrange.h>
#include <foil/kernel/operators.h>
#include <foil/kernel/view.h>

#if __METAL_VERSION__ >= 310
#include <foil/kernel/group.h>
#include <foil/kernel/sub_group.h>
#endif

#endif
