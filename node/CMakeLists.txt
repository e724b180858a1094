# The Node addon, with the library linked in. lib/native.cjs loads it from the build folder.
find_program(NODE_EXECUTABLE node)
file(REAL_PATH "${NODE_EXECUTABLE}" node_path)
cmake_path(GET node_path PARENT_PATH node_folder)
find_path(NODE_API_INCLUDE_DIR node_api.h
    HINTS ${PROJECT_SOURCE_DIR}/node_modules/node-api-headers/include ${node_folder}/../include/node
    PATH_SUFFIXES node)
if(NOT NODE_API_INCLUDE_DIR)
    message(WARNING "The Node addon is left out, because node_api.h was not found. "
                    "Run `npm install --ignore-scripts` first, or set SHEAF_BUILD_NODE=OFF.")
    return()
endif()

file(GLOB sources CONFIGURE_DEPENDS addon/*.c addon/generated/*.c)
add_library(sheaf_node MODULE ${sources})
set_target_properties(sheaf_node PROPERTIES
    OUTPUT_NAME sheaf PREFIX "" SUFFIX .node LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# src/ is there for base/ alone.
target_include_directories(sheaf_node PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_include_directories(sheaf_node SYSTEM PRIVATE ${NODE_API_INCLUDE_DIR})
target_compile_definitions(sheaf_node PRIVATE NAPI_VERSION=8)
target_link_libraries(sheaf_node PRIVATE sheaf_internal)
# The library's symbols stay private, so another WebGPU in the process cannot take their place. The
# addon is never unloaded, because the library's threads can outlast the worker that loaded it.
target_link_options(sheaf_node PRIVATE LINKER:--exclude-libs,ALL LINKER:-z,nodelete)
