# Gazebo and the official iCub model. `make gazebo` builds it, and adds ROS 2 and this package with pip.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - gz-sim=10.1
  - gz-transport-python
  - gz-msgs-python
  - icub-models
