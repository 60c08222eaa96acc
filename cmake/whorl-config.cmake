# find_package(whorl) gives whorl::whorl and whorl::whorl-llvm, each also with "-static" after its name; the program
# whorl::command; and the function whorl_add_shaders.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/whorl-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/whorl-shaders.cmake)
