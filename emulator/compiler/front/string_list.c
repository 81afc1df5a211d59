#include "emulator/compiler/front/string_list.h"

#include <string.h>

void string_list_add(job *work, string_list *list, ...) {
    va_list strings;
    va_start(strings, list);
    for (const char *string; (string = va_arg(strings, const char *));)
        JOB_PUSH(work, list->items, list->count, string);
    va_end(strings);
}

bool string_list_has(const string_list *list, const char *string) {
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], string) == 0)
            return true;
    return false;
}
