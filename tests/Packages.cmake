# The tests of packages. Those of .deb and .rpm need programs that only apt's set-up brings.
function(_andesite_has_programs out purpose)
  set(${out} ON PARENT_SCOPE)
  foreach(name IN LISTS ARGN)
    unset(program)
    find_program(program ${name} NO_CACHE)
    if(NOT program)
      message(STATUS "Left out of the whole-tree tests: ${purpose}. Install ${name}.")
      set(${out} OFF PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()

_andesite_has_programs(has_packagers ".deb and .rpm packages"
  dpkg-deb apt-ftparchive lintian rpmbuild createrepo_c)
if(ANDESITE_SANITIZER)
  if(has_packagers)
    andesite_add_pytest(system-packages TIER standard PATHS test_system_packages.py ${build})
  endif()
  return()
endif()

# Making and linting the other formats takes most of the time, so the quick tier has only tarballs.
andesite_add_pytest(packages PATHS test_packages.py ${build} ANDESITE_TEST_FORMATS=tar ${quick_cases})
andesite_add_pytest(packages_slow TIER standard PATHS test_packages.py ${build} ANDESITE_TEST_FORMATS=tar ${slow_cases})
if(has_packagers)
  andesite_add_pytest(system-packages TIER standard
    PATHS test_packages.py test_system_packages.py ${build} ${quick_cases})
endif()

execute_process(COMMAND unshare --mount --pid --fork --mount-proc true
  RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
if(NOT status EQUAL 0)
  message(STATUS "Left out of the whole-tree tests: installing with apt and dnf. It needs the right to mount.")
elseif(has_packagers AND ANDESITE_GPU_TARGETS MATCHES gfx)
  _andesite_has_programs(has_installers "installing with apt and dnf" debootstrap dnf)
  if(has_installers)
    andesite_add_pytest(package-managers TIER standard PATHS test_package_managers.py ${build})
  endif()
endif()
