/* A libFuzzer target for argument values and .npy files. The first byte picks a parameter type.
 * Whatever is accepted must print in a form that reads back as the same scalars. */
#include "cli/values.h"
#include "cli/cli.h"
#include "support/scalar.h"
#include "tests/fuzz/target.h"

#include <stdlib.h>
#include <string.h>

enum { BYTE_LIMIT = 4096, FLOAT3 = FOIL_SCALAR_FLOAT, MIXED, TYPE_COUNT };

static layout choose_type(int choice) {
    static const layout_slot padded[] = {
        {FOIL_SCALAR_FLOAT, 0}, {FOIL_SCALAR_FLOAT, 4}, {FOIL_SCALAR_FLOAT, 8}};
    static const layout_slot mixed[] = {
        {FOIL_SCALAR_CHAR, 0}, {FOIL_SCALAR_HALF, 2}, {FOIL_SCALAR_ULONG, 8}};
    if (choice == FLOAT3)
        return (layout){"float3", 16, padded, FOIL_COUNT(padded), FOIL_SCALAR_FLOAT};
    if (choice == MIXED)
        return (layout){"Mixed", 16, mixed, FOIL_COUNT(mixed), FOIL_SCALAR_NONE};
    return layout_of_scalars(choice + 1, 1);
}

static void check_round_trip(const elements *values) {
    for (int64_t i = 0; values->bytes && i < elements_scalar_count(values) && i < 16; i++) {
        foil_scalar scalar;
        const char *place = elements_scalar(values, i, &scalar);
        char text[NUMBER_TEXT_SIZE];
        uint64_t again = 0;
        scalar_print(place, scalar, text);
        /* A file may hold any byte as a bool, and any NaN. */
        if (scalar == FOIL_SCALAR_BOOL || strcmp(text, "nan") == 0)
            continue;
        if (!scalar_parse(text, scalar, &again) ||
            memcmp(&again, place, foil_scalar_size(scalar)) != 0)
            abort();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < 2)
        return 0;
    elements values = {.type = choose_type(data[0] % TYPE_COUNT)};
    npy_array array;
    npy_error why;
    bool accepted = false;
    if (npy_parse(data + 1, size - 1, "input", &array, &why)) {
        accepted = values_from_npy("x", "input", &array, &values);
        npy_free(&array);
    } else if (data[1] != '@') {
        const char *text = cli_keep(strndup((const char *)data + 1, size - 1));
        accepted = values_parse("x", text, values.type, BYTE_LIMIT, &values);
    }
    if (accepted)
        check_round_trip(&values);
    cli_free_all();
    return 0;
}
