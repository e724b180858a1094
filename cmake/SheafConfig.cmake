include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/SheafTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/ShaderHeader.cmake)
