foreach(name cases reflection diagnostics limits allocation)
    sheaf_add_test(wgsl_${name} ${name}.c fixture.c)
endforeach()
target_link_options(test_wgsl_allocation PRIVATE
                    LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free)

add_test(NAME wgsl_tables_are_current COMMAND ${NODE_PROGRAM} tools/wgsl/generate-xid.js --check
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(wgsl_tables_are_current PROPERTIES LABELS toolchain)

if(SHEAF_SANITIZE)
    target_compile_definitions(test_wgsl_limits PRIVATE SHEAF_SANITIZED)
endif()
