/* Holds a device's answers against this Foil's assumptions. The answers may come from another
 * version of Foil and from anyone, so they are looked up by their questions and printed with care.
 */
#include "cli/probe/probes.h"

#include "support/language.h"

#include <stdio.h>
#include <string.h>

typedef enum { HELD, DIFFERS, UNANSWERED, VERDICT_COUNT } verdict;

/* One line, with nothing in it that a terminal would obey. */
static void print_plainly(const char *text) {
    for (; text && *text && *text != '\n'; text++)
        putchar(*text >= ' ' && *text <= '~' ? *text : '?');
}

static const char *answer_to(const question *asked, const json_t *result) {
    const json_t *answers = json_object_get(result, "answers");
    for (size_t i = 0; i < json_array_size(answers); i++) {
        const char *expression = NULL;
        const char *answer = NULL;
        int thread = 0;
        if (json_unpack(json_array_get(answers, i), "{s:s, s:i, s:s}", "expression", &expression,
                        "thread", &thread, "answer", &answer) == 0 &&
            strcmp(expression, asked->expression) == 0 && thread == asked->thread)
            return answer;
    }
    return NULL;
}

static verdict verdict_on(const probe *self, const json_t *result) {
    verdict found = HELD;
    for (int i = 0; i < MOST_QUESTIONS && self->questions[i].expression; i++) {
        const char *answer = answer_to(&self->questions[i], result);
        if (answer && strcmp(answer, self->questions[i].assumed) != 0)
            return DIFFERS;
        if (!answer)
            found = UNANSWERED;
    }
    return found;
}

static void print_details(const probe *self, const json_t *result) {
    const char *error = json_string_value(json_object_get(result, "error"));
    if (error) {
        printf("             ");
        print_plainly(strstr(error, "error: ") ? strstr(error, "error: ") : error);
        putchar('\n');
    }
    for (int i = 0; i < MOST_QUESTIONS && self->questions[i].expression; i++) {
        const question *asked = &self->questions[i];
        const char *answer = answer_to(asked, result);
        if (!answer || strcmp(answer, asked->assumed) == 0)
            continue;
        printf("             %s", asked->expression);
        if (self->threads[0] > 1)
            printf(" in thread %d", asked->thread);
        printf(" is ");
        print_plainly(answer);
        printf(", not %s\n", asked->assumed);
    }
}

bool probes_print(const json_t *answers) {
    static const char *const words[] = {"holds", "DIFFERS", "no answer"};
    const char *format = NULL;
    const char *device = NULL;
    const char *backend = NULL;
    int version = 0;
    int is_hardware = 0;
    int language = 0;
    json_t *results = NULL;
    if (json_unpack((json_t *)answers, "{s:s, s:i, s:s, s:s, s:b, s:i, s:o}", "format", &format,
                    "version", &version, "device", &device, "backend", &backend, "hardware",
                    &is_hardware, "language", &language, "probes", &results) != 0 ||
        strcmp(format, "foil-probes") != 0 || version != 1)
        return false;
    print_plainly(device);
    printf(" (");
    print_plainly(backend);
    printf("), Metal " LANGUAGE_FORMAT "%s\n\n", LANGUAGE_PARTS(language),
           is_hardware ? "" : "; no Apple hardware takes part");
    int counts[VERDICT_COUNT] = {0};
    for (int i = 0; i < probe_count; i++) {
        const json_t *result = json_object_get(results, probes[i].name);
        const verdict found = verdict_on(&probes[i], result);
        counts[found]++;
        printf("%-10s %s: %s\n", words[found], probes[i].name, probes[i].assumption);
        print_details(&probes[i], result);
    }
    printf("\nOf %d assumptions: %d hold, %d differ, %d have no answer.\n", probe_count,
           counts[HELD], counts[DIFFERS], counts[UNANSWERED]);
    return true;
}
