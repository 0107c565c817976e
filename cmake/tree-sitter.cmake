# The tree-sitter runtime and grammars, from their makers' npm packages. Each is downloaded once,
# checked against its hash, and unpacked under JOSTLE_TOOLS.

set(tree_sitter_home ${JOSTLE_TOOLS}/tree-sitter)

# Sets `folder` to where the package's C sources are.
function(tree_sitter_fetch name version hash)
  set(folder ${tree_sitter_home}/${name}-${version})
  set(folder ${folder} PARENT_SCOPE)
  set_property(GLOBAL APPEND PROPERTY JOSTLE_FETCHED ${folder})
  file(MAKE_DIRECTORY ${tree_sitter_home})
  file(LOCK ${tree_sitter_home} DIRECTORY GUARD FUNCTION)
  if(EXISTS ${folder})
    return()
  endif()

  set(archive ${folder}.tgz)
  if(NOT EXISTS ${archive})
    message(STATUS "Fetching ${name} ${version} with npm")
    execute_process(COMMAND npm pack --loglevel=error --ignore-scripts ${name}@${version}
      WORKING_DIRECTORY ${tree_sitter_home} OUTPUT_QUIET RESULT_VARIABLE failure)
    if(failure)
      message(FATAL_ERROR "`npm pack ${name}@${version}` failed (${failure}). Install npm, or put "
                          "the package at ${archive}.")
    endif()
  endif()
  file(SHA256 ${archive} actual)
  if(NOT actual STREQUAL hash)
    message(FATAL_ERROR "${archive} has the SHA-256 ${actual}, not ${hash}. Delete it and retry.")
  endif()

  # The folder appears whole or not at all, so an interrupted build cannot leave half of it.
  file(REMOVE_RECURSE ${folder}.part)
  file(ARCHIVE_EXTRACT INPUT ${archive} DESTINATION ${folder}.part PATTERNS *.c *.h *LICENSE)
  file(RENAME ${folder}.part/package ${folder})
  file(REMOVE_RECURSE ${folder}.part)
endfunction()

# A library of its own, so that it gets neither our warnings nor the sanitizers.
add_library(tree-sitter STATIC)
set_target_properties(tree-sitter PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_options(tree-sitter PRIVATE -w -O2 -g0)
target_compile_definitions(tree-sitter PRIVATE NDEBUG _DEFAULT_SOURCE TREE_SITTER_HIDE_SYMBOLS)

tree_sitter_fetch(tree-sitter 0.25.1
  07aeba8dd71630e7e72b2d4ca3bd2680c3471824100cc5ebff44e78a6ed0b6d3)
set(runtime ${folder}/vendor/tree-sitter/lib)
target_sources(tree-sitter PRIVATE ${runtime}/src/lib.c)
set_source_files_properties(${runtime}/src/lib.c PROPERTIES INCLUDE_DIRECTORIES ${runtime}/src)
target_include_directories(tree-sitter SYSTEM PUBLIC ${runtime}/include)

# The arguments after the hash are the package's folders that each hold a grammar.
function(tree_sitter_grammar name version hash)
  tree_sitter_fetch(tree-sitter-${name} ${version} ${hash})
  foreach(grammar IN LISTS ARGN)
    file(GLOB sources ${folder}/${grammar}/*.c)
    target_sources(tree-sitter PRIVATE ${sources})
    set_source_files_properties(${sources} PROPERTIES INCLUDE_DIRECTORIES ${folder}/${grammar})
  endforeach()
endfunction()

tree_sitter_grammar(javascript 0.25.0
  6214ce23d03aba525ba8edd6ca7caf365c969f2c2dbfc353e376ca54507ffb92 src)
tree_sitter_grammar(typescript 0.23.2
  0fdf63c35930a75885145d75ee63cb879da2d49db9bfe454bd8e60b08ba778a1 typescript/src tsx/src)
tree_sitter_grammar(python 0.25.0
  63b76b3fa8181fd79eaad4abcdb21e2babcb504dbfc7710a89934fa456d26096 src)
tree_sitter_grammar(c-sharp 0.23.5
  dde5d56fe441a7d64616462c8d741ab4af7874484de6aa74548ac5770c50c414 src)
tree_sitter_grammar(go 0.25.0
  f7265544d6b297797dc3675c02b76fb182c177ce29fda10ac1f36e9ab33fd90e src)
tree_sitter_grammar(java 0.23.5
  6b6c1b62605f9d8bb80efd2ebe5951a87b182faafa3eeb67c460a667818551b6 src)
tree_sitter_grammar(ruby 0.23.1
  1f0f0c100e31ddf650962ebb1f1fb8420bdbabccd49582f6e731ea7478db639d src)
tree_sitter_grammar(rust 0.24.0
  4248da0b9ea40fec13ef010822e7b92a9d1ebdf74f6f2733539b1dbbb086c5bb src)

target_link_libraries(jostle-settings INTERFACE tree-sitter)
