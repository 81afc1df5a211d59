#include "conformance/harness/test.h"
#include "support/file.h"
#include "support/path.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *own(char *string) {
    return test_defer(free, string);
}

TEST(paths_are_taken_apart_and_joined) {
    CHECK_STR(own(path_join("a/", "b")), "a/b");
    CHECK_STR(own(path_join("a", "/b")), "/b");
    CHECK_STR(own(path_directory("a")), ".");
    CHECK_STR(own(path_directory("/a")), "/");
    CHECK_STR(own(path_normalize("./a//b/../c/")), "a/c");
    CHECK_STR(own(path_normalize("a/../../../b")), "../../b");
    CHECK_STR(own(path_normalize("/a/../..")), "/");
    static const char anchor;
    CHECK_CONTAINS(own(path_of_code(&anchor)), "test_support");
}

TEST(replacing_keeps_links_and_permissions) {
    const char *target = test_write_file("a b/c/target", "old");
    const char *link = test_format("%s/link", test_directory());
    struct stat facts;
    REQUIRE(chmod(target, 0600) == 0 && symlink(target, link) == 0);
    CHECK(file_write_atomic(link, "new", 3));
    CHECK_STR(own(file_read(target, NULL)), "new");
    CHECK(stat(target, &facts) == 0 && (facts.st_mode & 0777) == 0600);
}

static bool give_up(FILE *file, const void *context) {
    (void)fputs(context, file);
    return false;
}

TEST(a_failed_write_loses_nothing) {
    const char *path = test_write_file("file", "old");
    CHECK(!file_replace(path, give_up, "new"));
    CHECK_STR(own(file_read(path, NULL)), "old");
    CHECK(unlink(path) == 0 && rmdir(test_directory()) == 0);
}

TEST(failures_leave_their_cause) {
    const char *path = test_write_file("file", "12345");
    CHECK(!file_read_at_most(path, 4, NULL) && errno == EFBIG);
    CHECK(!file_read(test_directory(), NULL) && errno == EISDIR);
    CHECK(!file_make_directories(path) && errno == ENOTDIR);
    CHECK(file_remove_tree(test_directory()) && !file_exists(path));
}
