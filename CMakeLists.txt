# colcon's build. setup.py runs it too, with BUILT_BY_PIP, for the messages and the files under share/.
cmake_minimum_required(VERSION 3.20)
project(mil_hand_detection C CXX)

option(BUILT_BY_PIP "Leave the Python package, the core and the commands to pip" OFF)

find_package(Python3 REQUIRED COMPONENTS Interpreter Development)
find_package(ament_cmake REQUIRED)
if(ament_cmake_VERSION VERSION_LESS 2.5)
  message(FATAL_ERROR "This needs ROS 2 Jazzy or newer. Without it, `make install` brings its own: see docs/install.md.")
endif()
find_package(rosidl_default_generators REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(std_msgs REQUIRED)

file(GLOB interfaces CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" msg/*.msg srv/*.srv)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES builtin_interfaces std_msgs)
ament_export_dependencies(rosidl_default_runtime)

# rosidl would export NumPy's include folder, which CMake refuses if the environment lies inside the source tree.
set_property(TARGET ${PROJECT_NAME}__rosidl_generator_py PROPERTY INTERFACE_INCLUDE_DIRECTORIES "")

# The ROS 2 wheels export include folders of the machine that built them, which CMake refuses.
get_directory_property(imported IMPORTED_TARGETS)
list(FILTER imported INCLUDE REGEX "__rosidl_generator_py$")
foreach(target ${imported})
  get_target_property(folders ${target} INTERFACE_INCLUDE_DIRECTORIES)
  set_property(TARGET ${target} PROPERTY INTERFACE_INCLUDE_DIRECTORIES "")
  foreach(folder ${folders})
    if(EXISTS "${folder}")
      set_property(TARGET ${target} APPEND PROPERTY INTERFACE_INCLUDE_DIRECTORIES "${folder}")
    endif()
  endforeach()
endforeach()

install(DIRECTORY launch config DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)
install(FILES resource/${PROJECT_NAME} DESTINATION share/ament_index/resource_index/packages)

# Each command of pyproject.toml goes in bin/, and where `ros2 run` looks for it.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS pyproject.toml)
set(command_pattern "^([a-z_-]+) = \"(${PROJECT_NAME}[a-z_.]*):([a-z_]+)\"$")
file(STRINGS pyproject.toml commands REGEX "${command_pattern}")
foreach(command ${commands})
  string(REGEX MATCH "${command_pattern}" command "${command}")
  set(name ${CMAKE_MATCH_1})
  set(module ${CMAKE_MATCH_2})
  set(function ${CMAKE_MATCH_3})
  configure_file(resource/ros2_run.in ros2_run/${name} @ONLY)
  install(PROGRAMS "${PROJECT_BINARY_DIR}/ros2_run/${name}" DESTINATION lib/${PROJECT_NAME})
  if(NOT BUILT_BY_PIP)
    configure_file(resource/command.in bin/${name} @ONLY)
    install(PROGRAMS "${PROJECT_BINARY_DIR}/bin/${name}" DESTINATION bin)
  endif()
endforeach()

if(NOT BUILT_BY_PIP)
  execute_process(
    COMMAND "${Python3_EXECUTABLE}" -m pip install --dry-run --no-index --report - -r requirements.txt
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" RESULT_VARIABLE lacking OUTPUT_QUIET ERROR_QUIET)
  if(lacking)
    message(WARNING "The commands will run on ${Python3_EXECUTABLE}, which lacks packages of requirements.txt. "
      "Activate the environment of docs/install.md, and build again with --cmake-clean-cache.")
  endif()

  execute_process(
    COMMAND "${Python3_EXECUTABLE}" -m pybind11 --cmakedir
    OUTPUT_VARIABLE pybind11_hint OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  find_package(pybind11 CONFIG REQUIRED HINTS "${pybind11_hint}")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS mil_core_cpp/*.cpp)
  pybind11_add_module(_core NO_EXTRAS ${sources})
  target_include_directories(_core PRIVATE mil_core_cpp)
  target_compile_features(_core PRIVATE cxx_std_17)
  target_compile_options(_core PRIVATE -O3 -DNDEBUG)
  install(TARGETS _core DESTINATION "${PYTHON_INSTALL_DIR}/${PROJECT_NAME}")

  # rosidl has claimed the package's name, so ament_python_install_package cannot be used: our files join its folder.
  install(
    DIRECTORY ${PROJECT_NAME} DESTINATION "${PYTHON_INSTALL_DIR}"
    PATTERN __pycache__ EXCLUDE PATTERN "*.so" EXCLUDE PATTERN msg EXCLUDE PATTERN srv EXCLUDE)
endif()

if(BUILD_TESTING)
  # The source folder, for benchmarks/, must come after the installed package. test/launch runs launch_testing.
  find_package(ament_cmake_pytest REQUIRED)
  ament_add_pytest_test(
    pytest test TIMEOUT 3600 WORKING_DIRECTORY "${PROJECT_BINARY_DIR}" APPEND_ENV "PYTHONPATH=${PROJECT_SOURCE_DIR}")
endif()

ament_package()
