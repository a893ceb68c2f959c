# add_race_test(<variant> <target> <wave size> [<flag>...])
#
# The planted bugs that the target's instructions can have.
function(add_race_test variant target lanes)
  andesite_target_device(device ${target})
  andesite_target_property(architecture ${device} architecture)
  set(suites LdsRaces Waits Workgroups)
  if(NOT architecture MATCHES "^rdna[34]")
    list(APPEND suites CopiesToLds)
  endif()
  if(architecture MATCHES "^(rdna4|cdna5)")
    list(APPEND suites SplitBarriers)
  endif()
  if(architecture MATCHES "^(rdna4|cdna[345])")
    list(APPEND suites ScopedStores)
  endif()
  if(architecture MATCHES "^cdna[345]")
    list(APPEND suites WriteBackCaches)
  endif()
  run_suites(command ${suites})
  add_target_kernels(environment ${variant} checked.hip ${target} ${lanes} -gline-tables-only
    "-fdebug-prefix-map=${CMAKE_CURRENT_SOURCE_DIR}=." -fdebug-compilation-dir=. ${ARGN})
  set(known "LDS race: races.hip:3000:" "unwritten LDS: known_bugs" "race between workgroups: known_")
  list(TRANSFORM known PREPEND --known-race=)
  # One thread, so that it is known which of two accesses comes first.
  andesite_add_gpu_test(${variant} SIMULATOR_ONLY SIMULATOR_OPTIONS --threads 1 ${known} TARGETS ${target}
    COMMAND ${command} ENVIRONMENT ${environment})
endfunction()
