# The toolchain file that `foil sdk` gives CMake. It names no system, because a cross build could
# neither run what it makes nor find this machine's packages. The compilers come from CC and CXX.

# As with Apple's clang, which has no scanner for C++20 modules.
set(CMAKE_CXX_SCAN_FOR_MODULES OFF CACHE BOOL "Scan C++ sources for modules")

get_property(foil_sdk_is_probe GLOBAL PROPERTY IN_TRY_COMPILE)
if(NOT foil_sdk_is_probe)
    # Kept in the cache for when the build configures again, perhaps outside `foil sdk`.
    if(DEFINED ENV{FOIL_SDK_PRETEND})
        set(FOIL_SDK_PRETEND "$ENV{FOIL_SDK_PRETEND}" CACHE INTERNAL "")
    endif()
    if(NOT CMAKE_PROJECT_INCLUDE STREQUAL "${CMAKE_CURRENT_LIST_DIR}/after_project.cmake")
        set(foil_sdk_other_includes ${CMAKE_PROJECT_INCLUDE})
        set(CMAKE_PROJECT_INCLUDE "${CMAKE_CURRENT_LIST_DIR}/after_project.cmake")
    endif()
endif()
