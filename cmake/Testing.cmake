find_library(CMOCKA_LIBRARY cmocka REQUIRED)
find_program(NODE_PROGRAM node REQUIRED)

# sheaf_add_test(NAME SOURCE...) builds the cmocka program test_NAME and gives it to CTest as NAME.
# It may include from src/, and runs in the folder of its sources.
function(sheaf_add_test name)
    add_executable(test_${name} ${ARGN})
    target_link_libraries(test_${name} PRIVATE sheaf_internal ${CMOCKA_LIBRARY})
    add_test(NAME ${name} COMMAND test_${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
endfunction()

if(SHEAF_SANITIZE)
    add_library(sheaf_sanitizers OBJECT tests/sanitizers.c)
    link_libraries(sheaf_sanitizers)
    add_link_options(LINKER:--export-dynamic)
endif()
