# Runs after each project(). By then CMake has chosen Linux's ways of compiling and linking, so only
# the project's own conditions see what `foil sdk --pretend` changes here.
if(",${FOIL_SDK_PRETEND}," MATCHES ",cmake,")
    set(CMAKE_SYSTEM_NAME Darwin)
    set(APPLE TRUE)
    unset(LINUX)
    # On a Mac these are empty, which a condition tells from being undefined.
    set(CMAKE_OSX_DEPLOYMENT_TARGET "$ENV{MACOSX_DEPLOYMENT_TARGET}" CACHE STRING "The oldest macOS")
    set(CMAKE_OSX_ARCHITECTURES "" CACHE STRING "Ignored: the build is for this machine")
    set(CMAKE_OSX_SYSROOT "" CACHE PATH "Ignored: the build is for this machine")
endif()
if(",${FOIL_SDK_PRETEND}," MATCHES ",arm64,")
    set(CMAKE_SYSTEM_PROCESSOR arm64)
endif()
# For $<LINK_LIBRARY:FRAMEWORK,Metal>.
foreach(foil_sdk_feature FRAMEWORK WEAK_FRAMEWORK NEEDED_FRAMEWORK)
    set(CMAKE_LINK_LIBRARY_USING_${foil_sdk_feature} "PATH{<LINK_ITEM>}NAME{LINKER:-framework,<LIBRARY>}")
    set(CMAKE_LINK_LIBRARY_USING_${foil_sdk_feature}_SUPPORTED TRUE)
endforeach()
foreach(foil_sdk_include IN LISTS foil_sdk_other_includes)
    include("${foil_sdk_include}")
endforeach()
