/* The size of a page, as Foil's Metal has it. That may be larger than Linux's. */
#ifndef FOIL_METAL_MACH_VM_PAGE_SIZE_H
#define FOIL_METAL_MACH_VM_PAGE_SIZE_H

#include <objc/objc.h>

typedef uintptr_t vm_size_t;

OBJC_EXPORT vm_size_t vm_page_size, vm_page_mask;

#define trunc_page(address) ((address) & ~vm_page_mask)
#define round_page(address) trunc_page((address) + vm_page_mask)

#endif
