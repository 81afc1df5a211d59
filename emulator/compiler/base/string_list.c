#include "emulator/compiler/base/string_list.h"

void string_list_add(job *work, string_list *list, ...) {
    va_list strings;
    va_start(strings, list);
    for (const char *string; (string = va_arg(strings, const char *));)
        JOB_PUSH(work, list->items, list->count, string);
    va_end(strings);
}
