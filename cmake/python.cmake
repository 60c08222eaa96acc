# What the Python package holds beside its source: the shared libraries, as plain files. pyproject.toml asks for these.

add_custom_target(whorl-python)
foreach(library whorl whorl-llvm)
  if(TARGET ${library}-shared)
    add_dependencies(whorl-python ${library}-shared)
    install(FILES $<TARGET_FILE:${library}-shared> DESTINATION whorl RENAME lib${library}.so COMPONENT python)
  endif()
endforeach()
