/* A texture's pictures, as PNG files inside the page. */
#include "support/junit.h"
#include "trace/report/report.h"

#include <inttypes.h>

static void put_base64(const text_buffer *bytes, text_buffer *out) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const uint8_t *data = (const uint8_t *)text_string(bytes);
    for (size_t at = 0; at < bytes->length; at += 3) {
        const size_t left = bytes->length - at;
        uint32_t bits = 0;
        for (size_t i = 0; i < 3; i++)
            bits = bits << 8 | (i < left ? data[at + i] : 0);
        for (size_t i = 0; i < 4; i++)
            text_putc(out, (char)(i <= left ? digits[bits >> (18 - 6 * i) & 63] : '='));
    }
}

static void put_figure(const core_image *image, const char *name, text_buffer *out) {
    text_buffer file = {0};
    out->failed |= core_png_write(image, &file) != FOIL_OK;
    text_printf(out, "<figure><img alt=\"%s\" src=\"data:image/png;base64,", name);
    put_base64(&file, out);
    text_printf(out, "\"><figcaption>%s</figcaption></figure>\n", name);
    text_free(&file);
}

void pictures_to_html(const foil_comparison *comparison, const pictures *shown, text_buffer *out) {
    char text[3][NUMBER_TEXT_SIZE];
    text_puts(out, "<div class=\"pictures\">\n");
    for (int i = 0; i < FOIL_COUNT(shown->images); i++)
        put_figure(&shown->images[i], i < 2 ? comparison->sides[i].role : "difference", out);
    text_puts(out, "</div>\n<p class=\"note\">A ");
    xml_escape(out, shown->texture);
    if (shown->level >= 0)
        text_printf(out, "; level %" PRId64, shown->level);
    if (shown->slice >= 0)
        text_printf(out, "; slice %" PRId64, shown->slice);
    if (shown->reduction > 1)
        text_printf(out, "; reduced %" PRId64 " times", shown->reduction);
    text_printf(out,
                ". Black is %s and white is %s, without alpha. In the difference, equal pixels are "
                "black and %s is yellow.</p>\n",
                number_print(shown->low, NUMBER_FLOAT, text[0]),
                number_print(shown->high, NUMBER_FLOAT, text[1]),
                number_print(shown->largest, NUMBER_FLOAT, text[2]));
}
