# What `make install` puts where. The component "program" is all that npm and pip carry.

set(CMAKE_INSTALL_LIBDIR lib CACHE PATH "Where the library goes, under the prefix")
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME rest)
set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})

install(TARGETS jostle COMPONENT program)
install(DIRECTORY skills DESTINATION ${CMAKE_INSTALL_DATADIR}/jostle COMPONENT program)

get_property(fetched GLOBAL PROPERTY JOSTLE_FETCHED)
set(notices_script ${PROJECT_SOURCE_DIR}/packaging/notices.sh)
add_custom_command(OUTPUT ${generated}/NOTICES
  COMMAND ${notices_script} ${generated}/NOTICES ${static_archives} ${fetched}
  DEPENDS ${notices_script} packaging/notices.txt cmake/tree-sitter.cmake ${static_archives}
  VERBATIM)
install(FILES LICENSE ${generated}/NOTICES TYPE DOC COMPONENT program)

# Installs what `jostle ARGN` prints as FOLDER/NAME.
function(install_printed folder name)
  add_custom_command(OUTPUT ${generated}/${name}
    COMMAND jostle ${ARGN} > ${generated}/${name} DEPENDS jostle)
  install(FILES ${generated}/${name} DESTINATION ${folder})
  set(printed ${printed} ${generated}/${name} PARENT_SCOPE)
endfunction()
install_printed(${CMAKE_INSTALL_MANDIR}/man1 jostle.1 manual)
install_printed(${CMAKE_INSTALL_DATADIR}/bash-completion/completions jostle completion bash)
install_printed(${CMAKE_INSTALL_DATADIR}/zsh/site-functions _jostle completion zsh)
# Under /usr, Debian's zsh looks only here.
install(FILES ${generated}/_jostle DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
install_printed(${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d jostle.fish completion fish)
add_custom_target(generated-files ALL DEPENDS ${printed} ${generated}/NOTICES)

# pkg-config and CMake find the rest from where their own files are, so the tree can be moved.
install(FILES include/jostle.h TYPE INCLUDE)
install(TARGETS jostle-shared EXPORT jostle INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/jostle)
install(EXPORT jostle NAMESPACE jostle:: FILE jostleConfig.cmake DESTINATION ${config_folder})
write_basic_package_version_file(${generated}/jostleConfigVersion.cmake
  COMPATIBILITY SameMinorVersion)
install(FILES ${generated}/jostleConfigVersion.cmake DESTINATION ${config_folder})

file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/jostle.pc.in ${generated}/jostle.pc @ONLY)
install(FILES ${generated}/jostle.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
