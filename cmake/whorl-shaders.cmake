# whorl_add_shaders(TARGET SOURCES FILE... [TARGET_ENV ENV] [PASSES FLAG...] [VALIDATION FLAG...]
#                   [DEFINITIONS NAME[=VALUE]...] [INCLUDE_DIRECTORIES FOLDER...] [GLSLANG_OPTIONS FLAG...])
#
# Compiles, optimizes and validates each shader, and lets the target include its words: blur.comp gives "blur.comp.h",
# with the array blur_comp_spv. docs/cmake.md says more.

cmake_policy(VERSION 3.20)

# Adds the rule that compiles GLSL or HLSL, with the caller's options.
function(_whorl_compile_shader source binary)
  find_program(WHORL_GLSLANG NAMES glslang glslangValidator DOC "Compiles GLSL and HLSL for whorl_add_shaders")
  if(NOT WHORL_GLSLANG)
    message(FATAL_ERROR "${source} needs glslang (Debian's glslang-tools). Install it, or set WHORL_GLSLANG.")
  endif()
  set(flags -V --quiet --target-env ${arg_TARGET_ENV})
  if(source MATCHES "\\.hlsl$")
    list(APPEND flags -e main)
  endif()
  foreach(folder IN LISTS arg_INCLUDE_DIRECTORIES)
    get_filename_component(folder "${folder}" ABSOLUTE)
    list(APPEND flags "-I${folder}")
  endforeach()
  list(TRANSFORM arg_DEFINITIONS PREPEND -D)
  get_filename_component(name "${source}" NAME)
  add_custom_command(
    OUTPUT "${binary}"
    COMMAND "${WHORL_GLSLANG}" ${flags} ${arg_DEFINITIONS} ${arg_GLSLANG_OPTIONS} --depfile "${binary}.d" -o "${binary}"
            "${source}"
    DEPENDS "${source}" "${WHORL_GLSLANG}"
    DEPFILE "${binary}.d"
    COMMENT "Compiling shader ${name}"
    COMMAND_EXPAND_LISTS VERBATIM)
endfunction()

function(whorl_add_shaders target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "TARGET_ENV"
                        "SOURCES;PASSES;VALIDATION;DEFINITIONS;INCLUDE_DIRECTORIES;GLSLANG_OPTIONS")
  if(arg_UNPARSED_ARGUMENTS OR NOT arg_SOURCES)
    message(FATAL_ERROR "whorl_add_shaders takes a target, then SOURCES and the files. Not understood: "
                        "'${arg_UNPARSED_ARGUMENTS}'")
  endif()
  if(NOT arg_TARGET_ENV)
    set(arg_TARGET_ENV vulkan1.1)
  endif()
  if(NOT arg_PASSES AND NOT "PASSES" IN_LIST arg_KEYWORDS_MISSING_VALUES)
    set(arg_PASSES -O)
  endif()
  set(step convert)
  if(arg_PASSES)
    set(step opt ${arg_PASSES})
  endif()
  set(whorl "$<TARGET_FILE:whorl::command>")
  if(WHORL_COMMAND)
    set(whorl "${WHORL_COMMAND}")
  endif()
  set(emulator "")
  if(CMAKE_CROSSCOMPILING AND NOT WHORL_COMMAND)
    set(emulator ${CMAKE_CROSSCOMPILING_EMULATOR})
  endif()

  get_target_property(folder ${target} BINARY_DIR)
  string(APPEND folder "/${target}-shaders")
  file(MAKE_DIRECTORY "${folder}")
  set(headers "")
  foreach(source IN LISTS arg_SOURCES)
    get_filename_component(source "${source}" ABSOLUTE)
    get_filename_component(name "${source}" NAME)
    string(MAKE_C_IDENTIFIER "${name}_spv" array)
    get_property(arrays TARGET ${target} PROPERTY WHORL_SHADER_ARRAYS)
    if(array IN_LIST arrays)
      message(FATAL_ERROR "${source} would give ${target} a second array named ${array}. Rename one of the files.")
    endif()
    set_property(TARGET ${target} APPEND PROPERTY WHORL_SHADER_ARRAYS ${array})

    set(module "${source}")
    if(NOT name MATCHES "\\.(spv|spvasm|mlir|ll|bc)$")
      set(module "${folder}/${name}.spv")
      _whorl_compile_shader("${source}" "${module}")
    endif()
    # Until it is legalized, what glslang makes of HLSL need not be valid.
    set(legalize "")
    if(name MATCHES "\\.hlsl$" AND arg_PASSES)
      set(legalize --legalize-hlsl)
    endif()
    add_custom_command(
      OUTPUT "${folder}/${name}.h"
      COMMAND ${emulator} "${whorl}" ${step} ${legalize} --target-env ${arg_TARGET_ENV} ${arg_VALIDATION}
              "${module}" -o "${folder}/${name}.h" --name ${array}
      DEPENDS "${module}" "${whorl}"
      COMMENT "Embedding shader ${name}"
      VERBATIM)
    list(APPEND headers "${folder}/${name}.h")
  endforeach()

  # A target of their own lets the rules serve a target of another folder.
  add_custom_target(${target}-${array} DEPENDS ${headers})
  add_dependencies(${target} ${target}-${array})
  if(TARGET whorl-llvm AND arg_SOURCES MATCHES "\\.(ll|bc)(;|$)")
    add_dependencies(${target}-${array} whorl-llvm)
  endif()
  target_include_directories(${target} PRIVATE "${folder}")
endfunction()
