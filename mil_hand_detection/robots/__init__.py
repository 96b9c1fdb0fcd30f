"""The iCub in the loop: Gazebo, YARP and motor babbling. Their ROS nodes are in `nodes`."""
