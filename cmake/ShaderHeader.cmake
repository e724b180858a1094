# sheaf_add_shader_header(TARGET SHADER [PREFIX name] [ENTRIES name...] [EMBED])
#
# Lets TARGET include "NAME.wgsl.h", the output of `sheaf layout SHADER --c`, and writes it again
# whenever the shader changes. NAME is the prefix, or else the shader's file name without its
# extension. Call it in the folder that creates TARGET. docs/tool.md describes the header.
function(sheaf_add_shader_header target shader)
    cmake_parse_arguments(PARSE_ARGV 2 given EMBED PREFIX ENTRIES)
    if(DEFINED given_UNPARSED_ARGUMENTS OR DEFINED given_KEYWORDS_MISSING_VALUES)
        message(FATAL_ERROR "Cannot use '${given_UNPARSED_ARGUMENTS}${given_KEYWORDS_MISSING_VALUES}'. "
                "Call sheaf_add_shader_header(TARGET SHADER [PREFIX name] [ENTRIES name...] [EMBED]).")
    endif()
    if(NOT TARGET Sheaf::sheaf)
        message(FATAL_ERROR "sheaf_add_shader_header needs the sheaf tool. "
                "Set SHEAF_BUILD_TOOL to ON before Sheaf is added.")
    endif()

    get_filename_component(shader "${shader}" ABSOLUTE)
    get_filename_component(name "${shader}" NAME_WLE)
    set(options --c)
    if(DEFINED given_PREFIX)
        set(name ${given_PREFIX})
        list(APPEND options --prefix ${given_PREFIX})
    endif()
    foreach(entry IN LISTS given_ENTRIES)
        list(APPEND options --entry ${entry})
    endforeach()
    if(given_EMBED)
        list(APPEND options --embed)
    endif()

    set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}_shaders")
    set(header "${folder}/${name}.wgsl.h")
    get_target_property(sources ${target} SOURCES)
    if(header IN_LIST sources)
        message(FATAL_ERROR "${target} already has a ${name}.wgsl.h. Give this one another PREFIX.")
    endif()
    add_custom_command(OUTPUT "${header}"
        COMMAND ${CMAKE_COMMAND} -E make_directory "${folder}"
        COMMAND Sheaf::sheaf layout "${shader}" ${options} --output "${header}"
        DEPENDS "${shader}" Sheaf::sheaf
        COMMENT "Generating ${name}.wgsl.h"
        VERBATIM)
    target_sources(${target} PRIVATE "${header}")
    target_include_directories(${target} PRIVATE "${folder}")
endfunction()
