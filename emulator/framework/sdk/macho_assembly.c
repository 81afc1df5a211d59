/* Builds for a Mac embed files with generated assembly. This translates its directives and symbols,
 * one statement at a time. Instructions stay as they are, for the assembler to take or refuse.
 *
 *     .section __DATA,__blob        .section foil_section___DATA___blob,"aw",%progbits
 *     .globl _blob                  .globl blob
 *     .align 4                      .p2align 4
 *     _blob: .incbin "a.metal"      blob: .incbin "a.metal"
 *
 * Where Apple's two processors differ, as in the size of .word, this follows Apple silicon. */
#include "emulator/framework/sdk/macho_assembly.h"

#include "emulator/framework/sdk/tool.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\r"
#define READ_ONLY ".section .rodata"
#define NO_EXECUTABLE_STACK "\n.section .note.GNU-stack,\"\",%progbits\n"

/* In a replacement, $1 to $5 are the operands, and $* is all of them. */
static const struct {
    const char *names, *replacement;
    bool is_macho_only;
} directives[] = {
    {".const .cstring .literal4 .literal8 .literal16 .static_const", READ_ONLY, true},
    {".const_data", ".section .data.rel.ro,\"aw\"", true},
    {".static_data", ".data", true},
    {".mod_init_func", ".section .init_array,\"aw\"", true},
    {".private_extern", ".globl $*; .hidden $*", true},
    {".weak_definition .weak_reference .weak_def_can_be_hidden", ".weak $*", true},
    {".subsections_via_symbols .build_version .macosx_version_min .no_dead_strip .alt_entry "
     ".data_region .end_data_region .reference .lazy_reference",
     "", true},
    {".zerofill", ".pushsection .bss; .p2align 0$5; $3: .zero $4; .popsection", true},
    {".lcomm", ".pushsection .bss; .p2align 0$3; $1: .zero $2; .popsection", false},
    {".comm", ".comm $1, $2, 1 << 0$3", false},
    {".align", ".p2align $*", false},
    {".word", ".4byte $*", false},
    {".xword .dword", ".8byte $*", false},
};

typedef struct {
    text_buffer output;
    bool has_macho_mark, has_elf_mark;
    bool has_instruction, has_plain_global, has_underscored_global;
} translation;

static bool is_symbol_character(char character) {
    return isalnum((unsigned char)character) || (character && strchr("_.$\\", character));
}

static size_t symbol_length(const char *text) {
    size_t length = 0;
    while (is_symbol_character(text[length]))
        length++;
    return length;
}

/* The length of the string that opens at `text`, with its quotes. */
static size_t string_length(const char *text) {
    size_t length = 1;
    while (text[length] && !strchr("\"\n", text[length]))
        length += text[length] == '\\' && text[length + 1] ? 2 : 1;
    return length + (text[length] == '"');
}

/* C's `name` is Mach-O's `_name`, and ELF's `name`. */
static void put_without_underscores(text_buffer *output, const char *text) {
    while (*text) {
        size_t length = *text == '"' ? string_length(text) : symbol_length(text);
        const bool is_c_name = *text == '_' && length > 1 && !isdigit((unsigned char)text[1]);
        length += length == 0;
        text_append(output, text + is_c_name, length - is_c_name);
        text += length;
    }
}

/* The operand with this number, from 1, or "". */
static const char *operand(const char *operands, int number) {
    for (; number > 1 && *operands; number--) {
        operands += strcspn(operands, ",");
        operands += *operands == ',';
    }
    operands += strspn(operands, BLANKS);
    int length = (int)strcspn(operands, ",");
    while (length > 0 && strchr(BLANKS, operands[length - 1]))
        length--;
    return tool_format("%.*s", length, operands);
}

static void put_replacement(text_buffer *output, const char *replacement, const char *operands) {
    for (const char *at = replacement; *at; at++)
        if (at[0] == '0' && at[1] == '$') /* an operand that is 0 when left out */
            text_puts(output, *operand(operands, at[2] - '0') ? "" : "0");
        else if (*at != '$')
            text_putc(output, *at);
        else if (*++at == '*')
            put_without_underscores(output, operands);
        else
            put_without_underscores(output, operand(operands, *at - '0'));
}

/* The linker marks the bounds of a section whose name is an identifier, if something asks. */
static void put_own_section(text_buffer *output, const char *directive, const char *segment,
                            const char *section) {
    char *name = tool_format("foil_section_%s_%s", segment, section);
    for (char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at))
            *at = '_';
    text_printf(output, ".globl __start_%s, __stop_%s; %s %s,\"%s\",%%progbits", name, name,
                directive, name, strcmp(segment, "__TEXT") == 0 ? "a" : "aw");
}

static void put_section(text_buffer *output, const char *directive, const char *operands) {
    const char *section = operand(operands, 2);
    if (strcmp(section, "__text") == 0)
        text_printf(output, "%s .text", directive);
    else if (strcmp(section, "__mod_init_func") == 0)
        text_printf(output, "%s .init_array,\"aw\"", directive);
    else
        put_own_section(output, directive, operand(operands, 1), section);
}

/* ELF has a quoted string after a section's name, where Mach-O has a second name. */
static bool names_segment(const char *operands) {
    const char first = *operand(operands, 2);
    return *operands != '.' && (first == '_' || isalpha((unsigned char)first));
}

static void note_dialect(translation *self, const char *name, const char *operands) {
    if (is_one_of(name, ".globl .global"))
        *(*operands == '_' ? &self->has_underscored_global : &self->has_plain_global) = true;
    self->has_elf_mark |= is_one_of(name, ".type .size .hidden .section .pushsection");
    self->has_instruction |= *name && *name != '.' && *operands != '=';
}

static void put_statement(translation *self, const char *text) {
    text_buffer *output = &self->output;
    size_t length = 0;
    while (length = symbol_length(text += strspn(text, BLANKS)), length && text[length] == ':') {
        put_without_underscores(output, tool_format("%.*s: ", (int)length, text));
        text += length + 1;
    }
    const char *name = tool_format("%.*s", (int)length, text);
    const char *operands = text + length + strspn(text + length, BLANKS);
    if (is_one_of(name, ".section .pushsection") && names_segment(operands)) {
        self->has_macho_mark = true;
        put_section(output, name, operands);
        return;
    }
    note_dialect(self, name, operands);
    for (int i = 0; i < FOIL_COUNT(directives); i++) {
        if (!is_one_of(name, directives[i].names))
            continue;
        self->has_macho_mark |= directives[i].is_macho_only;
        if (strcmp(name, ".zerofill") != 0 || *operand(operands, 3))
            put_replacement(output, directives[i].replacement, operands);
        return;
    }
    put_without_underscores(output, text);
}

/* On Apple silicon ";" starts a comment, but files from Intel Macs part statements with it. */
static bool starts_statement(const char *text) {
    text += strspn(text, BLANKS);
    const size_t length = symbol_length(text);
    return length > 1 && (*text == '.' || (*text == '_' && text[length] == ':'));
}

/* Translates the statements of the line at `text`, and gives its end. */
static const char *put_line(translation *self, const char *text) {
    const char *line_end = text + strcspn(text, "\n");
    if (text[strspn(text, BLANKS)] == '#') { /* a comment, or the preprocessor's line marker */
        text_append(&self->output, text, (size_t)(line_end - text));
        return line_end;
    }
    for (const char *at = text;; at += *at == '"' ? string_length(at) : 1) {
        if (at < line_end && *at != ';' && !text_starts_with(at, "//") &&
            !text_starts_with(at, "##"))
            continue;
        put_statement(self, tool_format("%.*s", (int)(at - text), text));
        if (*at != ';' || !starts_statement(at + 1))
            return at > line_end ? at : line_end;
        text_puts(&self->output, "; ");
        text = at + 1;
    }
}

const char *macho_translate(const char *source) {
    translation self = {0};
    for (const char *line = source; *line; line += *line == '\n') {
        line = put_line(&self, line);
        text_putc(&self.output, '\n');
    }
    text_puts(&self.output, NO_EXECUTABLE_STACK);
    const char *translated = tool_keep(text_take(&self.output));
    /* Plain data may have no directive that gives its format away, but its names still do. */
    const bool is_apples_data = self.has_underscored_global && !self.has_plain_global &&
                                !self.has_elf_mark && !self.has_instruction;
    return self.has_macho_mark || is_apples_data ? translated : NULL;
}

static void put_bound(text_buffer *text, const char *bound, const char *segment,
                      const char *section) {
    const char *name = tool_format("\"section$%s$%s$%s\"", bound, segment, section);
    text_printf(text, "\n.weak %s\n.hidden %s\n%s:\n", name, name, name);
}

const char *macho_section_from_file(const char *segment, const char *section, const char *file) {
    text_buffer text = {0};
    put_own_section(&text, ".section", segment, section);
    text_puts(&text, "\n.p2align 4");
    put_bound(&text, "start", segment, section);
    text_puts(&text, ".incbin \"");
    for (const char *at = file; *at; at++)
        text_printf(&text, "%s%c", strchr("\"\\", *at) ? "\\" : "", *at);
    text_putc(&text, '"');
    put_bound(&text, "end", segment, section);
    text_puts(&text, NO_EXECUTABLE_STACK);
    return tool_keep(text_take(&text));
}
