# The .deb, the tarball and the relinking kit. packaging/jostle_package.py drives them.

# The program before its last link, with which a user can put in another GLib, as the LGPL asks.
add_library(jostle-commands STATIC $<TARGET_OBJECTS:jostle-cli>)
set(kit_archives ${static_archives})
list(FILTER kit_archives INCLUDE REGEX "jansson|sqlite")
install(TARGETS jostle-commands jostle-core tree-sitter
  DESTINATION . COMPONENT relink EXCLUDE_FROM_ALL)
install(FILES ${kit_archives} LICENSE ${generated}/NOTICES
  DESTINATION . COMPONENT relink EXCLUDE_FROM_ALL)
install(PROGRAMS packaging/relink.sh DESTINATION . COMPONENT relink EXCLUDE_FROM_ALL)

install(FILES LICENSE RENAME copyright TYPE DOC)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_FILE_NAME jostle-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The jostle authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "It reruns a suite with its order, clock, seeds, timing and more varied, for any\ntest runner. This package has the program and its C library.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS tzdata)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "chromium-headless-shell | chromium")
include(CPack)
