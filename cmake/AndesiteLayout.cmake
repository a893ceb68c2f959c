# Where things go. The build tree has the layout of an installation, so that programs find the
# library, and the library its packs, in the same way in both.
#
# ANDESITE_BINDIR, _LIBDIR, _INCLUDEDIR and _DATADIR are GNUInstallDirs' folders, always relative to
# the prefix.
include(GNUInstallDirs)

foreach(dir BINDIR LIBDIR INCLUDEDIR DATADIR)
  set(ANDESITE_${dir} "${CMAKE_INSTALL_${dir}}")
  if(IS_ABSOLUTE "${ANDESITE_${dir}}")
    file(RELATIVE_PATH ANDESITE_${dir} "${CMAKE_INSTALL_PREFIX}" "${ANDESITE_${dir}}")
  endif()
  if(ANDESITE_${dir} MATCHES "^\\.\\.")
    message(FATAL_ERROR
      "CMAKE_INSTALL_${dir} (${CMAKE_INSTALL_${dir}}) is outside CMAKE_INSTALL_PREFIX "
      "(${CMAKE_INSTALL_PREFIX}). The parts of Andesite find one another by relative paths, so "
      "they must share a prefix.")
  endif()
endforeach()

set(ANDESITE_CMAKEDIR "${ANDESITE_LIBDIR}/cmake/andesite")
set(ANDESITE_PACKDIR "${ANDESITE_LIBDIR}/andesite")
set(ANDESITE_TESTDIR "libexec/andesite")
set(ANDESITE_TOOLDIR "libexec/andesite-build")
file(RELATIVE_PATH ANDESITE_BIN_TO_LIB "/prefix/${ANDESITE_BINDIR}" "/prefix/${ANDESITE_LIBDIR}")

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/${ANDESITE_BINDIR}")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/${ANDESITE_LIBDIR}")
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
