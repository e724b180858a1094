add_library(disguise STATIC EXCLUDE_FROM_ALL disguise.c)
target_link_libraries(disguise PUBLIC sheaf_internal)

# The API fuzzer's interpreter.
add_library(api_program STATIC EXCLUDE_FROM_ALL
    ../fuzz/program.c ../fuzz/resources.c ../fuzz/pipelines.c ../fuzz/passes.c)
target_link_libraries(api_program PUBLIC disguise)

foreach(topic programs)
    sheaf_add_test(robustness_${topic} ${topic}.c $<TARGET_OBJECTS:api_harness>)
    target_link_libraries(test_robustness_${topic} PRIVATE api_program)
endforeach()
