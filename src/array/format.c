/* Arrays as text. */
#include "array/run.h"
#include "support/text.h"

#include <errno.h>
#include <foil/exchange.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SHOWN_WHOLE = 1000, SHOWN_AT_EACH_END = 3, LINE_WIDTH = 75 };

static void write_number(text_buffer *text, array_type type, const char *element) {
    const host_number number = number_load(type, element);
    char digits[NUMBER_TEXT_SIZE];
    if (type->kind == FOIL_KIND_BOOL)
        text_puts(text, number.magnitude ? "true" : "false");
    else if (type_is_integer(type))
        text_printf(text, "%s%" PRIu64, number.is_negative ? "-" : "", number.magnitude);
    else
        text_puts(text, number_print(number.real, type_format(type), digits));
    if (type->kind == FOIL_KIND_COMPLEX) {
        number_print(number.imaginary, type_format(type), digits);
        text_printf(text, "%s%sj", digits[0] == '-' ? "" : "+", digits);
    }
}

static void write_value(text_buffer *text, array_type type, const char *element) {
    if (type_is_number(type)) {
        write_number(text, type, element);
        return;
    }
    text_printf(text, "%s%s", type->name, type->size ? "(" : "");
    for (int64_t i = 0; i < type->field_count; i++) {
        const foil_field *field = &type->fields[i];
        array_type part = foil_type_get_info(field->type);
        text_printf(text, "%s%s=%s", i ? ", " : "", field->name,
                    field->size > part->size ? "[" : "");
        for (int64_t at = 0; at < field->size; at += part->size) {
            text_puts(text, at ? " " : "");
            write_value(text, part, element + field->offset + at);
        }
        text_puts(text, field->size > part->size ? "]" : "");
    }
    for (int64_t i = 0; type->field_count == 0 && i < type->size; i++)
        text_printf(text, "%02x", (unsigned char)element[i]);
    text_puts(text, type->size ? ")" : "");
}

typedef struct {
    text_buffer text, cell;
    array_type type;
    array_shape shape; /* of what is shown */
    axis_set cut;      /* the axes whose middle is left out */
    const char *data;
    int64_t count, next;
    size_t width, line_start;
} printer;

static void format_cell(printer *page, int64_t n) {
    array_type type = page->type;
    const char *element = page->data + (n * type->size);
    text_truncate(&page->cell, 0);
    if (type_is_union(type)) {
        const uint8_t selector = (uint8_t)page->data[(page->count * type->size) + n];
        if (selector >= type->member_count) {
            text_printf(&page->cell, "<selector %d>", selector);
            return;
        }
        type = type_member(type, selector);
    }
    write_value(&page->cell, type, element);
}

/* What comes between two entries of an axis, when the next one takes `width` columns. */
static void separate(printer *page, int axis, size_t width) {
    const int later_axes = page->shape.rank - 1 - axis;
    if (later_axes == 0 && page->text.length - page->line_start + 1 + width < LINE_WIDTH) {
        text_putc(&page->text, ' ');
        return;
    }
    for (int line = 0; line < larger(later_axes, 1); line++)
        text_putc(&page->text, '\n');
    page->line_start = page->text.length;
    text_printf(&page->text, "%*s", axis + 1, "");
}

static void write_axis(printer *page, int axis) {
    if (axis == page->shape.rank) {
        format_cell(page, page->next++);
        text_printf(&page->text, "%*s", (int)page->width, text_string(&page->cell));
        return;
    }
    text_putc(&page->text, '[');
    for (int64_t i = 0; i < page->shape.size[axis] && page->count > 0; i++) {
        if (has_axis(page->cut, axis) && i == SHOWN_AT_EACH_END) {
            separate(page, axis, strlen("..."));
            text_puts(&page->text, "...");
        }
        if (i > 0)
            separate(page, axis, page->width);
        write_axis(page, axis + 1);
    }
    text_putc(&page->text, ']');
}

static foil_status format(array_call *call, const foil_array *array, char **text) {
    array_span shown;
    TRY(call_input(call, "array", array, &shown));
    printer page = {.type = shown.type, .shape = shown.shape};
    /* A cut axis becomes two: which end, and where in it. Only those elements are fetched. */
    const bool is_long = span_count(&shown) > MOST_SHOWN_WHOLE;
    for (int axis = shown.shape.rank - 1; axis >= 0 && is_long; axis--) {
        const int64_t last_end = shown.shape.size[axis] - SHOWN_AT_EACH_END;
        if (last_end > SHOWN_AT_EACH_END) {
            page.cut |= 1U << axis;
            page.shape.size[axis] = 2 * SHOWN_AT_EACH_END;
            shown.shape.size[axis] = SHOWN_AT_EACH_END;
            span_insert_axis(&shown, axis, 2, last_end * shown.stride[axis]);
        }
    }
    page.count = span_count(&shown);
    char *data = malloc((size_t)larger(page.count * type_bytes(page.type), 1));
    const foil_status status = data ? run_read(call, &shown, data) : core_out_of_memory();
    if (status == FOIL_OK) {
        page.data = data;
        for (int64_t n = 0; n < page.count; n++) {
            format_cell(&page, n);
            page.width = page.cell.length > page.width ? page.cell.length : page.width;
        }
        write_axis(&page, 0);
        page.text.failed |= page.cell.failed;
        *text = text_take(&page.text);
    }
    text_free(&page.cell);
    free(data);
    return status == FOIL_OK && !*text ? core_out_of_memory() : status;
}

foil_status foil_array_format(const foil_array *array, char **text) {
    ARRAY_CALL(call);
    CLEAR_RESULT(call, text);
    return format(call, array, text);
}

foil_status foil_array_print(const foil_array *array, FILE *stream) {
    ARRAY_CALL(call);
    DEMAND_GIVEN(call, stream);
    char *text = NULL;
    TRY(format(call, array, &text));
    const int error = fprintf(stream, "%s\n", text) < 0 ? errno : 0;
    free(text);
    return error ? call_fail(call, FOIL_ERROR_IO, "cannot write: %s", strerror(error)) : FOIL_OK;
}
