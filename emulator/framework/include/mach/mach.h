/* The few Mach calls that programs use to get pages and to measure their memory. */
#ifndef FOIL_METAL_MACH_H
#define FOIL_METAL_MACH_H

#include <mach/vm_page_size.h>

typedef int kern_return_t;
typedef int integer_t;
typedef unsigned natural_t;
typedef natural_t mach_port_t, mach_msg_type_number_t, task_flavor_t;
typedef mach_port_t task_t, vm_map_t, task_id_token_t;
typedef uintptr_t vm_address_t, vm_offset_t;
typedef uint64_t mach_vm_address_t, mach_vm_size_t;

#define KERN_SUCCESS 0
#define KERN_INVALID_ADDRESS 1
#define KERN_NO_SPACE 3
#define KERN_INVALID_ARGUMENT 4
#define KERN_FAILURE 5
#define MACH_PORT_NULL 0
#define VM_FLAGS_FIXED 0
#define VM_FLAGS_ANYWHERE 1
#define VM_MAKE_TAG(tag) ((tag) << 24)

#define mach_task_self() ((task_t)1)

/* Zeroed memory, in whole pages of vm_page_size. */
OBJC_EXPORT kern_return_t vm_allocate(vm_map_t task, vm_address_t *address, vm_size_t size,
                                      int flags);
OBJC_EXPORT kern_return_t vm_deallocate(vm_map_t task, vm_address_t address, vm_size_t size);
OBJC_EXPORT const char *mach_error_string(kern_return_t code);

typedef integer_t *task_info_t;

typedef struct time_value {
    integer_t seconds, microseconds;
} time_value_t;

typedef struct mach_task_basic_info {
    mach_vm_size_t virtual_size, resident_size, resident_size_max;
    time_value_t user_time, system_time;
} mach_task_basic_info_data_t;

typedef struct task_basic_info {
    vm_size_t virtual_size, resident_size;
    time_value_t user_time, system_time;
} task_basic_info_data_t;

typedef struct task_vm_info {
    mach_vm_size_t virtual_size, resident_size, resident_size_peak, phys_footprint;
} task_vm_info_data_t;

#define TASK_BASIC_INFO 18
#define MACH_TASK_BASIC_INFO 20
#define TASK_VM_INFO 22
#define FOIL_WORDS_IN(type) ((mach_msg_type_number_t)(sizeof(type) / sizeof(natural_t)))
#define TASK_BASIC_INFO_COUNT FOIL_WORDS_IN(task_basic_info_data_t)
#define MACH_TASK_BASIC_INFO_COUNT FOIL_WORDS_IN(mach_task_basic_info_data_t)
#define TASK_VM_INFO_COUNT FOIL_WORDS_IN(task_vm_info_data_t)

OBJC_EXPORT kern_return_t task_info(task_t task, task_flavor_t flavor, task_info_t info,
                                    mach_msg_type_number_t *count);

#endif
