# The last step of a `pip install` from source. scikit-build-core has installed everything into a
# scratch prefix, and this lays the Python package out from it, as for the wheels of `cpack`.
if(NOT SKBUILD)
  return()
endif()
if(ANDESITE_SANITIZER OR NOT python IN_LIST ANDESITE_SUBPROJECTS)
  message(FATAL_ERROR "A wheel needs the subproject `python`, and takes no sanitizer.")
endif()

install(CODE "execute_process(
  COMMAND [[${Python3_EXECUTABLE}]] -B -m andesite_forge.packages.wheel_layout
    \"\${CMAKE_INSTALL_PREFIX}\" [[${SKBUILD_PLATLIB_DIR}]]
  WORKING_DIRECTORY [[${PROJECT_SOURCE_DIR}/build_tools]] COMMAND_ERROR_IS_FATAL ANY)"
  COMPONENT python)
