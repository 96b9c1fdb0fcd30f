"""Topics in and out: the camera, the joints, our messages and their QoS."""
