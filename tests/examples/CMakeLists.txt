if(NOT SHEAF_BUILD_EXAMPLES)
    return()
endif()
find_package(PNG REQUIRED)

set(drawings bind_groups dynamic_offsets texture)
if(SHEAF_BUILD_TOOL)
    list(APPEND drawings generated_header)
endif()
foreach(example IN LISTS drawings)
    add_test(NAME example_${example} COMMAND example_${example} ${example}.png)
    set_tests_properties(example_${example} PROPERTIES FIXTURES_SETUP pictures)
endforeach()

sheaf_add_test(example_pictures pictures.c)
target_link_libraries(test_example_pictures PRIVATE PNG::PNG)
target_compile_definitions(test_example_pictures PRIVATE HAS_TOOL=$<BOOL:${SHEAF_BUILD_TOOL}>)
set_tests_properties(example_pictures PROPERTIES
    FIXTURES_REQUIRED pictures WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_test(NAME example_compute COMMAND example_compute)
set_tests_properties(example_compute PROPERTIES
    PASS_REGULAR_EXPRESSION "1 to 10000 take 849666 steps in all. 6171 takes the most: 261\\.")
