# The fuzzers need Clang, and -DSHEAF_SANITIZE=address,undefined,fuzzer-no-link.
if(NOT SHEAF_SANITIZE MATCHES fuzzer)
    return()
endif()

find_library(SPIRV_TOOLS_LIBRARY SPIRV-Tools REQUIRED)
add_executable(fuzz_wgsl wgsl.c)
target_link_libraries(fuzz_wgsl PRIVATE sheaf_internal ${SPIRV_TOOLS_LIBRARY} stdc++)
target_link_options(fuzz_wgsl PRIVATE -fsanitize=fuzzer)

add_executable(fuzz_api api.c)
target_link_libraries(fuzz_api PRIVATE robustness_support)
target_link_options(fuzz_api PRIVATE -fsanitize=fuzzer)
