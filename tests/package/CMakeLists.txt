if(SHEAF_INSTALL AND SHEAF_BUILD_EXAMPLES)
    add_test(NAME package COMMAND ${NODE_PROGRAM} ${CMAKE_CURRENT_SOURCE_DIR}/routes.js
                                  ${PROJECT_BINARY_DIR})
    set_tests_properties(package PROPERTIES LABELS toolchain)
endif()
