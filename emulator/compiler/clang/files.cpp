/* The file system that clang sees. Every file comes from the client's callback, which so learns
 * exactly what a source read and what it looked for in vain.
 *
 * clang opens a file without asking about it first, but for the precompiled library. So whatever
 * else it asks about is a directory. */
#include "emulator/compiler/clang/unit.h"

#include <llvm/Support/VirtualFileSystem.h>

namespace sys = llvm::sys;
namespace vfs = llvm::vfs;
using llvm::ErrorOr;
using llvm::MemoryBuffer;
using llvm::StringRef;
using llvm::Twine;

namespace {

vfs::Status make_status(const Twine &path, sys::fs::file_type type, uint64_t identity,
                        size_t size) {
    const sys::fs::UniqueID id(static_cast<uint64_t>(type), identity);
    return {path, id, {}, 0, 0, size, type, sys::fs::all_read};
}

class open_file final : public vfs::File {
  public:
    open_file(const Twine &path, const clang_file &file) : name(path.str()), contents(file) {
    }

    ErrorOr<vfs::Status> status() override {
        return make_status(name, sys::fs::file_type::regular_file, contents.identity,
                           contents.size);
    }

    ErrorOr<std::unique_ptr<MemoryBuffer>> getBuffer(const Twine &, int64_t, bool, bool) override {
        const StringRef text(contents.data, contents.size);
        return contents.is_lasting ? MemoryBuffer::getMemBuffer(text, name)
                                   : MemoryBuffer::getMemBufferCopy(text, name);
    }

    std::error_code close() override {
        return {};
    }

  private:
    std::string name;
    clang_file contents;
};

class client_files final : public vfs::FileSystem {
  public:
    explicit client_files(const clang_source &client) : source(client) {
    }

    ErrorOr<vfs::Status> status(const Twine &path) override {
        if (source.precompiled && path.str() == source.precompiled)
            if (const auto file = openFileForRead(path))
                return (*file)->status();
        return make_status(path, sys::fs::file_type::directory_file, llvm::hash_value(path.str()),
                           0);
    }

    ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const Twine &path) override {
        const clang_file file =
            source.open_file ? source.open_file(source.context, path.str().c_str()) : clang_file{};
        if (!file.data)
            return std::make_error_code(std::errc::no_such_file_or_directory);
        return std::make_unique<open_file>(path, file);
    }

    vfs::directory_iterator dir_begin(const Twine &, std::error_code &) override {
        return {};
    }

    std::error_code setCurrentWorkingDirectory(const Twine &) override {
        return {};
    }

    ErrorOr<std::string> getCurrentWorkingDirectory() const override {
        return std::string(".");
    }

  private:
    const clang_source &source;
};

} // namespace

llvm::IntrusiveRefCntPtr<vfs::FileSystem> foil::make_file_system(const clang_unit &unit) {
    return llvm::makeIntrusiveRefCnt<client_files>(unit.source);
}
