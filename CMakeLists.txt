cmake_minimum_required(VERSION 3.22)
project(Sheaf VERSION 0.1.0 DESCRIPTION "WebGPU in C, on Vulkan" LANGUAGES C)

option(SHEAF_BUILD_TOOL "Build the sheaf command" ${PROJECT_IS_TOP_LEVEL})
option(SHEAF_BUILD_NODE "Build the Node addon" ${PROJECT_IS_TOP_LEVEL})
option(SHEAF_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(SHEAF_BUILD_BENCHMARKS "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(SHEAF_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(SHEAF_INSTALL "Add the install and package rules" ${PROJECT_IS_TOP_LEVEL})
option(SHEAF_WARNINGS_AS_ERRORS "Fail the build on any warning" OFF)
set(SHEAF_SANITIZE "" CACHE STRING "Sanitizers: address,undefined or thread")

if(PROJECT_IS_TOP_LEVEL)
    if(NOT CMAKE_BUILD_TYPE)
        set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
    endif()
    string(REPLACE -O3 -O2 CMAKE_C_FLAGS_RELEASE "${CMAKE_C_FLAGS_RELEASE}")
    set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
    # Programs find the library by a relative path, so a build folder works wherever it is copied.
    set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra $<$<BOOL:${SHEAF_WARNINGS_AS_ERRORS}>:-Werror>)
if(SHEAF_SANITIZE)
    add_compile_options(-fsanitize=${SHEAF_SANITIZE} -fno-sanitize-recover=all
                        -fno-omit-frame-pointer -g)
    add_link_options(-fsanitize=${SHEAF_SANITIZE})
endif()

include(CheckIncludeFile)
function(sheaf_require_header header package)
    string(MAKE_C_IDENTIFIER SHEAF_HAS_${header} found)
    check_include_file(${header} ${found})
    if(NOT ${found})
        unset(${found} CACHE)
        message(FATAL_ERROR "Sheaf needs <${header}>. On Debian and Ubuntu, install ${package}.")
    endif()
endfunction()
sheaf_require_header(vulkan/vulkan.h libvulkan-dev)
sheaf_require_header(spirv/unified1/spirv.h spirv-headers)
sheaf_require_header(xxhash.h libxxhash-dev)

find_package(Threads REQUIRED)
set(SHEAF_SYSTEM_LIBRARIES m ${CMAKE_DL_LIBS} Threads::Threads)

# Compiled once for both libraries.
file(GLOB SHEAF_SOURCES CONFIGURE_DEPENDS src/*/*.c)
add_library(sheaf_objects OBJECT ${SHEAF_SOURCES})
target_include_directories(sheaf_objects PUBLIC include src)
target_compile_definitions(sheaf_objects
    PUBLIC VK_NO_PROTOTYPES SHEAF_VERSION="${PROJECT_VERSION}"
    PRIVATE WGPU_SHARED_LIBRARY WGPU_IMPLEMENTATION)
target_compile_options(sheaf_objects PRIVATE -fno-semantic-interposition)
target_link_libraries(sheaf_objects PUBLIC ${SHEAF_SYSTEM_LIBRARIES})

# The archive holds one object in which only the public names are global, so that none of our
# internal names can collide with a user's.
add_custom_command(OUTPUT sheaf.o
    COMMAND ${CMAKE_LINKER} -r -o sheaf.o $<TARGET_OBJECTS:sheaf_objects>
    COMMAND ${CMAKE_OBJCOPY} --localize-hidden sheaf.o
    DEPENDS sheaf_objects $<TARGET_OBJECTS:sheaf_objects>
    COMMAND_EXPAND_LISTS VERBATIM)
add_library(sheaf_static STATIC sheaf.o)
add_library(sheaf_shared SHARED $<TARGET_OBJECTS:sheaf_objects>)
foreach(library sheaf_shared sheaf_static)
    set_target_properties(${library} PROPERTIES OUTPUT_NAME sheaf LINKER_LANGUAGE C)
    target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
    target_link_libraries(${library} PRIVATE ${SHEAF_SYSTEM_LIBRARIES})
endforeach()
set_target_properties(sheaf_shared PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_link_options(sheaf_shared PRIVATE LINKER:-Bsymbolic-functions)
add_library(Sheaf::webgpu ALIAS sheaf_shared)
add_library(Sheaf::webgpu_static ALIAS sheaf_static)

# For tests and the Node addon, which use internal names. It is never installed.
add_library(sheaf_internal STATIC EXCLUDE_FROM_ALL)
target_link_libraries(sheaf_internal PUBLIC sheaf_objects)

if(SHEAF_BUILD_TESTS)
    enable_testing()
    include(cmake/Testing.cmake)
endif()

include(cmake/ShaderHeader.cmake)
if(SHEAF_BUILD_TOOL)
    add_subdirectory(cli)
endif()
if(SHEAF_BUILD_NODE)
    add_subdirectory(node)
endif()
if(SHEAF_BUILD_EXAMPLES)
    add_subdirectory(examples)
endif()
if(SHEAF_BUILD_BENCHMARKS)
    add_subdirectory(bench)
endif()
if(SHEAF_INSTALL)
    include(cmake/Package.cmake)
endif()
if(SHEAF_BUILD_TESTS)
    file(GLOB test_lists CONFIGURE_DEPENDS tests/*/CMakeLists.txt)
    foreach(list IN LISTS test_lists)
        cmake_path(GET list PARENT_PATH folder)
        add_subdirectory(${folder})
    endforeach()
endif()
