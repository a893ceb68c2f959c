# Sets ANDESITE_COMPILER_LAUNCHER, which goes before every host and device compile.
option(ANDESITE_CCACHE "Compile through ccache, if it is installed" ON)

set(ANDESITE_COMPILER_LAUNCHER "")
if(ANDESITE_CCACHE)
  find_program(ANDESITE_CCACHE_PROGRAM ccache)
  mark_as_advanced(ANDESITE_CCACHE_PROGRAM)
endif()
if(ANDESITE_CCACHE AND ANDESITE_CCACHE_PROGRAM)
  # ccache hashes paths below its base as relative ones, so another checkout, or another build
  # folder outside this checkout, gets the same keys.
  cmake_path(IS_PREFIX CMAKE_SOURCE_DIR "${CMAKE_BINARY_DIR}" NORMALIZE builds_in_checkout)
  if(builds_in_checkout)
    set(ccache_base "${CMAKE_SOURCE_DIR}")
  else()
    set(ccache_base "${CMAKE_BINARY_DIR}")
  endif()
  set(ANDESITE_COMPILER_LAUNCHER env "CCACHE_BASEDIR=${ccache_base}" "${ANDESITE_CCACHE_PROGRAM}")
  if(NOT CMAKE_CXX_COMPILER_LAUNCHER)
    set(CMAKE_CXX_COMPILER_LAUNCHER ${ANDESITE_COMPILER_LAUNCHER})
    # Host compiles list what they read, so a miss need not run the preprocessor first. But ccache 4.7
    # then keeps whole paths that have escapes, and another checkout would watch this one's headers.
    if(NOT ccache_base MATCHES "[ #$]")
      list(INSERT CMAKE_CXX_COMPILER_LAUNCHER 1 CCACHE_DEPEND=1)
    endif()
  endif()
endif()
