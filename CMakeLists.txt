cmake_minimum_required(VERSION 3.18)
project(jostle VERSION 0.1.0 LANGUAGES C ASM)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2")

option(JOSTLE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
set(JOSTLE_TOOLS "${PROJECT_SOURCE_DIR}/.tools" CACHE PATH "Where downloads are kept")
set(JOSTLE_WARNINGS -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
    -Wformat-security -Wno-missing-field-initializers -Werror)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(GLIB REQUIRED glib-2.0>=2.72)

# What every C file of the program and its tests is compiled and linked with.
add_library(jostle-settings INTERFACE)
target_include_directories(jostle-settings INTERFACE src include)
target_include_directories(jostle-settings SYSTEM INTERFACE ${GLIB_INCLUDE_DIRS})
target_compile_options(jostle-settings INTERFACE "$<$<COMPILE_LANGUAGE:C>:${JOSTLE_WARNINGS}>")
target_compile_definitions(jostle-settings INTERFACE
  _GNU_SOURCE GLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_72 GLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_72
  JOSTLE_VERSION="${PROJECT_VERSION}")
# Static archives, so that the program needs only glibc wherever it is copied.
target_link_libraries(jostle-settings INTERFACE
  :libglib-2.0.a :libjansson.a :libexpat.a :libsqlite3.a ${CMAKE_DL_LIBS} m Threads::Threads)
foreach(library IN LISTS GLIB_STATIC_LIBRARIES)
  if(NOT library MATCHES "^(glib-2.0|m|pthread)$")
    target_link_libraries(jostle-settings INTERFACE :lib${library}.a)
  endif()
endforeach()
if(JOSTLE_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  target_compile_options(jostle-settings INTERFACE ${sanitizers} -O1 -g1)
  target_link_options(jostle-settings INTERFACE ${sanitizers})
endif()

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/*.c)
list(FILTER core_sources EXCLUDE REGEX "/src/cli/[^/]*$")
add_library(jostle-core STATIC ${core_sources})
target_link_libraries(jostle-core PUBLIC jostle-settings)

include(cmake/embed.cmake)
include(cmake/tree-sitter.cmake OPTIONAL)
include(cmake/preload.cmake OPTIONAL)
jostle_embed_assets()

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.c)
add_executable(jostle ${cli_sources})
target_link_libraries(jostle PRIVATE -Wl,--whole-archive jostle-core -Wl,--no-whole-archive)

add_custom_target(unit-tests)
file(GLOB unit_sources CONFIGURE_DEPENDS tests/unit/test-*.c)
foreach(source IN LISTS unit_sources)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} PRIVATE -Wl,--whole-archive jostle-core -Wl,--no-whole-archive)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY unit)
  add_dependencies(unit-tests ${name})
endforeach()
