#include "emulator/compiler/clang/digest.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/SHA256.h>

void clang_sha256(const void *data, size_t size, uint8_t *digest) {
    llvm::copy(llvm::SHA256::hash({static_cast<const uint8_t *>(data), size}), digest);
}
