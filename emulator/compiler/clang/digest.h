/* LLVM's SHA-256, which its C API lacks. */
#ifndef FOIL_CLANG_DIGEST_H
#define FOIL_CLANG_DIGEST_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Writes 32 bytes. */
void clang_sha256(const void *data, size_t size, uint8_t *digest);

#ifdef __cplusplus
}
#endif

#endif
