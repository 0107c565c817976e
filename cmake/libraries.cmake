# The system's libraries. Sets `shared_libraries` for libjostle.so and `program_libraries` for the
# program, of which `static_archives` are copied into it.

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(GLIB REQUIRED glib-2.0>=2.72)

set(other_libraries jansson sqlite3)
set(glibc ${CMAKE_DL_LIBS} m Threads::Threads)
# A second copy of GLib or SQLite inside an embedding program would not share the first one's locks.
set(shared_libraries ${GLIB_LINK_LIBRARIES} ${other_libraries} ${glibc})
set(program_libraries ${shared_libraries})

if(JOSTLE_STATIC)
  foreach(name IN LISTS GLIB_STATIC_LIBRARIES other_libraries)
    if(name MATCHES "^(m|pthread)$")
      continue()
    endif()
    find_library(ARCHIVE_${name} lib${name}.a
      HINTS ${GLIB_STATIC_LIBRARY_DIRS} PATHS ${CMAKE_C_IMPLICIT_LINK_DIRECTORIES})
    if(NOT ARCHIVE_${name})
      message(FATAL_ERROR "lib${name}.a is missing. Run `scripts/setup.sh build`, or use the shared "
                          "libraries with `make CMAKE_FLAGS=-DJOSTLE_STATIC=OFF`.")
    endif()
    list(APPEND static_archives ${ARCHIVE_${name}})
  endforeach()
  set(program_libraries ${static_archives} ${glibc})
endif()
