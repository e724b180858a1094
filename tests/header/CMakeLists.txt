sheaf_add_test(header header.c)

add_test(NAME header_is_current COMMAND ${NODE_PROGRAM} tools/api/generate.js --check
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

file(GLOB public_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/*/*.h)
foreach(dialect c99 c++11)
    string(REGEX REPLACE "[0-9]" "" language ${dialect})
    add_test(NAME header_compiles_as_${dialect}
             COMMAND ${CMAKE_C_COMPILER} -x ${language} -std=${dialect} -fsyntax-only -pedantic -Wall
                     -Wextra -Werror -I${PROJECT_SOURCE_DIR}/include ${public_headers} initializers.h
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
endforeach()
set_tests_properties(header_is_current header_compiles_as_c99 header_compiles_as_c++11
                     PROPERTIES LABELS toolchain)
