# A real iCub through this package's YARP bridge. See docs/icub.md before you let it move.
/**:
  ros__parameters:
    robot: /icub
    camera_port: /icub/cam/right  # colour or raw Bayer; rectified: /icub/camcalib/right/out
    parts: [head, torso, right_arm, left_arm]
    torso_joints: [torso_yaw, torso_roll, torso_pitch]  # iCub3: roll, pitch, yaw

    # For babbling. Nothing can move without --babble, --drive or drive:=true.
    arm: right
    torso: false
    max_speed: 30.0  # degrees a second
    # limits: ["r_elbow:40:90", "neck_yaw:-20:10"]  # degrees; the boards' own limits always apply too
