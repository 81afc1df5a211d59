/* Runs the cases of the Objective-C tests, and prints a TAP line for each. */
#import "check.h"

#include <foil_metal.h>

enum { MOST_CASES = 128 };

static struct {
    const char *name;
    void (*body)(void);
} cases[MOST_CASES];
static int case_count;
static _Atomic int failed_checks;

void add_case(const char *name, void (*body)(void)) {
    assert(case_count < MOST_CASES);
    cases[case_count].name = name;
    cases[case_count++].body = body;
}

void check(bool holds, const char *text, const char *file, int line) {
    if (!holds) {
        printf("# %s:%d: %s\n", file, line, text);
        failed_checks++;
    }
}

/* Descriptions are compared too, so that a fault in isEqual: cannot pass every check. */
void check_equal(id got, id wanted, const char *file, int line) {
    const char *got_text = got != nil ? [got description].UTF8String : "nil";
    const char *wanted_text = wanted != nil ? [wanted description].UTF8String : "nil";
    if ((got != wanted && ![wanted isEqual:got]) || strcmp(got_text, wanted_text) != 0) {
        printf("# %s:%d: got %s, not %s\n", file, line, got_text, wanted_text);
        failed_checks++;
    }
}

NSString *name_raised_by(void (^body)(void)) {
    @try {
        body();
    } @catch (NSException *exception) {
        return exception.name;
    }
    return nil;
}

int main(void) {
#if __has_feature(objc_arc)
    const char *mode = "arc";
#else
    const char *mode = "manual";
#endif
    int failed_cases = 0;
    setvbuf(stdout, NULL, _IOLBF, 0);
    (void)NSThread.mainThread; /* Its dictionary lasts as long as the process. */
    for (int i = 0; i < case_count; i++) {
        const int64_t before = foil_metal_live_objects();
        failed_checks = 0;
        @autoreleasepool {
            cases[i].body();
        }
        const int64_t leaked = foil_metal_live_objects() - before;
        if (leaked != 0)
            printf("# %lld objects leaked\n", (long long)leaked);
        const bool has_failed = failed_checks > 0 || leaked != 0;
        printf("%s - objc/%s/%s\n", has_failed ? "not ok" : "ok", mode, cases[i].name);
        failed_cases += has_failed;
    }
    return failed_cases > 0 || case_count == 0;
}
