# The library that is loaded into test processes. It takes none of the program's settings: a
# sanitizer's runtime or GLib has no place in somebody else's process.
file(GLOB preload_sources CONFIGURE_DEPENDS preload/*.c)
add_library(jostle-preload MODULE ${preload_sources})
target_include_directories(jostle-preload PRIVATE preload/include)
target_compile_definitions(jostle-preload PRIVATE _GNU_SOURCE)
# Fortified headers define some of the hooked functions inline.
target_compile_options(jostle-preload PRIVATE ${JOSTLE_WARNINGS} -U_FORTIFY_SOURCE
  -fno-sanitize=all -fno-delete-null-pointer-checks -Wno-nonnull-compare -Wno-pointer-bool-conversion -Wno-unknown-warning-option
  -ftls-model=initial-exec)
target_link_options(jostle-preload PRIVATE -fno-sanitize=all -s -Wl,-z,now,-z,defs,--as-needed)
target_link_libraries(jostle-preload PRIVATE ${CMAKE_DL_LIBS} Threads::Threads)

target_include_directories(jostle-settings INTERFACE preload/include)
add_dependencies(jostle-core jostle-preload)
jostle_embed(libjostle-preload.so ${PROJECT_BINARY_DIR}/libjostle-preload.so)
