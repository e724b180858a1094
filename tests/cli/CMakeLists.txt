if(NOT SHEAF_BUILD_TOOL)
    return()
endif()

sheaf_add_test(cli_header header.c ${PROJECT_SOURCE_DIR}/examples/gpu.c)
target_include_directories(test_cli_header PRIVATE ${PROJECT_SOURCE_DIR}/examples)
foreach(shader halves kinds members)
    sheaf_add_shader_header(test_cli_header ${shader}.wgsl EMBED)
endforeach()

# Node's tests otherwise run only the plain build's tool.
if(SHEAF_SANITIZE)
    add_test(NAME cli_commands
             COMMAND ${NODE_PROGRAM} --test commands.test.js header.test.js layout.test.js
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(cli_commands PROPERTIES ENVIRONMENT SHEAF_TOOL=$<TARGET_FILE:sheaf_tool>)
endif()
