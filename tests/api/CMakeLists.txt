# Each file is a test program of its own.
add_library(api_harness OBJECT harness.c)
target_link_libraries(api_harness PRIVATE sheaf_internal)
file(GLOB topics CONFIGURE_DEPENDS *.c)
list(FILTER topics EXCLUDE REGEX "/harness.c$")
foreach(source IN LISTS topics)
    cmake_path(GET source STEM topic)
    sheaf_add_test(api_${topic} ${source} $<TARGET_OBJECTS:api_harness>)
endforeach()

add_test(NAME kernels_are_current COMMAND ${NODE_PROGRAM} ${PROJECT_SOURCE_DIR}/tools/kernels.js --check)
set_tests_properties(kernels_are_current PROPERTIES LABELS toolchain)
