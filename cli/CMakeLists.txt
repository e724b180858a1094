find_path(CJSON_INCLUDE_DIR cJSON.h PATH_SUFFIXES cjson REQUIRED)
find_library(CJSON_LIBRARY cjson REQUIRED)

# The shared library exports only the public API, so linking it proves that the tool needs no more.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(sheaf_tool ${sources})
add_executable(Sheaf::sheaf ALIAS sheaf_tool)
set_target_properties(sheaf_tool PROPERTIES
    OUTPUT_NAME sheaf EXPORT_NAME sheaf RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(sheaf_tool SYSTEM PRIVATE ${CJSON_INCLUDE_DIR})
target_link_libraries(sheaf_tool PRIVATE Sheaf::webgpu ${CJSON_LIBRARY} m)
