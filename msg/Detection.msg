# The result for one frame.

# The image's header. A stamp that was zero or frozen has been replaced by the time of publication.
std_msgs/Header header

bool present
# Confidence, from 0 to 1.
float64 score

# Pixels of the camera's image; NaN when the target is absent.
float64 x
float64 y
