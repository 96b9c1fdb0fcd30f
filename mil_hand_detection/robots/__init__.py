"""The iCub in the loop: Gazebo, YARP and motor babbling. Only the modules of nodes import ROS."""
