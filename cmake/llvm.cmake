# libwhorl-llvm and whorl-llvm, on LLVM's C API.

find_program(LLVM_CONFIG NAMES llvm-config-22 llvm-config)
if(LLVM_CONFIG)
  foreach(query version includedir libdir)
    execute_process(COMMAND ${LLVM_CONFIG} --${query} OUTPUT_VARIABLE llvm_${query} OUTPUT_STRIP_TRAILING_WHITESPACE)
  endforeach()
  find_library(LLVM_LIBRARY LLVM PATHS ${llvm_libdir} NO_DEFAULT_PATH)
endif()
if(NOT LLVM_LIBRARY OR llvm_version VERSION_LESS 22 OR NOT EXISTS ${llvm_includedir}/llvm-c/Core.h)
  message(STATUS "LLVM 22 was not found: building without LLVM IR, `run` and `compile`")
  return()
endif()

whorl_sources(llvm_sources bridge/*.c)
add_library(whorl-llvm-objects OBJECT ${llvm_sources})
target_include_directories(whorl-llvm-objects PRIVATE include src)
target_include_directories(whorl-llvm-objects SYSTEM PRIVATE ${llvm_includedir})
whorl_libraries(whorl-llvm whorl-llvm-objects)
target_link_libraries(whorl-llvm-shared PRIVATE ${LLVM_LIBRARY} INTERFACE whorl-shared)
target_link_libraries(whorl-llvm-static INTERFACE ${LLVM_LIBRARY} whorl-static)

# Loading the whole of libLLVM and all that it needs takes five times as long as starting a program that holds only the
# parts in use, and longer than converting most modules. Leaves the variable alone unless every library is found.
function(whorl_find_static_llvm variable)
  execute_process(COMMAND ${LLVM_CONFIG} --link-static --libfiles --system-libs irreader bitwriter orcjit native
                  OUTPUT_VARIABLE listed RESULT_VARIABLE failed ERROR_QUIET)
  find_library(CXX_LIBRARY NAMES libstdc++.a libstdc++.so.6 HINTS ${CMAKE_C_IMPLICIT_LINK_DIRECTORIES})
  # Debian's llvm-22-dev brings these libraries, but not the packages that have their links for -lz and -lzstd.
  find_library(Z_LIBRARY NAMES z libz.so.1)
  find_library(ZSTD_LIBRARY NAMES zstd libzstd.so.1)
  if(NOT failed AND CXX_LIBRARY AND Z_LIBRARY AND ZSTD_LIBRARY)
    separate_arguments(libraries UNIX_COMMAND "${listed}")
    list(TRANSFORM libraries REPLACE "^-lz$" ${Z_LIBRARY})
    list(TRANSFORM libraries REPLACE "^-lzstd$" ${ZSTD_LIBRARY})
    set(${variable} ${libraries} ${CXX_LIBRARY} m PARENT_SCOPE)
  endif()
endfunction()

set(llvm_libraries ${LLVM_LIBRARY})
if(WHORL_STATIC_LLVM AND NOT WHORL_SANITIZE)
  whorl_find_static_llvm(llvm_libraries)
endif()

find_package(PNG)
if(NOT PNG_FOUND)
  message(FATAL_ERROR "whorl-llvm needs libpng (Debian's libpng-dev): install it, or configure with -DWHORL_LLVM=OFF")
endif()

whorl_sources(llvm_cli_sources cli/llvm/*.c)
add_executable(whorl-llvm ${llvm_cli_sources})
target_link_libraries(whorl-llvm PRIVATE whorl-cli whorl-llvm-objects whorl-internal PNG::PNG ${llvm_libraries})
