# One frame as a bag of descriptors.

# The image's header. A stamp that was zero or frozen has been replaced by the time of publication.
std_msgs/Header header

# The kind of descriptors. A model accepts only the kind that it was trained on.
string signature
# Identifies the network's weights, where the descriptors come from one.
string fingerprint

# The size of the camera's image.
uint32 width
uint32 height

# Values in one descriptor.
uint32 length
# n x length, row by row. n may be 0.
float32[] descriptors
# n x 2: x and y of each descriptor, in pixels of the camera's image.
float32[] positions
