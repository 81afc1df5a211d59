/* A column of readings, some of them missing:
 *
 *     cc union_column.c $(pkg-config --cflags --libs foil) */
#include <foil/foil.h>
#include <stdio.h>
#include <stdlib.h>

#define MUST(call) (FOIL_PASSES(call) ? (void)0 : exit(1))

static void show(const char *title, const foil_array *array) {
    printf("%-9s", title);
    MUST(foil_array_print(array, stdout));
}

int main(void) {
    enum { MISSING, CELSIUS, COUNT = 6 };
    /* The payloads come first, and then a selector for each. */
    const struct {
        float slots[COUNT];
        uint8_t selectors[COUNT];
    } readings = {{21.5F, 0, 19, 999, 0, 22.5F},
                  {CELSIUS, MISSING, CELSIUS, CELSIUS, MISSING, CELSIUS}};

    foil_device *gpu;
    foil_type reading;
    foil_array *column, *filled, *gaps, *mean;
    MUST(foil_device_open(NULL, &gpu));
    MUST(foil_type_union((foil_type[]){[MISSING] = FOIL_MISSING, [CELSIUS] = FOIL_F32}, 2,
                         &reading));
    MUST(foil_array_from_host(gpu, reading, FOIL_SHAPE(COUNT), &readings, &column));
    show("raw", column);

    MUST(foil_map(column, "if (column.number_or(0.0f) > 60) return foil::missing(); return column;",
                  FOIL_INPUTS(column)));
    MUST(foil_findall_with(
        &(foil_find_desc){.expression = "column.is_empty()", .inputs = FOIL_INPUTS(column)},
        &gaps));
    show("gaps", gaps);

    MUST(foil_array_create(gpu, FOIL_F32, FOIL_SHAPE(), &mean));
    MUST(foil_mean(mean, column, FOIL_ALL_AXES));
    show("mean", mean);

    /* A scan carries the latest reading into each gap. */
    MUST(foil_array_similar(column, 0, &filled));
    MUST(foil_scan_with(filled, &(foil_reduce_desc){.inputs = FOIL_INPUTS(column),
                                                    .combine = "b.is_empty() ? a : b"}));
    show("filled", filled);

    MUST(foil_sort(column, column, NULL));
    show("sorted", column);

    foil_array_release(column);
    foil_array_release(filled);
    foil_array_release(gaps);
    foil_array_release(mean);
    foil_device_close(gpu);
}
