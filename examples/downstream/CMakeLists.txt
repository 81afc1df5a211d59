# The same with CMake. CMAKE_PREFIX_PATH must lead to Foil's prefix.
cmake_minimum_required(VERSION 3.16)
project(downstream C)

find_package(Foil 0.1 REQUIRED)

add_executable(test_rms_norm test_rms_norm.c)
target_link_libraries(test_rms_norm PRIVATE Foil::foil m)

enable_testing()
add_test(NAME compiles COMMAND Foil::cli check kernels/rms_norm.metal
         WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
add_test(NAME rms_norm COMMAND test_rms_norm WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
