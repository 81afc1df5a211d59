#!/bin/sh
# A small Mac project, built by CMake and by make, and how builds are told that this is a Mac.
. "${top_srcdir:?}/tests/sdk/common.sh"

echo 'kernel void fill(device int *out) { out[0] = 42; }' >fill.metal
cat >main.m <<'END'
#import <Metal/Metal.h>
int main(void) {
    id<MTLLibrary> library = [MTLCreateSystemDefaultDevice() newDefaultLibrary];
    printf("%s\n", library.functionNames.firstObject.UTF8String);
}
END

cat >Makefile <<'END'
ifneq ($(shell uname -s),Darwin)
$(error this project needs a Mac)
endif
LDLIBS = -framework Metal -framework Foundation
all: main default.metallib
%.air: %.metal ; xcrun -sdk macosx metal -c $< -o $@
default.metallib: fill.air ; xcrun -sdk macosx metallib $^ -o $@
END
says "make sees Linux" 2 "needs a Mac" foil sdk -- make
succeeds "until it is told otherwise" foil sdk --pretend uname -- make OBJCFLAGS=-fobjc-arc
prints "and its program runs" fill start ./main
rm default.metallib

cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.21)
project(fill C)
if(NOT APPLE OR NOT CMAKE_SYSTEM_NAME STREQUAL Darwin OR CMAKE_CROSSCOMPILING OR NOT OWN_INCLUDE)
    message(FATAL_ERROR "this project needs a Mac")
endif()
enable_language(OBJC)
find_library(METAL Metal REQUIRED)
add_custom_command(OUTPUT default.metallib COMMAND xcrun metal ${CMAKE_SOURCE_DIR}/fill.metal)
add_executable(main main.m default.metallib)
target_link_libraries(main ${METAL} "-framework Foundation")
if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.24)
    target_link_libraries(main "$<LINK_LIBRARY:FRAMEWORK,IOKit>")
endif()
END
echo 'set(OWN_INCLUDE ON)' >own.cmake
configure() { foil sdk "$@" -- cmake -B build -DCMAKE_PROJECT_INCLUDE="$PWD/own.cmake"; }
if command -v cmake >/dev/null; then
    says "CMake sees Linux" 1 "needs a Mac" configure
    succeeds "until it is told otherwise" configure --pretend cmake
    succeeds "it builds" foil sdk -- cmake --build build
    prints "and its program runs" fill start build/main
else
    echo "ok - CMake # SKIP needs cmake"
fi

# As pip does, the outer process gives the inner one a PYTHONPATH of its own.
cat >setup.py <<'END'
import platform, sys, sysconfig
print(sys.platform, platform.system(), platform.machine(), platform.mac_ver()[0],
      sysconfig.get_platform().split("-")[0])
END
isolated='import os, subprocess, sys
subprocess.run([sys.executable, "setup.py"], env={**os.environ, "PYTHONPATH": "elsewhere"})'
if command -v python3 >/dev/null; then
    prints "setup.py is told, and Python's own library is not" "darwin Darwin arm64 14.2 linux" \
        foil sdk --pretend python,arm64 --macos 14.2 -- python3 -B -c "$isolated"
else
    echo "ok - Python # SKIP needs python3"
fi
