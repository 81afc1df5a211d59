/* Reads the tokens and attributes of one line of the IR's text. Whatever is not as expected ends
 * the translation, with the line's number. */
#ifndef FOIL_IR_SCANNER_H
#define FOIL_IR_SCANNER_H

#include "emulator/compiler/ir/syntax.h"

typedef struct {
    ir_function *fn;
    const char *at; /* the rest of the line, without its comment */
    int line;
} ir_scanner;

_Noreturn void ir_scan_fail(const ir_scanner *s, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The next character that is not a space, or 0. */
char ir_scan_peek(ir_scanner *s);
/* Takes `text` if it comes next. */
bool ir_scan_accept(ir_scanner *s, const char *text);
void ir_scan_expect(ir_scanner *s, const char *text);

/* Letters, digits and `_`. A label also has its sigil, and may have dots. */
const char *ir_scan_word(ir_scanner *s);
const char *ir_scan_label(ir_scanner *s, char sigil);
/* The position of the next word in `names`. `what` is for the message. */
int ir_scan_choice(ir_scanner *s, const char *const *names, const char *what);
int64_t ir_scan_number(ir_scanner *s);
int ir_scan_within(ir_scanner *s, int least, int most);
const char *ir_scan_string(ir_scanner *s);

void ir_scan_defaults(const ir_field *fields, void *record);
/* If `name`, which has just been read, is one of the fields, reads its value. */
bool ir_scan_field(ir_scanner *s, const char *name, const ir_field *fields, void *record);
/* The same for the whole rest of the line. */
void ir_scan_fields(ir_scanner *s, const ir_field *fields, void *record);

#endif
