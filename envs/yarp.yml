# YARP, which cannot share an environment with Gazebo. `make yarp` builds it, and adds ROS 2 and this package with pip.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - yarp=3.12.0
