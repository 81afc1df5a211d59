/* Stands in for libFuzzer under `make check`: gives a target each file on the command line. */
#include "support/file.h"
#include "tests/fuzz/target.h"

#include <stdlib.h>

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        size_t size = 0;
        char *data = file_read(argv[i], &size);
        if (!data) {
            perror(argv[i]);
            return 1;
        }
        LLVMFuzzerTestOneInput((const uint8_t *)data, size);
        free(data);
    }
    return argc < 2;
}
