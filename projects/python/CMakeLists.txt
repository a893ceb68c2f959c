cmake_minimum_required(VERSION 3.25)
project(andesite-python LANGUAGES CXX)

find_package(andesite REQUIRED CONFIG COMPONENTS build dispatcher)

# The host wheel is made of this component, with the library and the programs. See docs/packages.md.
install(DIRECTORY src/andesite DESTINATION "${ANDESITE_DATADIR}/andesite/python" COMPONENT python
  FILES_MATCHING PATTERN *.py PATTERN *.pyi PATTERN py.typed
  PATTERN *.cu PATTERN *.cuh PATTERN *.hpp PATTERN __pycache__ EXCLUDE)

if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
