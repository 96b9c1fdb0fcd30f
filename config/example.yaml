# Copy this for your robot, then: mil-hand run --config FILE, or ros2 launch ... config:=FILE
/**:
  ros__parameters:
    image_topic: /camera/image_raw
    joint_topic: [/joint_states]
    arm_joints: ["right_shoulder*", "right_elbow*", "right_wrist*"]
    gaze_joints: ["head*", "torso*"]
    model_path: ~/.ros/mil_hand/right_hand.mil
