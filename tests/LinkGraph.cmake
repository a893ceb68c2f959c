# andesite_write_link_graph(<file>)
#
# For test_architecture.py: as JSON, each library and program of this build so far, with its folder
# and the others that it links or waits for.
function(andesite_write_link_graph file)
  _andesite_host_targets(targets "${CMAKE_SOURCE_DIR}")
  set(rows "")
  foreach(target IN LISTS targets)
    set(uses "")
    foreach(property LINK_LIBRARIES INTERFACE_LINK_LIBRARIES MANUALLY_ADDED_DEPENDENCIES)
      get_property(value TARGET ${target} PROPERTY ${property})
      list(FILTER value EXCLUDE REGEX "^/") # a library's path may have a folder named as a target
      # The names may be inside generator expressions.
      string(REGEX MATCHALL "[A-Za-z0-9_.+-]+(::[A-Za-z0-9_.+-]+)*" words "${value}")
      foreach(word IN LISTS words)
        if(TARGET ${word})
          get_target_property(name ${word} NAME) # which sees through an alias
          if(name IN_LIST targets)
            list(APPEND uses "\"${name}\"")
          endif()
        endif()
      endforeach()
    endforeach()
    list(JOIN uses ", " uses)
    get_target_property(folder ${target} SOURCE_DIR)
    file(RELATIVE_PATH folder "${CMAKE_SOURCE_DIR}" "${folder}")
    list(APPEND rows "\"${target}\": {\"folder\": \"${folder}\", \"uses\": [${uses}]}")
  endforeach()
  list(JOIN rows ",\n" rows)
  file(WRITE "${file}" "{${rows}}\n")
endfunction()
