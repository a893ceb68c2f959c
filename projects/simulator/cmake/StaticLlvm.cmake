# The target andesite-sim-llvm: the parts of LLVM that read and disassemble code objects, linked
# statically so that they cannot clash with another LLVM in the simulated program.
#
# LLVM's own CMake package would also demand a C compiler, Z3, libxml2, libedit and curl.
set(order "")
if(ANDESITE_PORTABLE) # The machine's own llvm-config-22 would bring in the machine's C library.
  set(order NAMES_PER_DIR)
endif()
find_program(ANDESITE_LLVM_CONFIG NAMES llvm-config-22 llvm-config ${order}
  DOC "The llvm-config of LLVM 22")

function(_andesite_llvm_config out)
  execute_process(COMMAND "${ANDESITE_LLVM_CONFIG}" ${ARGN}
    OUTPUT_VARIABLE text OUTPUT_STRIP_TRAILING_WHITESPACE RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "The simulator needs LLVM 22's headers and static libraries. "
      "Install llvm-22-dev, or set ANDESITE_LLVM_CONFIG.")
  endif()
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

_andesite_llvm_config(llvm_version --version)
if(llvm_version VERSION_LESS 22)
  message(FATAL_ERROR "The simulator needs LLVM 22, but ${ANDESITE_LLVM_CONFIG} is of ${llvm_version}. "
    "Install llvm-22-dev, or set ANDESITE_LLVM_CONFIG.")
endif()
_andesite_llvm_config(llvm_headers --includedir)
_andesite_llvm_config(llvm_folder --libdir)
_andesite_llvm_config(llvm_archives --link-static --libnames amdgpudisassembler debuginfodwarf object)
separate_arguments(llvm_archives)
list(TRANSFORM llvm_archives PREPEND "${llvm_folder}/")

find_package(Threads REQUIRED)
find_library(ANDESITE_ZLIB z HINTS "${llvm_folder}" REQUIRED)
# A manylinux wheel may count on the system's zlib, but not on its zstd.
find_library(ANDESITE_ZSTD_LIBRARY NAMES libzstd.a zstd HINTS "${llvm_folder}" REQUIRED)

add_library(andesite-sim-llvm INTERFACE)
target_include_directories(andesite-sim-llvm SYSTEM INTERFACE "${llvm_headers}")
target_link_libraries(andesite-sim-llvm INTERFACE
  ${llvm_archives} "${ANDESITE_ZLIB}" "${ANDESITE_ZSTD_LIBRARY}" Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(andesite-sim-llvm INTERFACE LINKER:--gc-sections,--as-needed)
