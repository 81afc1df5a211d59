/* The `main` of every unit test. Its one optional argument is a filter. */
#include "conformance/harness/test.h"

int main(int argc, char **argv) {
    return test_run(&(test_options){.name = argv[0], .filter = argc > 1 ? argv[1] : NULL});
}
