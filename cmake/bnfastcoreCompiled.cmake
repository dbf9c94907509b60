# Adds bnfastcore::compiled. It is built only if a program links it, and with that project's compiler.
function(bnfastcore_add_compiled source)
  add_library(bnfastcore_compiled STATIC EXCLUDE_FROM_ALL ${source})
  add_library(bnfastcore::compiled ALIAS bnfastcore_compiled)
  set_target_properties(bnfastcore_compiled PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_definitions(bnfastcore_compiled PUBLIC BNFASTCORE_COMPILED)
  target_link_libraries(bnfastcore_compiled PUBLIC bnfastcore::bnfastcore)
endfunction()
