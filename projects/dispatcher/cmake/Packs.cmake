# andesite_add_packs(LIBRARIES <with the kernels' headers>... FAMILIES <family>:<shards>[:<capability>]...)
#
# One pack for each target: the generator deals its instances into source files, those are compiled,
# and the pack tool describes what came out. The instance lists are C++, so CMake knows only how many
# files a family has. A family with a capability is left out where targets.json denies it.
# Sets ANDESITE_BUILD_ID_FILE, which the target andesite-build-id writes.
function(andesite_add_packs)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "" "LIBRARIES;FAMILIES")
  set(pack_root "${CMAKE_BINARY_DIR}/${ANDESITE_PACKDIR}")
  file(GLOB stale_packs "${pack_root}/*")
  andesite_host_tool(generate andesite-generate)
  andesite_host_tool(pack_tool andesite::detail::pack)

  set(build_id "${CMAKE_CURRENT_BINARY_DIR}/build_id.txt")
  add_custom_command(OUTPUT "${build_id}" COMMAND ${generate} build-id "${build_id}"
    DEPENDS ${generate_DEPENDS} COMMENT "Writing the packs' build id" VERBATIM)
  add_custom_target(andesite-build-id DEPENDS "${build_id}")
  set(ANDESITE_BUILD_ID_FILE "${build_id}" PARENT_SCOPE)

  foreach(target IN LISTS ANDESITE_GPU_TARGETS)
    andesite_target_slug(slug ${target})
    set(work "${CMAKE_CURRENT_BINARY_DIR}/${slug}")
    set(families "")
    set(sources "")
    set(objects "")
    foreach(entry IN LISTS arg_FAMILIES)
      string(REGEX MATCH "^([^:]+):([0-9]+):?(.*)$" _ ${entry})
      set(family ${CMAKE_MATCH_1})
      set(shards ${CMAKE_MATCH_2})
      if(CMAKE_MATCH_3)
        andesite_target_property(capable ${target} ${CMAKE_MATCH_3})
        if(NOT capable)
          continue()
        endif()
      endif()

      list(APPEND families ${family}:${shards})
      foreach(shard RANGE 1 ${shards})
        set(stem "${work}/${family}-${shard}")
        andesite_compile_device("${stem}.co" TARGET ${target} SOURCE "${stem}.hip"
          LIBRARIES ${arg_LIBRARIES})
        list(APPEND sources "${stem}.hip")
        list(APPEND objects "${stem}.co")
      endforeach()
    endforeach()

    add_custom_command(OUTPUT ${sources} "${work}/index.json"
      COMMAND ${generate} sources ${target} "${work}" ${families}
      DEPENDS ${generate_DEPENDS} COMMENT "Generating the kernel sources for ${target}" VERBATIM)

    set(pack "${pack_root}/${slug}")
    add_custom_command(OUTPUT "${pack}/manifest.json"
      COMMAND ${pack_tool} --target ${target} --build-id "${build_id}"
        --index "${work}/index.json" --out "${pack}" ${objects}
      DEPENDS ${pack_tool_DEPENDS} "${build_id}" "${work}/index.json" ${objects}
      COMMENT "Packing the kernels for ${target}" VERBATIM)
    add_custom_target(andesite-pack-${slug} ALL DEPENDS "${pack}/manifest.json")
    add_dependencies(andesite-pack-${slug} andesite-build-id)
    install(DIRECTORY "${pack}" DESTINATION "${ANDESITE_PACKDIR}" COMPONENT device-${slug})
    list(REMOVE_ITEM stale_packs "${pack}")
  endforeach()

  # The pack of a target that has left the list would go out of date, and might still be chosen.
  if(stale_packs)
    file(REMOVE_RECURSE ${stale_packs})
  endif()
endfunction()
