# An iCub that already speaks ROS 2 through yarp-devices-ros2, so it needs no bridge:
#   mil-hand run --config config/icub_ros2_devices.yaml
# frameGrabber_nws_ros2 leaves its images' stamps at zero. The nodes then time both the images and the
# joints by when they were published, so run both devices on one host, or on hosts whose clocks agree.
/**:
  ros__parameters:
    image_topic: /icub/right/cam
    joint_topic: [/joint_states]
    arm_joints: ["r_shoulder*", "r_elbow*", "r_wrist*"]
    gaze_joints: ["neck*", "eyes*", "torso*"]
