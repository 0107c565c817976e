# Puts files into the program, where system/embedded.h finds them by name.

function(jostle_embed name path)
  set_property(GLOBAL APPEND PROPERTY JOSTLE_EMBEDDED_NAMES "${name}")
  set_property(GLOBAL APPEND PROPERTY JOSTLE_EMBEDDED_PATHS "${path}")
endfunction()

# Embeds every file in an `assets` folder under src/, and all that jostle_embed() has named.
# src/runners/assets/x.py is called "runners/x.py".
function(jostle_embed_assets)
  file(GLOB_RECURSE assets CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/src src/*)
  list(FILTER assets INCLUDE REGEX "/assets/")
  list(FILTER assets EXCLUDE REGEX "__pycache__")
  foreach(asset IN LISTS assets)
    string(REPLACE "/assets/" "/" name "${asset}")
    jostle_embed("${name}" "${PROJECT_SOURCE_DIR}/src/${asset}")
  endforeach()

  get_property(names GLOBAL PROPERTY JOSTLE_EMBEDDED_NAMES)
  get_property(paths GLOBAL PROPERTY JOSTLE_EMBEDDED_PATHS)
  set(n 0)
  foreach(name path IN ZIP_LISTS names paths)
    string(APPEND data ".Lname${n}: .asciz \"${name}\"\n"
                       ".Ldata${n}: .incbin \"${path}\"\n.Lend${n}: .byte 0\n")
    string(APPEND rows ".dc.a .Lname${n}, .Ldata${n}, .Lend${n} - .Ldata${n}\n")
    math(EXPR n "${n} + 1")
  endforeach()
  set(table ${PROJECT_BINARY_DIR}/embedded-files.s)
  file(CONFIGURE OUTPUT ${table} @ONLY CONTENT
".section .rodata\n@data@.section .data.rel.ro,\"aw\"\n.balign 8\n.globl embedded_files
.hidden embedded_files\nembedded_files:\n@rows@.dc.a 0, 0, 0
.section .note.GNU-stack,\"\",%progbits\n")
  set_source_files_properties(${table} PROPERTIES OBJECT_DEPENDS "${paths}")
  target_sources(jostle-core PRIVATE ${table})
endfunction()
