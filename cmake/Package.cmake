# What `cmake --install` and CPack lay out. Nothing in it names the prefix, so it can be moved.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Sheaf)

set_target_properties(sheaf_shared PROPERTIES EXPORT_NAME webgpu)
set_target_properties(sheaf_static PROPERTIES EXPORT_NAME webgpu_static)
install(TARGETS sheaf_shared sheaf_static EXPORT SheafTargets
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
if(SHEAF_BUILD_TOOL)
    file(RELATIVE_PATH lib_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
    set_target_properties(sheaf_tool PROPERTIES INSTALL_RPATH $ORIGIN/${lib_from_bin})
    install(TARGETS sheaf_tool EXPORT SheafTargets)
endif()
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES LICENSE NOTICE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/sheaf)

install(EXPORT SheafTargets NAMESPACE Sheaf:: DESTINATION ${config_folder})
write_basic_package_version_file(SheafConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/SheafConfig.cmake cmake/ShaderHeader.cmake
              ${PROJECT_BINARY_DIR}/SheafConfigVersion.cmake
        DESTINATION ${config_folder})

file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/sheaf.pc.in sheaf.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/sheaf.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
    set(CPACK_GENERATOR TGZ DEB)
    set(CPACK_PACKAGE_NAME sheaf)
    set(CPACK_PACKAGE_CONTACT "The Sheaf authors")
    set(CPACK_PACKAGE_DESCRIPTION "The standard webgpu.h, with its own WGSL compiler and a tool.")
    set(CPACK_PACKAGE_FILE_NAME sheaf-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
    set(CPACK_STRIP_FILES ON)
    set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
    set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
    set(CPACK_DEBIAN_PACKAGE_DEPENDS libvulkan1) # opened at run time, so it cannot be detected
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "mesa-vulkan-drivers | vulkan-icd")
    include(CPack)
endif()
