# libwhorl and the command. Every C file under src/ belongs to the part that its folder names.

function(whorl_sources variable)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/src/)
  file(GLOB_RECURSE found CONFIGURE_DEPENDS ${ARGN})
  set(${variable} ${found} PARENT_SCOPE)
endfunction()

# Makes lib${name}.a and lib${name}.so of an archive's public names and what they need. The static library is first
# linked into one object, so that its internal names can be made local and cannot clash with a program's.
# --unique keeps apart the sections of static functions that share a name, or a program would get all of them with one.
function(whorl_libraries name objects)
  set(merged ${PROJECT_BINARY_DIR}/${name}.o)
  add_custom_command(
    OUTPUT ${merged}
    COMMAND ${CMAKE_LINKER} -r --unique -o ${merged} $<TARGET_OBJECTS:${objects}> $<TARGET_FILE:whorl-internal>
    COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${merged}
    DEPENDS ${objects} whorl-internal $<TARGET_OBJECTS:${objects}>
    COMMAND_EXPAND_LISTS VERBATIM)
  add_library(${name}-static STATIC ${merged})
  add_library(${name}-shared SHARED $<TARGET_OBJECTS:${objects}>)
  target_link_libraries(${name}-shared PRIVATE whorl-internal)
  target_link_options(${name}-shared PRIVATE LINKER:--exclude-libs,ALL)
  target_link_libraries(${name}-static INTERFACE m Threads::Threads ${CMAKE_DL_LIBS})
  set_target_properties(${name}-shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
  set_target_properties(${name}-shared PROPERTIES EXPORT_NAME ${name})
  add_library(whorl::${name} ALIAS ${name}-shared)
  add_library(whorl::${name}-static ALIAS ${name}-static)
  foreach(kind static shared)
    set_target_properties(${name}-${kind} PROPERTIES OUTPUT_NAME ${name} LINKER_LANGUAGE C)
    target_include_directories(${name}-${kind} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  endforeach()
endfunction()

whorl_sources(core_sources *.c)
list(FILTER core_sources EXCLUDE REGEX "^${PROJECT_SOURCE_DIR}/src/(bridge|cli)/")

# `run --device` needs each API's headers, and opens its loader only at run time.
include(CheckIncludeFile)
function(whorl_device_api name header package)
  string(TOUPPER WHORL_HAS_${name} found)
  string(TOLOWER ${name} files)
  check_include_file(${header} ${found})
  if(${found})
    set_property(SOURCE src/run/device/device.c APPEND PROPERTY COMPILE_DEFINITIONS ${found})
  else()
    message(STATUS "${header} (Debian's ${package}) was not found: building without `run --device ${files}`")
    unset(${found} CACHE)
    list(FILTER core_sources EXCLUDE REGEX "/src/run/device/${files}")
    set(core_sources ${core_sources} PARENT_SCOPE)
  endif()
endfunction()
whorl_device_api(Vulkan vulkan/vulkan_core.h libvulkan-dev)
whorl_device_api(OpenCL CL/cl.h opencl-c-headers)

add_library(whorl-objects OBJECT ${core_sources})
target_include_directories(whorl-objects PUBLIC include src)

# The core with its internal names in reach, for libwhorl-llvm, the commands and the fuzzers.
add_library(whorl-internal STATIC $<TARGET_OBJECTS:whorl-objects>)
target_include_directories(whorl-internal INTERFACE include)
target_link_libraries(whorl-internal INTERFACE $<$<NOT:$<BOOL:$<TARGET_PROPERTY:WHORL_WITHOUT_LIBM>>>:m>
                                               Threads::Threads ${CMAKE_DL_LIBS})
whorl_libraries(whorl whorl-objects)

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.c)
list(FILTER cli_sources EXCLUDE REGEX "/handover\\.c$")
add_library(whorl-cli OBJECT ${cli_sources})
target_include_directories(whorl-cli PUBLIC include src/cli)

add_executable(whorl src/cli/handover.c)
target_link_libraries(whorl PRIVATE whorl-cli whorl-internal)
# Loading libm is a tenth of the time for a small file. Only code that the linker drops from `whorl` calls it, but
# --as-needed decides before that. A sanitizer keeps such code.
if(NOT WHORL_SANITIZE AND NOT WHORL_FUZZ)
  set_target_properties(whorl PROPERTIES WHORL_WITHOUT_LIBM ON)
endif()
