# Each example is one file. They run as tests, on the shader that the first one builds.

foreach(name build_shader reflect_layout rebind_resource validate_memory)
  add_executable(example-${name} ${name}.c)
  set_target_properties(example-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(example-${name} PRIVATE whorl-shared)
endforeach()

add_test(NAME examples/build_shader COMMAND example-build_shader collatz.spv)
add_test(NAME examples/rebind_resource COMMAND example-rebind_resource collatz.spv numbers 2 5 rebound.spv)
add_test(NAME examples/reflect_layout COMMAND example-reflect_layout rebound.spv)
add_test(NAME examples/validate_memory COMMAND example-validate_memory)
set_tests_properties(examples/build_shader PROPERTIES FIXTURES_SETUP shader)
set_tests_properties(examples/rebind_resource PROPERTIES FIXTURES_REQUIRED shader FIXTURES_SETUP rebound)
set_tests_properties(examples/reflect_layout PROPERTIES FIXTURES_REQUIRED rebound
                     PASS_REGULAR_EXPRESSION "set 2, binding 5: numbers, descriptor type 7, count 1, stages 0x20")
set_tests_properties(examples/validate_memory PROPERTIES PASS_REGULAR_EXPRESSION "shader:11:[0-9]+: OpFAdd: .*%one")

add_executable(example-embedded_shader embedded_shader.c)
set_target_properties(example-embedded_shader PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
whorl_add_shaders(example-embedded_shader SOURCES shaders/collatz.comp TARGET_ENV vulkan1.2)
add_test(NAME examples/embedded_shader COMMAND example-embedded_shader)
set_tests_properties(examples/embedded_shader PROPERTIES PASS_REGULAR_EXPRESSION "bytes, starting with 0x07230203")

# The first of these compiles as it runs. The second needs LLVM only to be built, and its kernel calls nothing of SLEEF.
if(TARGET whorl-llvm AND NOT CMAKE_CROSSCOMPILING)
  add_custom_command(
    OUTPUT steps.o steps.h
    COMMAND example-build_shader steps.spv
    COMMAND whorl-llvm compile steps.spv -o steps.o --header steps.h --name steps --cpu generic
    DEPENDS example-build_shader whorl-llvm)
  add_executable(example-run_kernel run_kernel.c)
  add_executable(example-linked_kernel linked_kernel.c steps.o)
  target_link_libraries(example-run_kernel PRIVATE whorl-llvm-shared)
  target_link_libraries(example-linked_kernel PRIVATE whorl-shared)
  target_include_directories(example-linked_kernel PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
  set_target_properties(example-run_kernel example-linked_kernel
                        PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

  add_test(NAME examples/run_kernel COMMAND example-run_kernel steps.spv)
  add_test(NAME examples/linked_kernel COMMAND example-linked_kernel)
  set_tests_properties(examples/run_kernel examples/linked_kernel PROPERTIES PASS_REGULAR_EXPRESSION "3711 takes 237 steps")
endif()
