# The line that says what a build was made from, such as "Andesite 1.2.0 asan (sources 0123456789abcdef)".
# Parts that were built apart belong together if they have the same one.
#
# Also a script:
#   cmake -DNAME=<text before the hash> -DOUTPUT=<file> -DEXTERNAL=<folders> -P AndesiteSourceId.cmake

function(_andesite_source_files out root)
  set(patterns "${root}/cmake/*.cmake" "${root}/cmake/*.in" "${root}/cmake/*.json"
    "${root}/cmake/*.h" "${root}/cmake/*.cpp" "${root}/cmake/external/*.py")
  foreach(suffix [ch] [ch]pp hip cmake json py txt)
    list(APPEND patterns "${root}/shared/*.${suffix}" "${root}/projects/*.${suffix}")
  endforeach()
  file(GLOB_RECURSE files ${ARGN} ${patterns})
  set(${out} ${files} "${root}/CMakeLists.txt" PARENT_SCOPE)
endfunction()

# The sources of an outside subproject, whose folder may also hold builds, packages and this checkout.
function(_andesite_external_files out folder root)
  string(REGEX REPLACE "[[*?]" "[\\0]" pattern "${folder}")
  file(GLOB entries ${ARGN} "${pattern}/[!.]*")
  set(files "")
  foreach(entry IN LISTS entries)
    if(NOT IS_DIRECTORY "${entry}")
      if(entry MATCHES "(\\.(c|cc|cpp|cxx|cu|cuh|h|hh|hpp|hip|inc|in|cmake|py)|/CMakeLists\\.txt)$" AND EXISTS "${entry}")
        list(APPEND files "${entry}")
      endif()
    elseif(NOT (IS_SYMLINK "${entry}" OR entry STREQUAL root OR EXISTS "${entry}/CMakeFiles"
        OR EXISTS "${entry}/andesite-install.py" OR EXISTS "${entry}/lib/cmake" OR EXISTS "${entry}/pyvenv.cfg"))
      _andesite_external_files(below "${entry}" "${root}" ${ARGN})
      list(APPEND files ${below})
    endif()
  endforeach()
  set(${out} "${files}" PARENT_SCOPE)
endfunction()

function(_andesite_append_hashes text folder)
  foreach(file IN LISTS ARGN)
    file(SHA256 "${file}" hash)
    file(RELATIVE_PATH file "${folder}" "${file}")
    string(APPEND ${text} "${hash} ${file}\n")
  endforeach()
  set(${text} "${${text}}" PARENT_SCOPE)
endfunction()

# _andesite_write_source_id(<output> <name> <root> <folder of an outside subproject>...)
#
# Leaves the file's time stamp alone if the line is the same.
function(_andesite_write_source_id output name root)
  set(hashes "")
  _andesite_source_files(files "${root}")
  _andesite_append_hashes(hashes "${root}" ${files})
  foreach(folder IN LISTS ARGN)
    _andesite_external_files(files "${folder}" "${root}")
    _andesite_append_hashes(hashes "${folder}" ${files})
  endforeach()
  string(SHA256 hash "${hashes}")
  string(SUBSTRING ${hash} 0 16 hash)
  file(CONFIGURE OUTPUT "${output}" CONTENT "${name} (sources ${hash})\n")
endfunction()

if(CMAKE_SCRIPT_MODE_FILE)
  cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH root)
  _andesite_write_source_id("${OUTPUT}" "${NAME}" "${root}" ${EXTERNAL})
endif()
