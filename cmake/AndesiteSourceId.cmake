# The line that says what a build was made from, such as "Andesite 1.2.0 asan (sources 0123456789abcdef)".
# Parts that were built apart belong together if they have the same one.
#
# Also a script: cmake -DNAME=<text before the hash> -DOUTPUT=<file> -P AndesiteSourceId.cmake

function(_andesite_source_files out root)
  set(patterns "${root}/cmake/*.cmake" "${root}/cmake/*.in" "${root}/cmake/*.json")
  foreach(suffix [ch] [ch]pp hip cmake json py txt)
    list(APPEND patterns "${root}/shared/*.${suffix}" "${root}/projects/*.${suffix}")
  endforeach()
  file(GLOB_RECURSE files ${ARGN} ${patterns})
  set(${out} ${files} "${root}/CMakeLists.txt" PARENT_SCOPE)
endfunction()

# Leaves the file's time stamp alone if the line is the same.
function(_andesite_write_source_id output name root)
  _andesite_source_files(files "${root}")
  set(hashes "")
  foreach(file IN LISTS files)
    file(SHA256 "${file}" hash)
    file(RELATIVE_PATH file "${root}" "${file}")
    string(APPEND hashes "${hash} ${file}\n")
  endforeach()
  string(SHA256 hash "${hashes}")
  string(SUBSTRING ${hash} 0 16 hash)
  file(CONFIGURE OUTPUT "${output}" CONTENT "${name} (sources ${hash})\n")
endfunction()

if(CMAKE_SCRIPT_MODE_FILE)
  cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH root)
  _andesite_write_source_id("${OUTPUT}" "${NAME}" "${root}")
endif()
