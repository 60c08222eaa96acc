# Each file of unit/ is a cmocka program, and each folder of lit/ a lit suite. Files named llvm_*.c need LLVM, and
# those named internal_*.c reach below the public interface.

find_library(CMOCKA_LIBRARY cmocka REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(LLVM_TOOLS /usr/lib/llvm-22 CACHE PATH "Where lit, FileCheck and the peers from LLVM are installed")

file(GLOB units CONFIGURE_DEPENDS unit/*.c)
foreach(unit ${units})
  get_filename_component(name ${unit} NAME_WE)
  set(library whorl-shared)
  if(name MATCHES "^llvm_")
    set(library whorl-llvm-shared)
  elseif(name MATCHES "^internal_")
    set(library whorl-internal)
  endif()
  if(TARGET ${library})
    add_executable(test-${name} ${unit})
    set_target_properties(test-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    target_link_libraries(test-${name} PRIVATE ${library} ${CMOCKA_LIBRARY} m Threads::Threads)
    add_test(NAME unit/${name} COMMAND test-${name})
  endif()
  if(name MATCHES "^internal_")
    target_include_directories(test-${name} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  endif()
endforeach()

if(TARGET test-llvm_allocation)
  add_custom_command(
    OUTPUT tiny.o tiny.h
    COMMAND whorl-llvm compile ${CMAKE_CURRENT_SOURCE_DIR}/lit/cli/Inputs/tiny.spvasm -o tiny.o --header tiny.h --name tiny
    DEPENDS whorl-llvm)
  target_sources(test-llvm_allocation PRIVATE tiny.o)
  target_include_directories(test-llvm_allocation PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endif()

# lit finds this script before the command itself.
if(CMAKE_CROSSCOMPILING_EMULATOR)
  list(JOIN CMAKE_CROSSCOMPILING_EMULATOR " " emulator)
  file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/emulated/whorl
       CONTENT "#!/bin/sh\nexec ${emulator} -0 \"$0\" $<TARGET_FILE:whorl> \"$@\"\n"
       FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
endif()

file(GLOB suites CONFIGURE_DEPENDS LIST_DIRECTORIES true lit/*)
foreach(suite ${suites})
  get_filename_component(name ${suite} NAME)
  if(IS_DIRECTORY ${suite} AND NOT name MATCHES "^(Inputs|__pycache__)$")
    add_test(NAME lit/${name} COMMAND ${LLVM_TOOLS}/bin/lit -sv
                                      -Dbuild=${PROJECT_BINARY_DIR} -Dllvm=${LLVM_TOOLS} ${suite})
  endif()
endforeach()

# The programs that install/try.sh builds outside the checkout, here with the static library.
foreach(name user reflect)
  add_executable(test-installed-${name} install/${name}.c)
  set_target_properties(test-installed-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(test-installed-${name} PRIVATE whorl-static)
endforeach()
add_test(NAME install/user COMMAND test-installed-user)
add_subdirectory(install/shaders)
