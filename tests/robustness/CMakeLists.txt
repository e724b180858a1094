# The API fuzzer's interpreter is here too, since its seeds replay as a test.
add_library(robustness_support STATIC EXCLUDE_FROM_ALL disguise.c scene.c
    ../fuzz/program.c ../fuzz/resources.c ../fuzz/pipelines.c ../fuzz/passes.c)
target_link_libraries(robustness_support PUBLIC sheaf_internal)

foreach(topic arguments isolation lifetimes load model programs threads)
    sheaf_add_test(robustness_${topic} ${topic}.c $<TARGET_OBJECTS:api_harness>)
    target_link_libraries(test_robustness_${topic} PRIVATE robustness_support)
endforeach()

if(SHEAF_SANITIZE)
    target_compile_definitions(test_robustness_load PRIVATE IS_SANITIZED)
endif()

sheaf_add_test(robustness_faults faults.c injection.c)
target_link_libraries(test_robustness_faults PRIVATE robustness_support)
foreach(function malloc calloc realloc aligned_alloc strdup strndup free pthread_create library_find)
    target_link_options(test_robustness_faults PRIVATE LINKER:--wrap=${function})
endforeach()
